#include "cli/manifests.h"

#include <algorithm>
#include <filesystem>

#include "api/codec/value.h"
#include "api/codec/yaml.h"
#include "base/file.h"
#include "base/text.h"

namespace berth::cli {

Result<std::vector<std::string>> ExpandPath(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_directory(path, error)) return std::vector{path};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
    const std::filesystem::path type = entry.path().extension();
    if (entry.path().stem() == "kustomization") continue;  // It needs no kind, and is no object.
    if (type == ".yaml" || type == ".yml" || type == ".json") files.push_back(entry.path());
  }
  if (error) return Fail("cannot read {}: {}", Printable(path), error.message());
  if (files.empty()) return Fail("{} has no .yaml, .yml or .json file", Printable(path));
  std::ranges::sort(files);
  return files;
}

Result<std::string> ReadInput(const std::string& file) {
  return ReadFile(file == "-" ? "/dev/stdin" : file);
}

Result<std::vector<Manifest>> ParseManifests(std::string_view text) {
  Result<std::vector<codec::YamlDocument>> documents = codec::YamlToJson(text);
  if (!documents) return Fail(documents.error());
  std::vector<Manifest> manifests;
  codec::Document parser;
  for (auto& [line, json] : *documents) {
    const Result<codec::Value> object = parser.Parse(json);
    if (!object) return Fail("line {}: {}", line, object.error().message);
    if (!(*object)["kind"].View().ends_with("List") || !(*object)["items"].IsArray()) {
      manifests.push_back({line, std::move(json)});
      continue;
    }
    for (const codec::Value item : (*object)["items"].Items())
      manifests.push_back({line, item.Json()});
  }
  return manifests;
}

}  // namespace berth::cli
