#include "e2e/owners/stock_pods.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "e2e/owners/case.h"

namespace berth::owners {
namespace {

// It would take too many pods to use up more places than this.
constexpr int64_t kMostPlacesToFill = 5;

std::string StockPod(const std::string& case_name, const std::string& node,
                     const api::Resources& size) {
  const nlohmann::json amounts = codec::Encode(size.ToList());
  nlohmann::json pod;
  pod["metadata"] = {{"generateName", case_name + "-"}, {"labels", {{kCaseLabel, case_name}}}};
  nlohmann::json& spec = pod["spec"];
  spec["containers"][0] = {{"name", "app"}, {"image", "app"}, {"resources", {{"limits", amounts}}}};
  spec["tolerations"][0]["operator"] = "Exists";
  spec["nodeSelector"][kCaseLabel] = case_name;
  if (!node.empty()) spec["nodeSelector"]["kubernetes.io/hostname"] = node;
  return pod.dump();
}

}  // namespace

std::vector<std::string> PodsToFill(const std::string& case_name, const api::Node& node,
                                    const Objects<api::Pod>& residents) {
  api::Resources free = node.allocatable;
  for (const auto& pod : residents) free = free.Without(pod->spec->requests);
  const int64_t places = node.allocatable["pods"] - std::ssize(residents);
  free.Set("pods", 0);
  if (places <= 0) return {};

  std::vector<std::string> pods;
  if (!free.empty()) pods.push_back(StockPod(case_name, node.meta.name, free));
  if (places <= kMostPlacesToFill) pods.resize(places, StockPod(case_name, node.meta.name, {}));
  return pods;
}

std::vector<std::string> PodsToWait(const std::string& case_name) {
  return {StockPod(case_name, "", {{"cpu", 1}}), StockPod(case_name, "", {{"memory", 1}})};
}

}  // namespace berth::owners
