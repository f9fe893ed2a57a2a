#include "cli/manifests.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/file.h"
#include "base/text.h"

namespace berth::cli {
namespace {

// Links are followed, but into no folder twice.
Result<> FindManifests(const std::filesystem::path& folder, std::set<std::filesystem::path>& seen,
                       std::vector<std::string>& files) {
  std::error_code error;
  if (!seen.insert(canonical(folder, error)).second) return {};
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::filesystem::path& path = entry.path();
    const std::filesystem::path type = path.extension();
    if (std::error_code ignored; entry.is_directory(ignored)) {
      if (path.filename().string().starts_with('.')) continue;  // Such as .git and .github.
      if (Result<> found = FindManifests(path, seen, files); !found) return found;
    } else if (path.stem() != "kustomization") {  // It needs no kind, and is no object.
      if (type == ".yaml" || type == ".yml" || type == ".json") files.push_back(path);
    }
  }
  if (error) return Fail("cannot read {}: {}", Printable(folder.string()), error.message());
  return {};
}

}  // namespace

Result<std::vector<std::string>> ExpandPath(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
    return std::vector{path};
  }
  std::set<std::filesystem::path> seen;
  std::vector<std::string> files;
  if (const Result<> found = FindManifests(path, seen, files); !found) return Fail(found.error());
  if (files.empty()) return Fail("{} has no .yaml, .yml or .json file", Printable(path));
  std::ranges::sort(files);
  return files;
}

Result<std::string> ReadInput(const std::string& file) {
  return ReadFile(file == "-" ? "/dev/stdin" : file);
}

}  // namespace berth::cli
