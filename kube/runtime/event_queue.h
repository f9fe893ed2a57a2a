#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>

#include "api/meta.h"
#include "base/clock.h"
#include "base/result.h"
#include "kube/runtime/event.h"
#include "kube/runtime/work_queue.h"

namespace berth::kube {

// Decides which Events to write, and when. Repeats of an Event form a series, whose count is
// patched at most every ten seconds. Pure, and bounded in size.
class EventQueue {
 public:
  static constexpr size_t kCapacity = 20'000;

  struct Write {
    std::string key;
    std::string ns;
    std::string name;
    bool create = true;  // Otherwise the body is a merge patch.
    std::string body;
    int64_t count = 1;
  };

  explicit EventQueue(std::string instance);

  // False if there is no room for it.
  bool Add(const api::Kind& kind, const api::ObjectMeta& regarding, Event event, Time now);

  std::optional<Time> NextDue() const { return due_.NextDue(); }
  std::optional<Write> Take(Time now);

  // Takes the outcome of a write. False if that made us give the Event up.
  bool Finish(const Write& write, const Result<>& outcome, Time now);

  // How many Events have yet to be written for the first time.
  size_t unwritten() const { return unwritten_; }

 private:
  struct Series {
    api::Kind kind;
    std::string ns;
    std::string object_name;
    std::string object_uid;
    Event event;
    Time first_seen;  // Unique, since it also names the Event.
    Time last_seen;
    int64_t count = 1;
    std::optional<Time> written;
    int failures = 0;
    std::optional<std::list<std::string>::iterator> resting;  // If there is nothing to write.
  };

  std::string Encode(const Series& series, const Write& write) const;
  void ForgetOld(Time now);

  std::string instance_;
  std::unordered_map<std::string, Series> series_;
  std::list<std::string> resting_;  // The longest at rest is first.
  WorkQueue due_;
  Time newest_;
  size_t unwritten_ = 0;
};

}  // namespace berth::kube
