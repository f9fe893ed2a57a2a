#include "controllers/virtual_kubelet/request.h"

#include <algorithm>
#include <array>

#include "api/meta.h"
#include "base/text.h"

namespace berth::virtual_kubelet {
namespace {

constexpr std::array<std::string_view, 8> kLogParameters = {
    "follow",    "limitBytes", "previous",  "sinceSeconds",
    "sinceTime", "stream",     "tailLines", "timestamps"};

std::string KnownLogParameters(std::string_view query) {
  std::string known;
  for (const std::string_view parameter : Split(query, '&')) {
    const bool plain =
        std::ranges::all_of(parameter, [](char c) { return c > ' ' && c < 127 && c != '#'; });
    if (plain && std::ranges::count(kLogParameters, Split(parameter, '=')[0]) != 0) {
      known.append("&").append(parameter);
    }
  }
  return known;
}

}  // namespace

std::optional<PodRequest> PodRequest::Parse(std::string_view target) {
  const std::vector<std::string_view> halves = Split(target, '?');
  const std::vector<std::string_view> path = Split(halves[0], '/');
  if (path.size() < 4 || api::CheckDnsLabel(path[2]) || api::CheckDnsSubdomain(path[3])) return {};
  PodRequest request{.pod_key = std::string(path[2]).append("/").append(path[3])};
  if (path[1] == "containerLogs" && path.size() == 5 && !api::CheckDnsLabel(path[4])) {
    request.action = "logs";
    request.log_query = "container=" + std::string(path[4]);
    if (halves.size() > 1) request.log_query += KnownLogParameters(halves[1]);
  } else if (path[1] == "exec" || path[1] == "attach") {
    request.action = path[1];
  } else if (path[1] == "portForward") {
    request.action = "port-forward";
  } else {
    return {};
  }
  return request;
}

}  // namespace berth::virtual_kubelet
