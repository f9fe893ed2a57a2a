#pragma once

#include <optional>
#include <string_view>

#include "api/string_map.h"
#include "base/result.h"
#include "kube/http/url.h"

namespace berth::kube {

// Without a scheme, http is meant.
Result<Url> ParseProxyUrl(std::string_view text);

// The proxy for `server` by HTTPS_PROXY, HTTP_PROXY and NO_PROXY, under Go's rules, which kubectl
// follows. Loopback is never proxied.
Result<std::optional<Url>> ProxyFromEnvironment(const api::StringMap& environment,
                                                const Url& server);

}  // namespace berth::kube
