#include "api/codec/object_file.h"

#include <nlohmann/json.hpp>

#include "api/codec/json_stream.h"
#include "api/codec/meta.h"
#include "api/codec/yaml.h"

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

Result<> VisitDocument(Document& document, std::string_view json, int line,
                       const ObjectVisitor& visit) {
  const Result<Value> root = document.Parse(json);
  if (!root) return Fail("line {}: {}", line, root.error().message);
  VisitObjectOrList(document, WithItsOwnType(*root, line), visit);
  return {};
}

}  // namespace

std::string FiledObject::Json() const {
  if (kind.empty() || !value.IsObject() || value["kind"]) return value.Json();
  nlohmann::json typed = nlohmann::json::parse(value.Json());
  typed.update({{"apiVersion", api_version}, {"kind", kind}});
  return Dump(typed);
}

Result<> ForEachManifest(std::string_view text, const ObjectVisitor& visit) {
  const Result<std::vector<YamlDocument>> documents = YamlToJson(text);
  if (!documents) return Fail(documents.error());
  Document document;
  for (const auto& [line, json] : *documents) {
    if (Result<> read = VisitDocument(document, json, line, visit); !read) return read;
  }
  return {};
}

Result<> ForEachObject(std::string_view text, const ObjectVisitor& visit) {
  const std::vector<JsonText> objects = SplitJsonStream(text);
  if (objects.empty()) return ForEachManifest(text, visit);

  Document document;
  if (!VisitDocument(document, objects[0].json, objects[0].line, visit)) {
    // It may be YAML in flow style.
    const Result<> read = ForEachManifest(text, visit);
    if (read) return {};
    return Fail("not valid JSON; is it cut short? Nor is it YAML: {}", read.error().message);
  }
  for (size_t i = 1; i < objects.size(); ++i) {
    const auto& [line, json] = objects[i];
    if (Result<> read = VisitDocument(document, json, line, visit); !read) return read;
  }
  return {};
}

}  // namespace berth::codec
