#pragma once

#include <filesystem>
#include <string>

#include "base/result.h"

namespace berth {

// The whole of a file or pipe. Fails, naming the path, rather than read more than `max_bytes`.
Result<std::string> ReadFile(const std::filesystem::path& path, size_t max_bytes = 256 << 20);

}  // namespace berth
