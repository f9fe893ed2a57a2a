#pragma once

#include <string>
#include <vector>

#include "base/result.h"

namespace berth::cli {

// The files that `-f PATH` means: the path itself, or the .yaml, .yml and .json files in a folder
// and in all subfolders that aren't hidden.
Result<std::vector<std::string>> ExpandPath(const std::string& path);

// "-" is standard input.
Result<std::string> ReadInput(const std::string& file);

}  // namespace berth::cli
