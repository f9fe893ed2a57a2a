#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "fuzz/promises.h"
#include "fuzz/targets.h"

namespace berth::fuzz {
namespace {

// Kubernetes' rule, read straight from the JSON of a valid selector.
bool SelectsByTheBook(codec::Value selector, const api::StringMap& labels) {
  for (const auto& [key, value] : selector["matchLabels"].StringMap()) {
    if (!labels.contains(key) || labels.at(key) != value) return false;
  }
  return std::ranges::all_of(selector["matchExpressions"].Items(), [&](codec::Value it) {
    const std::string* label = api::Find(labels, it["key"].View());
    const std::string_view op = it["operator"].View();
    if (!op.ends_with("In")) return (label != nullptr) == (op == "Exists");
    const bool listed = label != nullptr && std::ranges::count(it["values"].Strings(), *label) != 0;
    return listed == (op == "In");
  });
}

}  // namespace

// The input is {"labels": …, "selector": …, "nodeSelector": …}. A valid label selector matches as
// the rules say, and a valid node selector reads back from its encoding.
Result<> FuzzSelector(std::string_view input) {
  codec::Document document(codec::Document::Mode::kStrict);
  const Result<codec::Value> root = document.Parse(input);
  if (!root) return {};
  const api::ObjectMeta node{.name = "n1", .labels = codec::DecodeLabels((*root)["labels"])};
  const auto selector = codec::DecodeLabelSelector((*root)["selector"]);
  const auto node_selector = codec::DecodeNodeSelector((*root)["nodeSelector"]);
  // What the API server has stored is used even if Berth finds fault with it.
  const bool selected = selector && selector->Matches(node.labels);
  if (node_selector) api::Matches(*node_selector, node);
  if (!document.errors().empty()) return CheckPrintable(api::ToString(document.errors()));

  if (selector && selected != SelectsByTheBook((*root)["selector"], node.labels)) {
    return Fail("the selector should not say {}", selected);
  }
  if (!node_selector) return {};
  const std::string encoded = codec::Dump(codec::Encode(*node_selector));
  if (codec::DecodeNodeSelector(document.Parse(encoded).value()) != node_selector) {
    return Fail("{} reads back as another", encoded);
  }
  return {};
}

}  // namespace berth::fuzz
