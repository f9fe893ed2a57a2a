#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "journal/sink.h"

namespace re2 {
class RE2;
}

// Finding the entries about a workload's pods and holds on delete.
//
// The file has no column for an entry's controller, so that is stored at the end of its message,
// as " [of Job/train]". Every release can thus open, copy and show the same files.
namespace berth::journal {

void MoveControllerIntoMessage(Entry& entry);
void MoveControllerOutOfMessage(Entry& entry);

bool IsWorkloadKind(std::string_view kind);

class WorkloadFilter {
 public:
  // `kind` must be a workload's.
  WorkloadFilter(const std::string& kind, const std::string& name);
  ~WorkloadFilter();

  // An entry without a controller, as older releases wrote all, is judged by its name.
  bool Admits(const Entry& entry) const;

 private:
  std::unique_ptr<const re2::RE2> controllers_;
  std::unique_ptr<const re2::RE2> pods_;
  std::unique_ptr<const re2::RE2> holds_;
};

}  // namespace berth::journal
