#include "api/codec/placement.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/common_fields.h"
#include "api/meta.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using Operator = api::Requirement::Operator;

constexpr std::array<std::string_view, 4> kLabelOperators = {"In", "NotIn", "Exists",
                                                             "DoesNotExist"};
constexpr std::array<std::string_view, 6> kNodeOperators = {"In",           "NotIn", "Exists",
                                                            "DoesNotExist", "Gt",    "Lt"};
constexpr std::array<std::string_view, 2> kFieldOperators = {"In", "NotIn"};
constexpr std::array<std::string_view, 4> kEffects = {"", "NoSchedule", "PreferNoSchedule",
                                                      "NoExecute"};
constexpr std::array<std::string_view, 5> kTests = {"", "Equal", "Exists", "Gt", "Lt"};
constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";

template <size_t Size>
api::Requirement DecodeRequirement(Value json,
                                   const std::array<std::string_view, Size>& operators) {
  json.AllowOnly({"key", "operator", "values"});
  const Value values = json["values"];
  api::Requirement result{.key = json["key"].Required().Name(api::CheckQualifiedName),
                          .op = json["operator"].Required().OneOf<Operator>(operators),
                          .values = values.Strings()};
  if (result.op == Operator::kIn || result.op == Operator::kNotIn) {
    if (result.values.empty()) values.Reject("Required value: In and NotIn need values");
  } else if (result.op == Operator::kExists || result.op == Operator::kDoesNotExist) {
    if (!result.values.empty()) values.Invalid("Exists and DoesNotExist take no values");
  } else if (result.values.size() != 1 || !ParseInteger(result.values[0])) {
    values.Invalid("Gt and Lt take one whole number");
  }
  return result;
}

api::NodeSelectorTerm DecodeNodeSelectorTerm(Value term) {
  term.AllowOnly({"matchExpressions", "matchFields"});
  return {.labels = term["matchExpressions"].Map(
              [](Value json) { return DecodeRequirement(json, kNodeOperators); }),
          .fields = term["matchFields"].Map([](Value json) {
            if (json["key"].View() != "metadata.name") json["key"].Invalid("must be metadata.name");
            return DecodeRequirement(json, kFieldOperators);
          })};
}

nlohmann::json EncodeRequirements(const std::vector<api::Requirement>& requirements) {
  auto json = nlohmann::json::array();
  for (const api::Requirement& it : requirements) {
    json.push_back({{"key", it.key},
                    {"operator", kNodeOperators[static_cast<size_t>(it.op)]},
                    {"values", it.values}});
  }
  return json;
}

void DescribeRequirement(Fields& fields, api::Requirement& it,
                         std::span<const std::string_view> operators) {
  fields.Required("key", "The label or field to look at.", it.key);
  fields.Required("operator", "How to compare it with the values.", it.op, {.choices = operators});
  fields.Optional("values",
                  "None for Exists and DoesNotExist; for a node's Gt and Lt, one integer.",
                  it.values);
}

void DescribeNodeSelectorTerm(Fields& fields, api::NodeSelectorTerm& term) {
  const auto describe = [&](auto& it) { DescribeRequirement(fields, it, kNodeOperators); };
  fields.Optional("matchExpressions", "Requirements on the node's labels.",
                  Each{term.labels, describe});
  fields.Optional("matchFields", "Requirements on the node's metadata.name.",
                  Each{term.fields, describe});
}

api::Toleration DecodeToleration(Value toleration) {
  using Comparison = api::Toleration::Comparison;
  enum class Test { kDefault, kEqual, kExists, kGt, kLt };
  toleration.AllowOnly({"key", "operator", "value", "effect", "tolerationSeconds"});
  api::Toleration result{.key = toleration["key"].String(),
                         .effect = toleration["effect"].OneOf<api::TaintEffect>(kEffects)};
  const Value value = toleration["value"];
  const auto test = toleration["operator"].OneOf<Test>(kTests);
  if (test == Test::kExists) {
    if (!value.View().empty()) value.Invalid("must be empty when operator is Exists");
    return result;
  }
  result.value = value.String();
  if (result.key.empty()) toleration["key"].Reject("Required value: unless operator is Exists");
  if (test == Test::kGt || test == Test::kLt) {
    result.comparison = test == Test::kGt ? Comparison::kGreater : Comparison::kLess;
    if (!api::ParseTaintNumber(*result.value))
      value.Invalid("Gt and Lt take a whole number with no leading zero");
  }
  return result;
}

std::string OperatorOf(const api::Toleration& toleration) {
  constexpr std::array kComparisons = {"Equal", "Gt", "Lt"};
  return toleration.value ? kComparisons[static_cast<size_t>(toleration.comparison)] : "Exists";
}

}  // namespace

api::StringMap DecodeLabels(Value labels) {
  api::StringMap result;
  for (const auto& [key, value] : labels.Fields()) {
    if (const auto rule = api::CheckQualifiedName(key)) {
      value.Reject(fmt::format("Invalid key: {}", *rule));
    }
    result.emplace(key, value.Name(api::CheckLabelValue));
  }
  return result;
}

std::optional<api::LabelSelector> DecodeLabelSelector(Value selector) {
  if (!selector) return std::nullopt;
  selector.AllowOnly({"matchLabels", "matchExpressions"});
  auto result = api::LabelSelector::Exactly(DecodeLabels(selector["matchLabels"]));
  for (const Value expression : selector["matchExpressions"].Items()) {
    result.requirements.push_back(DecodeRequirement(expression, kLabelOperators));
  }
  return result;
}

std::optional<api::NodeSelector> DecodeNodeSelector(Value selector) {
  if (!selector) return std::nullopt;
  selector.AllowOnly({"nodeSelectorTerms"});
  const Value terms = selector["nodeSelectorTerms"];
  if (terms.Items().empty()) terms.Reject("Required value: at least one term");
  return terms.Map(DecodeNodeSelectorTerm);
}

api::NodeAffinity DecodeNodeAffinity(Value affinity) {
  if (!affinity) return {};
  affinity.AllowOnly({kRequired, kPreferred});
  return {.required = DecodeNodeSelector(affinity[kRequired]),
          .preferred = affinity[kPreferred].Map([](Value json) {
            json.AllowOnly({"weight", "preference"});
            return api::NodeAffinity::Preference{
                .weight = json["weight"].Required().IntegerIn(1, 100),
                .term = DecodeNodeSelectorTerm(json["preference"])};
          })};
}

api::Taint DecodeTaint(Value taint) {
  return {.key = taint["key"].String(),
          .value = taint["value"].String(),
          .effect = taint["effect"].OneOf<api::TaintEffect>(kEffects)};
}

std::string_view NameOf(api::TaintEffect effect) { return kEffects[static_cast<size_t>(effect)]; }

bool HasKnownOperator(Value toleration) {
  return std::ranges::count(kTests, toleration["operator"].View()) != 0;
}

std::vector<api::Toleration> DecodeTolerations(Value list) {
  std::vector<api::Toleration> tolerations;
  for (const Value item : list.Items()) {
    api::Toleration toleration = DecodeToleration(item);
    if (HasKnownOperator(item)) tolerations.push_back(std::move(toleration));
  }
  return tolerations;
}

nlohmann::json Encode(const api::LabelSelector& selector) {
  return {{"matchExpressions", EncodeRequirements(selector.requirements)}};
}

nlohmann::json Encode(const api::NodeSelector& selector) {
  auto terms = nlohmann::json::array();
  for (const api::NodeSelectorTerm& term : selector) {
    terms.push_back({{"matchExpressions", EncodeRequirements(term.labels)},
                     {"matchFields", EncodeRequirements(term.fields)}});
  }
  return {{"nodeSelectorTerms", std::move(terms)}};
}

nlohmann::json Encode(const std::vector<api::Toleration>& tolerations) {
  auto json = nlohmann::json::array();
  for (const api::Toleration& it : tolerations) {
    json.push_back({{"key", it.key},
                    {"operator", OperatorOf(it)},
                    {"value", it.value.value_or("")},
                    {"effect", NameOf(it.effect)}});
  }
  return json;
}

void Describe(Fields& fields, api::LabelSelector& selector) {
  api::StringMap labels;
  const auto describe = [&](api::Requirement& it) {
    DescribeRequirement(fields, it, kLabelOperators);
    it = DecodeRequirement(fields.input(), kLabelOperators);
  };
  std::vector<api::Requirement>& all = selector.requirements;
  fields.Optional("matchLabels", "Labels that an object must have.", labels, {.entry = CheckLabel});
  fields.Optional("matchExpressions", "Requirements that an object's labels must all meet.",
                  Each{all, describe});
  const auto exact = api::LabelSelector::Exactly(labels).requirements;
  all.insert(all.begin(), exact.begin(), exact.end());
}

void Describe(Fields& fields, api::NodeAffinity& affinity) {
  api::NodeSelector terms = affinity.required.value_or(api::NodeSelector());
  const auto term = [&](api::NodeSelectorTerm& it) { DescribeNodeSelectorTerm(fields, it); };
  const auto required = [&] {
    fields.Required("nodeSelectorTerms", "A node must meet all requirements of at least one term.",
                    Each{terms, term}, {.min = 1});
  };
  const auto preference = [&](api::NodeAffinity::Preference& it) {
    fields.Required("weight", "What a matching node gains.", it.weight, {.min = 1, .max = 100});
    fields.Required("preference", "Matches a node that meets all of these requirements.",
                    [&] { term(it.term); });
  };
  fields.Optional(kRequired, "What a node must match.", required, {.written = !terms.empty()});
  fields.Optional(kPreferred, "What makes one node better than another.",
                  Each{affinity.preferred, preference});
  affinity = DecodeNodeAffinity(fields.input());
}

void Describe(Fields& fields, api::Toleration& toleration) {
  fields.Optional("key", "The taint's key. Empty, with operator Exists, matches every taint.",
                  toleration.key);
  fields.Optional("operator",
                  "Equal, the default, compares the value; Exists does not. Gt and Lt tolerate a "
                  "greater or a lesser number, in a cluster that lets pods use them.",
                  OperatorOf(toleration), {.choices = kTests});
  fields.Optional("value", "The taint's value.", toleration.value);
  fields.Optional("effect", "The taint's effect. Empty matches every effect.", toleration.effect,
                  {.choices = kEffects});
  fields.Optional("tolerationSeconds",
                  "Accepted so that a pod's tolerations can be pasted here. Unused.", int64_t{},
                  {.int64 = true});
  toleration = DecodeToleration(fields.input());
}

}  // namespace berth::codec
