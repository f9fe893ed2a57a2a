#include "cli/model/object_file.h"

#include <algorithm>

#include "api/codec/yaml.h"
#include "base/text.h"

namespace berth::cli {
namespace {

// The length of the object that `text` starts with, if that is JSON.
size_t LengthOfFirstObject(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}' && --depth == 0) {
      return i + 1;
    }
  }
  return text.size();
}

struct JsonText {
  int line;
  std::string_view json;
};

// None unless the whole text is JSON objects, with the byte-order marks that `cat` leaves.
std::vector<JsonText> SplitJson(std::string_view text) {
  std::vector<JsonText> objects;
  int line = 1;
  const auto skip = [&](size_t bytes) {
    line += static_cast<int>(std::ranges::count(text.substr(0, bytes), '\n'));
    text.remove_prefix(std::min(bytes, text.size()));
  };
  while (true) {
    skip(text.find_first_not_of(" \t\r\n\xEF\xBB\xBF"));
    if (text.empty()) return objects;
    if (text[0] != '{') return {};
    objects.push_back({line, text.substr(0, LengthOfFirstObject(text))});
    skip(objects.back().json.size());
  }
}

void VisitObjectOrList(codec::Document& document, codec::Value root, int line,
                       const std::function<void(const FiledObject&)>& visit) {
  const std::string_view api_version = root["apiVersion"].View();
  std::string_view kind = root["kind"].View();
  if (!kind.ends_with("List") || (root["items"] && !root["items"].IsArray())) {
    return visit({line, api_version, kind, document.Focus(root)});
  }
  kind.remove_suffix(4);
  for (const codec::Value item : root["items"].Items()) {
    const bool typed = static_cast<bool>(document.Focus(item)["kind"]);
    visit({line, typed ? item["apiVersion"].View() : api_version,
           typed ? item["kind"].View() : kind, item});
  }
}

}  // namespace

Result<> ForEachObject(std::string_view text,
                       const std::function<void(const FiledObject&)>& visit) {
  codec::Document document;
  const std::vector<JsonText> objects = SplitJson(text);
  size_t visited = 0;
  for (const auto& [line, json] : objects) {
    const Result<codec::Value> root = document.Parse(json);
    if (!root && visited == 0) break;  // It may be YAML in flow style.
    if (!root) return Fail("line {}: {}", line, root.error().message);
    VisitObjectOrList(document, *root, line, visit);
    ++visited;
  }
  if (visited > 0) return {};

  const Result<std::vector<codec::YamlDocument>> documents = codec::YamlToJson(text);
  if (!documents && !objects.empty()) {
    return Fail("not valid JSON; is it cut short? Nor is it YAML: {}", documents.error().message);
  }
  if (!documents) return Fail(documents.error());
  for (const auto& [line, json] : *documents) {
    const Result<codec::Value> root = document.Parse(json);
    if (!root) return Fail("line {}: {}", line, root.error().message);
    VisitObjectOrList(document, *root, line, visit);
  }
  return {};
}

}  // namespace berth::cli
