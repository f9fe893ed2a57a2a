#include "api/codec/object_file.h"

#include <set>

#include <nlohmann/json.hpp>

#include "api/codec/json_stream.h"
#include "api/codec/meta.h"
#include "api/codec/yaml.h"
#include "base/text.h"

namespace berth::codec {
namespace {

// As for kubectl, items make a List even if its kind is misspelt. An empty one may have none.
bool IsList(const FiledObject& object) {
  if (!object.value.IsObject()) return false;
  const Value items = object.value["items"];
  const bool named = object.value["metadata"].IsObject() && object.value["metadata"]["name"];
  const bool called_a_list = object.kind.ends_with("List");
  if (!items) return called_a_list && !named;
  return items.IsArray() && (called_a_list || (!named && !object.kind.empty()));
}

FiledObject WithItsOwnType(Value value, int line) {
  return {line, value["apiVersion"].View(), value["kind"].View(), value};
}

void VisitObjectOrList(Document& document, const FiledObject& object, const ObjectVisitor& visit) {
  if (!IsList(object)) {
    document.Focus(object.value);
    return visit(object);
  }
  const std::string_view item_kind = object.kind.substr(0, object.kind.rfind("List"));
  for (const Value item : object.value["items"].Items()) {
    const FiledObject untyped{object.line, object.api_version, item_kind, item};
    const bool typed = document.Focus(item)["kind"] || item_kind.empty();
    VisitObjectOrList(document, typed ? WithItsOwnType(item, object.line) : untyped, visit);
  }
}

Result<> CheckKeysAreUnique(Value value) {
  if (value.IsArray()) {
    for (const Value item : value.Items()) {
      if (Result<> unique = CheckKeysAreUnique(item); !unique) return unique;
    }
  } else if (value.IsObject()) {
    std::set<std::string_view> keys;
    for (const auto& [key, field] : value.Fields()) {
      if (!keys.insert(key).second) return Fail("the key {} is repeated", Quote(key));
      if (Result<> unique = CheckKeysAreUnique(field); !unique) return unique;
    }
  }
  return {};
}

Result<> VisitYaml(std::string_view text, const ObjectVisitor& visit) {
  const Result<std::vector<YamlDocument>> documents = YamlToJson(text);
  if (!documents) return Fail(documents.error());
  Document document;
  for (const auto& [line, json] : *documents) {
    const Result<Value> root = document.Parse(json);
    if (!root) return Fail("line {}: {}", line, root.error().message);
    VisitObjectOrList(document, WithItsOwnType(*root, line), visit);
  }
  return {};
}

// As for kubectl, a file is JSON if its first object is, and otherwise YAML.
Result<> VisitFile(std::string_view text, bool check_keys, const ObjectVisitor& visit) {
  Document document;
  bool is_json = false;
  for (const auto& [line, json] : SplitJsonStream(text)) {
    const Result<Value> root = document.Parse(json);
    if (!root && !is_json) break;
    is_json = true;
    const Result<> valid =
        root.and_then([&](Value it) { return check_keys ? CheckKeysAreUnique(it) : Result<>(); });
    if (!valid) return Fail("line {}: {}", line, valid.error().message);
    VisitObjectOrList(document, WithItsOwnType(*root, line), visit);
  }
  return is_json ? Result<>() : VisitYaml(text, visit);
}

}  // namespace

std::string FiledObject::Json() const {
  if (kind.empty() || !value.IsObject() || value["kind"]) return value.Json();
  nlohmann::json typed = nlohmann::json::parse(value.Json());
  typed.update({{"apiVersion", api_version}, {"kind", kind}});
  return Dump(typed);
}

Result<> ForEachManifest(std::string_view text, const ObjectVisitor& visit) {
  return VisitFile(text, /*check_keys=*/true, visit);
}

Result<> ForEachObject(std::string_view text, const ObjectVisitor& visit) {
  return VisitFile(text, /*check_keys=*/false, visit);
}

}  // namespace berth::codec
