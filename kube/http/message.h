#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace berth::kube {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

inline constexpr int kSwitchingProtocols = 101;

// The value of the first header of that name, or else an empty text.
inline std::string_view HeaderOf(const HttpHeaders& headers, std::string_view name) {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

struct HttpRequest {
  std::string method = "GET";
  std::string target;  // The escaped path and query.
  HttpHeaders headers;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  HttpHeaders headers;  // Those received have lower-case names.
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

template <typename Message>
struct Received {
  Message message;
  bool keep_alive = false;  // Whether the connection can carry another.
};

}  // namespace berth::kube
