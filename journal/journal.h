#pragma once

#include <memory>

#include "journal/backlog.h"
#include "journal/options.h"
#include "kube/runtime/manager.h"

namespace berth::journal {

class Recorder;
class ReportServer;

// The journal of a running Berth, with those of its parts that `options` call for.
class Journal {
 public:
  // Registers with `manager`, and must outlive its Run. Construct it before the parts that feed
  // its sink, so that it begins before they do.
  Journal(kube::Manager& manager, const Options& options);
  ~Journal();

  Sink& sink() { return backlog_; }

 private:
  Backlog backlog_;
  std::unique_ptr<Recorder> recorder_;
  std::unique_ptr<ReportServer> server_;
};

}  // namespace berth::journal
