#pragma once

#include <filesystem>
#include <vector>

#include "base/result.h"
#include "journal/database.h"
#include "journal/excerpt.h"

namespace berth::journal {

// From the columns kind, namespace, name, uid, event, node, message and at.
Entry EntryInRow(const Database::Row& row);

// In the order in which they began.
std::vector<Period> ReadPeriods(Database& database);
Result<std::vector<Period>> ReadPeriods(const std::filesystem::path& path);

// About so many `records` from `bookmark` on, or from the oldest that is still kept.
Result<Excerpt> ReadExcerpt(const std::filesystem::path& path, const Bookmark& bookmark,
                            int64_t records = 2000);

}  // namespace berth::journal
