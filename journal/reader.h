#pragma once

#include <filesystem>

#include "base/result.h"
#include "journal/report.h"

namespace berth::journal {

// Answers from one snapshot of the file, which it never changes and Berth may be writing.
Result<Report> ReadReport(const std::filesystem::path& path, const Query& query, Time now);

}  // namespace berth::journal
