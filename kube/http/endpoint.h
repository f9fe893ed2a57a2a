#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/result.h"
#include "kube/http/ip_address.h"
#include "kube/http/url.h"

namespace berth::kube {

// Sees each address that a name resolves to, just before it would be dialled.
using AddressCheck = std::function<Result<>(const IpAddress&)>;

// Where a server is, and how to know that it is the right one.
struct Endpoint {
  Url url;
  std::string authorities;  // In PEM. If empty, the system's.
  std::string server_name;  // What its certificate must name, if not the URL's host.
  bool skip_verification = false;
  std::optional<Url> proxy;  // Asked for a tunnel with CONNECT.
  AddressCheck check_address;
};

}  // namespace berth::kube
