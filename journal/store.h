#pragma once

#include <filesystem>

#include "journal/batch.h"
#include "journal/database.h"
#include "journal/retention.h"

namespace berth::journal {

// The journal's file, open for writing. After one failure it is of no more use.
class Store {
 public:
  Store(const std::filesystem::path& path, Retention retention);

  // The first batch must have an opening.
  Result<> Write(const Batch& batch);
  Result<> Prune(Time now);

  int64_t UsedBytes();

 private:
  void OpenPeriod(const Opening& opening);
  void Add(const Entry& entry);
  void Add(const Reading& reading);
  void ForgetBefore(Time horizon);

  Database database_;
  Retention retention_;
  std::optional<int64_t> period_;
};

}  // namespace berth::journal
