#include "journal/journal.h"

#include "journal/recorder.h"
#include "journal/report_server.h"

namespace berth::journal {

Journal::Journal(kube::Manager& manager, const Options& options) {
  if (options.file.empty()) return;
  recorder_ = std::make_unique<Recorder>(manager, backlog_, options.file, options.retention);
  if (!options.address) return;
  server_ = std::make_unique<ReportServer>(manager, options.file, *options.address);
}

Journal::~Journal() = default;

}  // namespace berth::journal
