#include "controllers/virtual_kubelet/request.h"

#include <algorithm>
#include <array>

#include "api/meta.h"
#include "api/offloading.h"
#include "base/text.h"
#include "kube/http/url.h"

namespace berth::virtual_kubelet {
namespace {

struct KubeletRoute {
  std::string_view action;
  std::string_view subresource;
  bool has_container = true;
};

constexpr std::array<KubeletRoute, 4> kKubeletRoutes = {{{"containerLogs", "log"},
                                                         {"exec", "exec"},
                                                         {"attach", "attach"},
                                                         {"portForward", "portforward", false}}};

constexpr std::array<std::string_view, 8> kLogParameters = {
    "follow",    "limitBytes", "previous",  "sinceSeconds",
    "sinceTime", "stream",     "tailLines", "timestamps"};

// What the peer calls a kubelet's parameter. Empty if it is not to be passed on.
std::string_view PeersNameFor(std::string_view parameter, std::string_view subresource) {
  if (subresource == "log")
    return std::ranges::count(kLogParameters, parameter) != 0 ? parameter : "";
  if (subresource == "portforward") return parameter == "port" ? "ports" : "";
  if (parameter == "command") return subresource == "exec" ? "command" : "";
  if (parameter == "input") return "stdin";
  if (parameter == "output") return "stdout";
  if (parameter == "error") return "stderr";
  return parameter == "tty" ? "tty" : "";
}

std::string_view PathOf(std::string_view target) { return target.substr(0, target.find('?')); }

std::string_view QueryOf(std::string_view target) {
  return target.substr(std::min(PathOf(target).size() + 1, target.size()));
}

}  // namespace

std::optional<PodRequest> PodRequest::Parse(std::string_view target) {
  const std::vector<std::string_view> path = Split(PathOf(target), '/');
  if (path.size() < 4 || !path[0].empty()) return {};
  const auto* route = std::ranges::find(kKubeletRoutes, path[1], &KubeletRoute::action);
  if (route == kKubeletRoutes.end() || path.size() != (route->has_container ? 5U : 4U)) return {};
  if (api::CheckDnsLabel(path[2]) || api::CheckDnsSubdomain(path[3])) return {};
  if (route->has_container && api::CheckDnsLabel(path[4])) return {};
  const Result<kube::QueryParameters> given = kube::ParseQuery(QueryOf(target));
  if (!given) return {};

  std::vector<std::string> passed;
  if (route->has_container) passed.push_back(fmt::format("container={}", path[4]));
  for (const auto& [parameter, value] : *given) {
    const std::string_view name = PeersNameFor(parameter, route->subresource);
    if (!name.empty()) passed.push_back(fmt::format("{}={}", name, kube::EscapeUrl(value)));
  }
  return PodRequest{.subresource = std::string(route->subresource),
                    .pod_key = fmt::format("{}/{}", path[2], path[3]),
                    .query = Join(passed, "&")};
}

std::optional<std::string> NodeOfMetricsRequest(std::string_view target) {
  const std::vector<std::string_view> path = Split(PathOf(target), '/');
  if (path.size() < 3 || api::CheckDnsSubdomain(path[2])) return {};
  std::string node(path[2]);
  if (PathOf(target) != api::ResourceMetricsPathOf(node)) return {};
  return node;
}

}  // namespace berth::virtual_kubelet
