#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "api/codec/value.h"

namespace berth::cli {

// How many pods manifests will make, known before any is made. They must come in the Applier's
// order. What is invalid is left to that, and counts for nothing here.
class PodCount {
 public:
  // `ns` is for manifests that name none, and `nodes` are there already.
  PodCount(std::string ns, int64_t nodes) : ns_(std::move(ns)), nodes_(nodes) {}

  void Add(std::string_view manifest);
  int64_t total() const;

 private:
  std::string ns_;
  int64_t nodes_;
  int64_t unnamed_ = 0;
  // Both by "KIND NAMESPACE/NAME".
  std::map<std::string, int64_t> pods_;
  std::map<std::string, int64_t> least_replicas_;
  codec::Document document_;
};

}  // namespace berth::cli
