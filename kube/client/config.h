#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/string_map.h"
#include "kube/http/endpoint.h"
#include "kube/http/http_client.h"
#include "kube/http/message.h"
#include "kube/http/x509.h"

namespace berth::kube {

// A program that prints credentials, such as `aws eks get-token`.
struct ExecPlugin {
  enum class Interactive { kIfAvailable, kNever, kAlways };

  std::string api_version;
  std::string command;
  std::vector<std::string> arguments;
  api::StringMap environment;
  std::string install_hint;
  Interactive interactive = Interactive::kIfAvailable;
  std::string cluster_json;  // What it is told of the cluster, if it asked.
};

// Who we are to the API server. Files are read again while running, since they rotate.
struct UserConfig {
  std::string token;
  std::filesystem::path token_file;
  KeyPair certificate;
  std::filesystem::path certificate_file;
  std::filesystem::path key_file;
  std::optional<ExecPlugin> exec;
  HttpHeaders impersonation;
};

// All that it takes to talk to one cluster. A plain value: copy it to make a Client on each Loop.
struct ClientConfig {
  Endpoint endpoint;
  UserConfig user;
  std::string ns;  // The context's or the pod's namespace, if there is one.
  HttpLimits limits;
  size_t page_size = 500;
  size_t max_list_items = SIZE_MAX;  // A page counts as full even if it is not.
};

}  // namespace berth::kube
