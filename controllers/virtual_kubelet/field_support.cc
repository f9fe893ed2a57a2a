#include "controllers/virtual_kubelet/field_support.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace berth::virtual_kubelet {
namespace {

// The keys of maps count as fields, and users can make those up.
constexpr size_t kMostRememberedFields = 10'000;

// Deeper than any field of a pod. The answer is the peer's, and could nest without end.
constexpr int kDeepestField = 32;

// What an API server leaves out anyway, or whose loss changes nothing for a twin.
bool SaysNothing(std::string_view key, const nlohmann::json& value) {
  const bool is_blank = value.is_string() && value.get_ref<const std::string&>().empty();
  return value.empty() || is_blank || key == "resizePolicy" ||
         (key == "hostUsers" && value == true);
}

void CollectFields(const nlohmann::json& value, const std::string& path, int depth,
                   std::set<std::string>& fields) {
  if (!value.is_structured() || depth > kDeepestField) return;
  for (const auto& [key, part] : value.items()) {
    if (SaysNothing(key, part)) continue;
    const std::string& field = value.is_array() ? path : *fields.insert(path + "." + key).first;
    CollectFields(part, field, depth + 1, fields);
  }
}

std::set<std::string> SpecFieldsOf(std::string_view text) {
  const auto pod = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  std::set<std::string> fields;
  if (pod.contains("spec")) CollectFields(pod["spec"], "spec", 0, fields);
  return fields;
}

}  // namespace

bool FieldSupport::Includes(std::string_view pod) const {
  return std::ranges::all_of(SpecFieldsOf(pod),
                             [&](const std::string& field) { return kept_.contains(field); });
}

Result<> FieldSupport::Learn(std::string_view pod, std::string_view answer) {
  std::set<std::string> sent = SpecFieldsOf(pod);
  const std::set<std::string> returned = SpecFieldsOf(answer);
  for (const std::string& field : sent) {
    if (!returned.contains(field)) return Fail("its Kubernetes does not support {}", field);
  }
  if (kept_.size() > kMostRememberedFields) kept_.clear();
  kept_.merge(sent);
  return {};
}

}  // namespace berth::virtual_kubelet
