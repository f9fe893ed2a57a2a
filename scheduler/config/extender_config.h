#pragma once

#include <string>
#include <vector>

#include "api/codec/value.h"
#include "scheduler/framework/extender.h"

namespace berth::scheduler {

// One entry of a KubeSchedulerConfiguration's `extenders`.
struct ExtenderConfig : Extender {
  struct Pem {
    std::string data;  // It wins over the file.
    std::string file;
  };

  std::string url_prefix;
  int64_t weight = 0;
  Duration timeout{};
  bool is_node_cache_capable = false;
  bool is_ignorable = false;
  bool skips_verification = false;
  std::string server_name;
  Pem authorities;
  Pem certificate;
  Pem key;
};

std::vector<ExtenderConfig> DecodeExtenders(codec::Value extenders);

}  // namespace berth::scheduler
