#include "cli/manifests.h"

#include <algorithm>
#include <filesystem>

#include "api/codec/object_file.h"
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
  std::vector<Manifest> manifests;
  const Result<> read = codec::ForEachManifest(text, [&](const codec::FiledObject& object) {
    manifests.push_back({object.line, object.Json()});
  });
  if (!read) return Fail(read.error());
  return manifests;
}

}  // namespace berth::cli
