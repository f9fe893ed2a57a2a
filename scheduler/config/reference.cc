#include "scheduler/config/reference.h"

#include <limits>
#include <map>
#include <set>

#include "api/quantity.h"
#include "base/text.h"

namespace berth::scheduler {
namespace {

constexpr std::string_view kReferenceHead = R"(# Plugins

`berth plugins` prints this page from the plugins' declarations, [your own](writing-plugins.md) included.

The built-in profile has these plugins, in this order. A [profile](scheduler.md#profiles) can disable
them, weigh their scores and set their args. The `kind` of a plugin's args is its name plus `Args`,
and may be left out.
)";

constexpr std::string_view kRoleHead =
    R"(# Printed by `berth plugins -o rbac`, from what the plugins watch and patch.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-plugins
  labels: {app.kubernetes.io/name: berth, berth.dev/install: "true"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: berth-plugins}
subjects:
- {kind: ServiceAccount, name: berth, namespace: berth-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-plugins
  labels: {app.kubernetes.io/name: berth, berth.dev/install: "true"}
rules:
)";

class ArgsTable : public ArgsVisitor {
 public:
  std::string Markdown() const {
    if (rows_.empty()) return "";
    std::string text = "\n| Arg | Value | Default | Meaning |\n|---|---|---|---|\n";
    for (const Row& row : rows_) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", row.path, row.type,
                          row.fallback.empty() ? "" : "`" + row.fallback + "`", row.doc);
    }
    return text;
  }

  void Bool(Field field, bool& value) override { Add(field, "boolean", value ? "true" : "false"); }
  void Integer(Field field, int64_t& value, Range range) override {
    Add(field,
        range.max < std::numeric_limits<int32_t>::max()
            ? fmt::format("{} to {}", range.min, range.max)
            : fmt::format("{} or more", range.min),
        value >= range.min ? std::to_string(value) : "");
  }
  void Quantity(Field field, int64_t& units, Range range) override {
    const auto text = [](int64_t amount) { return api::Quantity::FromUnits(amount).ToString(); };
    Add(field, fmt::format("quantity, {} to {}", text(range.min), text(range.max)), text(units));
  }
  void Duration(Field field, berth::Duration& value) override {
    Add(field, "duration", fmt::format("{}s", value / std::chrono::seconds(1)));
  }
  void Name(Field field, std::string& value, NameRule /*rule*/) override {
    Add(field, "name", value);
  }
  void Names(Field field, std::vector<std::string>& values, NameRule /*rule*/) override {
    Add(field, "list of names", Join(values, ", "));
  }
  void Choice(Field field, std::string& value, std::vector<std::string_view> choices) override {
    Add(field, Join({choices.begin(), choices.end()}, ", "), value);
  }
  void NodeAffinity(Field field, api::NodeAffinity& /*value*/) override {
    Add(field, "a pod's `nodeAffinity`");
  }
  void Forbid(std::string_view field, std::string_view why) override {
    Add({field, fmt::format("Refused: {}.", why)}, "");
  }
  void Require(std::string_view field, bool /*holds*/, std::string_view rule) override {
    for (Row& row : rows_) {
      if (row.path == prefix_ + std::string(field)) row.doc += fmt::format(" Rule: {}.", rule);
    }
  }
  bool IsGiven(std::string_view /*field*/) const override { return false; }

  // Lists are left holding a blank item, so no plugin may be made from these args.
  bool IsValid() const override { return false; }

 private:
  struct Row {
    std::string path;
    std::string type;
    std::string fallback;
    std::string doc;
  };

  void Add(Field field, std::string type, std::string fallback = "") {
    rows_.push_back({prefix_ + std::string(field.name), std::move(type), std::move(fallback),
                     std::string(field.doc)});
  }

  void Descend(std::string_view step, const std::function<void(ArgsVisitor&)>& describe) {
    const size_t length = prefix_.size();
    prefix_ += step;
    describe(*this);
    prefix_.resize(length);
  }

  void VisitObject(Field field, const std::function<void(ArgsVisitor&)>& describe) override {
    Add(field, "map");
    Descend(fmt::format("{}.", field.name), describe);
  }

  // A default item goes by its first field.
  void VisitList(Field field, const ListAccess& list) override {
    std::vector<std::string> defaults;
    for (size_t i = 0; i < list.size; ++i) {
      ArgsTable item;
      list.describe(i, item);
      defaults.push_back(item.rows_.front().fallback);
    }
    Add(field, "list", Join(defaults, ", "));
    list.reset(1);
    Descend(fmt::format("{}[].", field.name), [&](ArgsVisitor& item) { list.describe(0, item); });
  }

  std::string prefix_;
  std::vector<Row> rows_;
};

std::string ReferenceOf(const PluginType& type) {
  std::vector<std::string> points;
  for (const Point point : type.points) {
    points.emplace_back(kPointNames[static_cast<size_t>(point)]);
    if (point == Point::kScore)
      points.back() += fmt::format(" (weight {})", std::max<int64_t>(type.weight, 1));
  }
  if (points.empty()) points = {"no extension point"};
  ArgsTable args;
  type.make(args);
  return fmt::format("\n## {}\n\n{}\n\nRuns at {}{}.{}\n{}", type.name, type.doc,
                     Join(points, ", "), type.indivisible ? ": at all of them or at none" : "",
                     type.on_by_default ? "" : " It is off unless a profile enables it.",
                     args.Markdown());
}

std::string RulesFor(const std::vector<api::Kind>& kinds, std::string_view verbs) {
  std::map<std::string_view, std::set<std::string>> by_group;
  for (const api::Kind& kind : kinds) {
    const size_t slash = kind.api_version.find('/');
    by_group[kind.api_version.substr(0, slash == std::string_view::npos ? 0 : slash)].emplace(
        kind.plural);
  }
  std::string rules;
  for (const auto& [group, plurals] : by_group) {
    rules += fmt::format("- apiGroups: [\"{}\"]\n  resources: [{}]\n  verbs: [{}]\n", group,
                         Join({plurals.begin(), plurals.end()}, ", "), verbs);
  }
  return rules;
}

}  // namespace

std::string PluginReference(const Registry& plugins) {
  std::string page(kReferenceHead);
  for (const PluginType& type : plugins.types()) page += ReferenceOf(type);
  return page;
}

std::string PluginRole(const Registry& plugins) {
  std::vector<api::Kind> watched;
  std::vector<api::Kind> patched;
  CommonKinds::ForEach([&]<typename T>() { watched.push_back(T::kKind); });
  for (const Watch& watch : plugins.Watches()) watched.push_back(watch.kind);
  for (const PluginType& type : plugins.types()) {
    patched.insert(patched.end(), type.patches.begin(), type.patches.end());
  }
  return std::string(kRoleHead) + RulesFor(watched, "list, watch") + RulesFor(patched, "patch");
}

}  // namespace berth::scheduler
