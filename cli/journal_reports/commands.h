#pragma once

#include "base/result.h"
#include "cli/exit_code.h"
#include "cli/journal_reports/options.h"
#include "cli/output/console.h"

namespace berth::cli {

// `berth history` or `berth usage`, as the topic says.
Result<ExitCode> ShowJournal(journal::Query::Topic topic, const JournalOptions& options,
                             const Console& console);

}  // namespace berth::cli
