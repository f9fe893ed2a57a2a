// Writes crds/ and docs/reference.md from the kinds' declarations, and checks that they are
// current.

#include <cstdlib>
#include <fstream>
#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "api/codec/custom_kinds.h"
#include "api/codec/yaml.h"
#include "base/file.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using Tree = nlohmann::ordered_json;

constexpr const char* kValidations = "x-kubernetes-validations";

std::string_view GroupOf(const api::Kind& kind) { return Split(kind.api_version, '/')[0]; }

std::string LowerCase(std::string_view name) {
  std::string lower;
  for (const char c : name) lower += static_cast<char>(std::tolower(c));
  return lower;
}

// Visits a blank object, and one blank item of each list and map.
class CrdWriter : public Fields {
 public:
  static Tree CrdOf(const CustomKind& kind) {
    Document nothing;
    CrdWriter writer(*nothing.Parse("{}"));
    const Tree schema = writer.Capture([&] { kind.describe(writer); });
    Tree version = {{"name", Split(kind.api_version, '/')[1]}, {"served", true}, {"storage", true}};
    if (schema["properties"].contains("status")) version["subresources"]["status"] = Tree::object();
    if (!writer.scale_.empty()) version["subresources"]["scale"] = writer.scale_;
    version["additionalPrinterColumns"] = writer.columns_;
    version["schema"]["openAPIV3Schema"] = schema;
    return {{"apiVersion", "apiextensions.k8s.io/v1"},
            {"kind", "CustomResourceDefinition"},
            {"metadata",
             {{"name", fmt::format("{}.{}", kind.plural, GroupOf(kind))},
              {"labels", {{"app.kubernetes.io/name", "berth"}}}}},
            {"spec",
             {{"group", GroupOf(kind)},
              {"scope", kind.namespaced ? "Namespaced" : "Cluster"},
              {"names",
               {{"kind", kind.name},
                {"listKind", fmt::format("{}List", kind.name)},
                {"plural", kind.plural},
                {"singular", LowerCase(kind.name)},
                {"shortNames", writer.short_names_},
                {"categories", Tree::array({"berth"})}}},
              {"versions", Tree::array({version})}}}};
  }

  void Kind(const Resource& resource) override {
    out_["description"] = resource.doc;
    out_["properties"] = {{"apiVersion", {{"type", "string"}}},
                          {"kind", {{"type", "string"}}},
                          {"metadata", {{"type", "object"}}}};
    for (const std::string_view name : resource.short_names) short_names_.push_back(name);
    for (const Column& it : resource.columns) {
      columns_.push_back({{"name", it.name}, {"type", it.type}, {"jsonPath", it.path}});
      if (it.wide) columns_.back()["priority"] = 1;
    }
    const auto [wanted, had] = resource.scale;
    if (!wanted.empty()) scale_ = {{"specReplicasPath", wanted}, {"statusReplicasPath", had}};
  }

 private:
  explicit CrdWriter(Value nothing) : Fields(nothing) {}

  void VisitRule(std::string_view cel, std::string_view message, std::string_view blamed) override {
    out_[kValidations].push_back({{"rule", cel}, {"message", message}});
    if (!blamed.empty()) out_[kValidations].back()["fieldPath"] = blamed;
  }

  void VisitField(const Field& field, const Step& visit) override {
    const Rules& rules = field.rules;
    const std::string frozen = fmt::format("{} is immutable", field.name);
    const Tree schema = Capture([&] {
      if (!field.doc.empty()) {
        out_["description"] = std::string(field.doc) + (rules.immutable ? " Immutable." : "");
      }
      visit();
      if (field.presence == Presence::kDefaulted) out_["default"] = initial_;
      if (rules.atomic) out_["x-kubernetes-map-type"] = "atomic";
      if (rules.immutable) Rule("self == oldSelf", frozen);
    });
    out_["properties"][std::string(field.name)] = schema;
    if (field.presence == Presence::kRequired) out_["required"].push_back(field.name);
    // A field's own rule runs only if it is there both before and after.
    if (rules.immutable && field.presence == Presence::kOptional) {
      Rule(fmt::format("has(self.{0}) == has(oldSelf.{0})", field.name), frozen,
           fmt::format(".{}", field.name));
    }
  }

  void VisitScalar(Scalar scalar, const Rules& rules) override {
    if (!rules.untyped) std::visit([&](const auto* member) { Declare(*member, rules); }, scalar);
    if (!rules.type.empty()) out_["type"] = rules.type;
    if (rules.untyped || !out_.contains("type"))
      out_["x-kubernetes-preserve-unknown-fields"] = true;
    for (const std::string_view choice : rules.choices) out_["enum"].push_back(choice);
    if (!rules.mismatch.empty()) {
      Rule(fmt::format("self.matches('{}')", rules.pattern), rules.mismatch);
    } else if (!rules.pattern.empty()) {
      out_["pattern"] = rules.pattern;
    }
  }

  void VisitObject(const Step& visit) override {
    out_["type"] = "object";
    visit();
    const Tree properties = out_["properties"];  // They read best last.
    out_.erase("properties");
    out_["properties"] = properties;
    initial_ = Tree::object();
  }

  void VisitList(size_t /*size*/, const Rules& rules,
                 const std::function<void(size_t)>& visit) override {
    Bound("array", "Items", rules);
    if (rules.unique_by) out_["x-kubernetes-list-type"] = rules.unique_by->empty() ? "set" : "map";
    if (rules.unique_by > "") out_["x-kubernetes-list-map-keys"].push_back(*rules.unique_by);
    const Tree items = Capture([&] { visit(0); });
    out_["items"] = items;
  }

  void VisitMap(const std::vector<std::string>& /*keys*/, const Rules& rules,
                const std::function<void(const std::string&)>& visit) override {
    Bound("object", "Properties", rules);
    const Tree values = Capture([&] { visit("key"); });
    out_["additionalProperties"] = values;
  }

  Tree Capture(const Step& visit) {
    Tree outer = std::exchange(out_, Tree::object());
    visit();
    return std::exchange(out_, std::move(outer));
  }

  // `measure` ends the names of a pair of keywords, such as minItems and maxItems.
  void Bound(std::string_view type, const std::string& measure, const Rules& rules) {
    out_["type"] = type;
    if (rules.min) out_["min" + measure] = *rules.min;
    if (rules.max) out_["max" + measure] = *rules.max;
  }

  void Declare(const std::string& text, const Rules& rules) {
    Bound("string", "Length", rules);
    initial_ = text;
  }
  void Declare(int64_t number, const Rules& rules) {
    Bound("integer", "imum", rules);
    out_["format"] = rules.int64 ? "int64" : "int32";
    initial_ = number;
  }
  void Declare(bool flag, const Rules& /*rules*/) {
    out_["type"] = "boolean";
    initial_ = flag;
  }
  void Declare(std::optional<api::Quantity> /*quantity*/, const Rules& /*rules*/) {}
  void Declare(std::optional<Time> /*time*/, const Rules& /*rules*/) {
    out_.update({{"type", "string"}, {"format", "date-time"}});
  }
  void Declare(std::optional<Duration> span, const Rules& rules) {
    const int64_t seconds = span.value_or(Duration()) / std::chrono::seconds(1);
    Declare(seconds % 60 == 0 ? fmt::format("{}m", seconds / 60) : fmt::format("{}s", seconds),
            rules);
  }

  Tree out_;
  Tree initial_;  // The value of what was visited last.
  Tree short_names_;
  Tree columns_;
  Tree scale_;
};

std::string YamlScalar(const Tree& value) {
  static const RE2 kPlain(R"([A-Za-z][^:#]*)");
  static const RE2 kNoString("(?i)y|n|yes|no|on|off|true|false|null");
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  return RE2::FullMatch(text, kPlain) && !RE2::FullMatch(text, kNoString) ? text : value.dump();
}

bool IsBlock(const Tree& value) { return value.is_structured() && !value.empty(); }

std::string YamlBlock(const Tree& value, const std::string& indent) {
  std::string yaml;
  for (const auto& [key, item] : value.items()) {
    const bool in_list = value.is_array();
    yaml += indent + (in_list ? "-" : key + ":");
    if (!IsBlock(item)) {
      yaml += " " + YamlScalar(item) + "\n";
    } else if (in_list) {
      yaml += YamlBlock(item, indent + "  ").substr(indent.size() + 1);
    } else {
      yaml += "\n" + YamlBlock(item, item.is_array() ? indent : indent + "  ");
    }
  }
  return yaml;
}

std::string TypeInWords(const Tree& schema) {
  const std::string type = schema.value("type", "quantity");
  if (schema.contains("enum")) {
    std::vector<std::string> choices;
    for (const Tree& it : schema["enum"])
      choices.push_back(it.get<std::string>().empty() ? "empty"
                                                      : fmt::format("`{}`", it.get<std::string>()));
    return Join(choices, ", ");
  }
  if (schema.value("format", "") == "date-time") return "time";
  std::string words = type;
  if (type == "array") words = "list of " + TypeInWords(schema["items"]);
  if (schema.contains("additionalProperties"))
    words = "map of " + TypeInWords(schema["additionalProperties"]);
  return words;
}

std::string LimitsInWords(const Tree& schema) {
  for (const auto& [measure, unit] : {std::pair<std::string, std::string>("imum", ""),
                                      {"Length", " characters"},
                                      {"Items", " entries"},
                                      {"Properties", " entries"}}) {
    const Tree least = schema.value("min" + measure, Tree());
    const Tree most = schema.value("max" + measure, Tree());
    if (!least.is_null() && !most.is_null())
      return fmt::format("{} to {}{}", least.dump(), most.dump(), unit);
    if (!least.is_null()) return fmt::format("{} or more{}", least.dump(), unit);
    if (!most.is_null()) return fmt::format("up to {}{}", most.dump(), unit);
  }
  return "";
}

class ReferencePage {
 public:
  void Add(const Tree& crd) {
    const Tree& spec = crd["spec"];
    const Tree& schema = spec["versions"][0]["schema"]["openAPIV3Schema"];
    kind_ = spec["names"]["kind"];
    text_ += fmt::format(
        "\n## {}\n\n{}\n\nIts `apiVersion` is `{}/{}`, it is {}, and kubectl also knows it as "
        "`{}`.\n\n"
        "| Field | Type | Limits | Default | Meaning |\n|---|---|---|---|---|\n",
        kind_, Meaning(schema), spec.value("group", ""), spec["versions"][0].value("name", ""),
        spec["scope"] == "Cluster" ? "cluster-scoped" : "namespaced",
        Join(spec["names"]["shortNames"].get<std::vector<std::string>>(), "` or `"));
    AddFields(schema, "");
  }

  const std::string& text() const { return text_; }

 private:
  static std::string Meaning(const Tree& schema) {
    std::string meaning = schema.value("description", "");
    for (const Tree& rule : schema.value("items", schema).value(kValidations, Tree::array())) {
      const std::string message = rule["message"];
      if (message.find("is immutable") == std::string::npos) meaning += " Rule: " + message + ".";
    }
    RE2::GlobalReplace(&meaning, "[<*]", R"(\\\0)");
    return meaning;
  }

  void AddFields(const Tree& object, const std::string& prefix) {
    const Tree required = object.value("required", Tree::array());
    for (const auto& [name, schema] : object["properties"].items()) {
      if (prefix.empty() && name != "spec" && name != "status") continue;
      const std::string path = prefix + name;
      std::string fallback =
          std::count(required.begin(), required.end(), name) > 0 ? "required" : "";
      if (schema.contains("default")) fallback = "`" + YamlScalar(schema["default"]) + "`";
      std::erase(fallback, '"');

      // What has been spelt out once is only referred to.
      const Tree inner = schema.value("items", schema);
      std::string same_as;
      if (inner.contains("properties")) {
        const auto [first, is_new] = seen_.try_emplace(inner["properties"].dump(), kind_, path);
        const auto& [kind, place] = first->second;
        if (!is_new)
          same_as = fmt::format(" Its fields are those of `{}`{}.", place,
                                kind == kind_ ? "" : " in " + kind);
      }
      text_ += fmt::format("| `{}` | {} | {} | {} | {}{} |\n", path, TypeInWords(schema),
                           LimitsInWords(schema), fallback, Meaning(schema), same_as);
      if (inner.contains("properties") && same_as.empty())
        AddFields(inner, path + (schema.contains("items") ? "[]." : "."));
    }
  }

  std::string text_ =
      "# Reference\n\n"
      "These are the fields of Berth's kinds, as `kubectl explain` shows them. A required field "
      "is\n"
      "required only where its parent is given. `make generate` writes this page from the\n"
      "declarations in `api/codec`.\n";
  std::string kind_;
  std::map<std::string, std::pair<std::string, std::string>> seen_;
};

void ExpectCurrent(const std::string& path, const std::string& text) {
  if (std::getenv("REGENERATE") != nullptr) std::ofstream(path) << text;
  EXPECT_TRUE(ReadFile(path).value_or("") == text) << path << " is stale: run `make generate`";
}

TEST(GeneratedFiles, AreWhatTheKindsDeclare) {
  const std::string notice = "# Written by `make generate` from the declarations in api/codec.\n";
  ReferencePage reference;
  Tree kustomization = {{"apiVersion", "kustomize.config.k8s.io/v1beta1"},
                        {"kind", "Kustomization"}};
  for (const CustomKind& kind : CustomKinds()) {
    const Tree crd = CrdWriter::CrdOf(kind);
    const std::string yaml = notice + YamlBlock(crd, "");
    EXPECT_EQ(nlohmann::json::parse(YamlToJson(yaml).value().at(0).json), nlohmann::json(crd));
    ExpectCurrent(fmt::format("crds/{}.yaml", kind.plural), yaml);
    kustomization["resources"].push_back(fmt::format("{}.yaml", kind.plural));
    reference.Add(crd);
  }
  ExpectCurrent("crds/kustomization.yaml", notice + YamlBlock(kustomization, ""));
  ExpectCurrent("docs/reference.md", reference.text());
}

}  // namespace
}  // namespace berth::codec
