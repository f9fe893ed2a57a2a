#pragma once

#include "cli/output/console.h"
#include "journal/report.h"

namespace berth::cli {

void PrintHistory(const journal::Report& report, const journal::Query& query, bool wide,
                  const Console& console);
void PrintUsage(const journal::Report& report, const journal::Query& query, bool wide,
                const Console& console);

// Usage, with its gaps as warnings.
void PrintJournalCsv(const journal::Report& report, const Console& console);

}  // namespace berth::cli
