#include "cli/validation/schema.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "api/codec/meta.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::cli {
namespace {

using nlohmann::json;

// Null if `schema` doesn't have it.
const json& Keyword(const json& schema, const std::string& name) {
  static const json kAbsent;
  const auto found = schema.find(name);
  return found == schema.end() ? kAbsent : *found;
}

const json& SchemaOfField(const json& schema, const std::string& key) {
  const json& property = Keyword(Keyword(schema, "properties"), key);
  return property.is_null() ? Keyword(schema, "additionalProperties") : property;
}

// As codec::Value writes it.
std::string FieldPath(const std::string& parent, const std::string& key) {
  if (key.find_first_of("./") != std::string::npos) return parent + "[" + Printable(key) + "]";
  return parent + (parent.empty() ? "" : ".") + Printable(key);
}

bool IsWholeNumber(const json& value) {
  if (value.is_number_unsigned()) return value.get<uint64_t>() <= INT64_MAX;
  if (!value.is_number_float()) return value.is_number();
  const auto number = value.get<double>();
  return number == std::trunc(number) && std::abs(number) < 0x1p63;
}

// What it should have been, if it is of another type.
std::optional<std::string_view> CheckJsonType(const json& type, const json& value) {
  if (type == "object" && !value.is_object()) return "a map";
  if (type == "array" && !value.is_array()) return "a list";
  if (type == "string" && !value.is_string()) return "a string, so put it in quotes";
  if (type == "boolean" && !value.is_boolean()) return "true or false";
  if (type == "integer" && !IsWholeNumber(value)) return "a whole number";
  if (type == "number" && !value.is_number()) return "a number";
  return std::nullopt;
}

class SchemaChecker {
 public:
  api::FieldErrors TakeErrors() { return std::move(errors_); }

  void Prune(const json& schema, json& value, const std::string& path) {
    if (path == "metadata" || Keyword(schema, "x-kubernetes-preserve-unknown-fields") == true) {
      return;
    }
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) {
      Prune(Keyword(schema, "items"), value[i], fmt::format("{}[{}]", path, i));
    }
    if (!value.is_object()) return;
    for (auto field = value.begin(); field != value.end();) {
      const json& its_schema = SchemaOfField(schema, field.key());
      if (its_schema.is_null()) {
        RejectUnknown(schema, field.key(), path);
      } else {
        Prune(its_schema, *field, FieldPath(path, field.key()));
      }
      field = field->is_null() ? value.erase(field) : std::next(field);
    }
  }

  void Check(const json& schema, const json& value, const std::string& path) {
    if (const auto wanted = CheckJsonType(Keyword(schema, "type"), value)) {
      return Invalid(value, path, fmt::format("must be {}", *wanted));
    }
    const json& choices = Keyword(schema, "enum");
    if (!choices.is_null() && std::find(choices.begin(), choices.end(), value) == choices.end()) {
      Invalid(value, path, "must be one of " + choices.dump());
    }
    if (value.is_object()) CheckMap(schema, value, path);
    if (value.is_array()) CheckList(schema, value, path);
    if (value.is_string()) CheckString(schema, value, path);
    if (value.is_number()) CheckNumber(schema, value, path);
  }

 private:
  static constexpr size_t kMostErrors = 1000;

  void Reject(const std::string& path, std::string detail) {
    if (errors_.size() < kMostErrors) errors_.push_back({path, std::move(detail)});
  }

  void Invalid(const json& value, const std::string& path, std::string_view rule) {
    const std::string shown = value.is_string() ? Quote(value.get<std::string>())
                                                : Printable(Truncate(codec::Dump(value), 120));
    Reject(path, fmt::format("Invalid value: {}: {}", shown, rule));
  }

  void RejectUnknown(const json& schema, const std::string& key, const std::string& path) {
    if (errors_.size() >= kMostErrors) return;
    const json& properties = Keyword(schema, "properties");
    std::vector<std::string_view> known;
    for (auto it = properties.begin(); it != properties.end(); ++it) known.emplace_back(it.key());
    Reject(FieldPath(path, key), "Unknown field: " + Suggest(key, known));
  }

  // `measure` ends the names of a pair of keywords, such as minItems and maxItems.
  void CheckSize(const json& schema, const std::string& measure, size_t size,
                 const std::string& path) {
    const std::string_view unit = measure == "Length" ? "characters" : "entries";
    if (const json& least = Keyword(schema, "min" + measure); !least.is_null() && size < least) {
      Reject(path, size == 0 ? "Required value: must not be empty"
                             : fmt::format("Too short: at least {} {}", least.dump(), unit));
    }
    if (const json& most = Keyword(schema, "max" + measure); !most.is_null() && size > most) {
      Reject(path, fmt::format("Too long: at most {} {}, not {}", most.dump(), unit, size));
    }
  }

  void CheckMap(const json& schema, const json& map, const std::string& path) {
    CheckSize(schema, "Properties", map.size(), path);
    for (const json& required : Keyword(schema, "required")) {
      const auto key = required.get<std::string>();
      if (!map.contains(key)) Reject(FieldPath(path, key), "Required value");
    }
    for (auto field = map.begin(); field != map.end(); ++field) {
      const json& its_schema = SchemaOfField(schema, field.key());
      if (!its_schema.is_null()) Check(its_schema, *field, FieldPath(path, field.key()));
    }
  }

  void CheckList(const json& schema, const json& list, const std::string& path) {
    CheckSize(schema, "Items", list.size(), path);
    const json& type = Keyword(schema, "x-kubernetes-list-type");
    std::set<json> seen;
    for (size_t i = 0; i < list.size(); ++i) {
      const std::string its_path = fmt::format("{}[{}]", path, i);
      Check(Keyword(schema, "items"), list[i], its_path);
      json identity = type == "set" ? list[i] : json();
      for (const json& key : Keyword(schema, "x-kubernetes-list-map-keys")) {
        identity.push_back(Keyword(list[i], key.get<std::string>()));
      }
      if (!identity.is_null() && !seen.insert(std::move(identity)).second) {
        Invalid(list[i], its_path, "is in the list twice");
      }
    }
  }

  void CheckString(const json& schema, const json& value, const std::string& path) {
    const auto& text = value.get_ref<const std::string&>();
    const auto starts_a_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    CheckSize(schema, "Length", std::ranges::count_if(text, starts_a_character), path);
    if (const json& pattern = Keyword(schema, "pattern"); pattern.is_string()) {
      const auto expression = pattern.get<std::string>();
      if (!RE2::PartialMatch(text, expression)) Invalid(value, path, "must match " + expression);
    }
    if (Keyword(schema, "format") == "date-time") {
      if (const auto time = api::ParseTime(text); !time) Invalid(value, path, time.error().message);
    }
    static const RE2 kMatchesRule(R"(self\.matches\('([^'\\]*)'\))");
    for (const json& validation : Keyword(schema, "x-kubernetes-validations")) {
      const std::string rule = validation.value("rule", "");
      std::string expression;
      if (RE2::FullMatch(rule, kMatchesRule, &expression) && !RE2::PartialMatch(text, expression)) {
        Invalid(value, path, validation.value("message", "must match " + expression));
      }
    }
  }

  // The API server does not hold a number to its format, such as int32.
  void CheckNumber(const json& schema, const json& value, const std::string& path) {
    const double least = schema.value("minimum", -HUGE_VAL);
    const double most = schema.value("maximum", HUGE_VAL);
    const auto number = value.get<double>();
    if (number < least) Invalid(value, path, fmt::format("must be at least {}", least));
    if (number > most) Invalid(value, path, fmt::format("must be at most {}", most));
  }

  api::FieldErrors errors_;
};

}  // namespace

api::FieldErrors ApplySchema(const json& schema, json& object) {
  SchemaChecker checker;
  checker.Prune(schema, object, "");
  object.erase("status");
  checker.Check(schema, object, "");
  return checker.TakeErrors();
}

}  // namespace berth::cli
