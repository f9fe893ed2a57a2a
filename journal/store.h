#pragma once

#include <filesystem>
#include <optional>

#include "journal/batch.h"
#include "journal/database.h"
#include "journal/excerpt.h"
#include "journal/options.h"

namespace berth::journal {

// The journal's file, open for writing. After one failure it is of no more use. Several may share
// a file, as each writes a period of its own.
class Store {
 public:
  Store(const std::filesystem::path& path, Retention retention);

  const Result<>& status() const { return database_.status(); }

  // The first batch must have an opening.
  Result<> Write(const Batch& batch);

  // Where to ask for more of another replica's `period`, if it has any that we lack and would keep.
  std::optional<Bookmark> Lacks(const Period& period, Time now);

  // Does nothing with one that has been overtaken by another.
  Result<> Merge(const Excerpt& excerpt);

  Result<> Prune(Time now);

  int64_t UsedBytes();

 private:
  void Change(const std::function<void()>& work);
  std::optional<Time> EndOf(int64_t period);
  void Add(const Period& period);
  void Add(int64_t period, const Entry& entry);
  void Add(int64_t period, const Span& span);
  void Add(const Reading& reading);
  void EndSpans(int64_t period, const std::string& source, Time at);
  void Extend(const Excerpt& excerpt);
  void Forget(int64_t period);
  void ForgetBefore(Time horizon);

  Database database_;
  Retention retention_;
  int64_t period_ = 0;  // The one that Write adds to.
};

}  // namespace berth::journal
