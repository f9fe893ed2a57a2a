#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace berth::cli {

// One Kubernetes object from a user's file.
struct Manifest {
  int line = 1;  // Where its document starts.
  std::string json;
};

// The files that `-f PATH` means: the path itself, or the .yaml, .yml and .json files in a folder
// and in all subfolders that aren't hidden.
Result<std::vector<std::string>> ExpandPath(const std::string& path);

// "-" is standard input.
Result<std::string> ReadInput(const std::string& file);

// Every object in a file's text, with Lists taken apart.
Result<std::vector<Manifest>> ParseManifests(std::string_view text);

}  // namespace berth::cli
