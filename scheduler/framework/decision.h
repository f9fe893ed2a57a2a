#pragma once

#include <any>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "api/condition.h"
#include "scheduler/ledger/catalog.h"
#include "scheduler/ledger/resident.h"

namespace berth::scheduler {

// What the engine wants done. It does no I/O itself.

// Which try at scheduling a pod a decision comes from.
struct Attempt {
  int number = 0;
  Time started;
  Time first_queued;
};

// Answer with Engine::BindSucceeded or BindFailed, once it is known which.
struct Bind {
  PodPtr pod;
  std::string node;
  api::StringMap annotations;
  Attempt attempt;
};

// Send these merge patches, in order, for a pod that waits on its node. If one fails, other
// than because its object has changed or gone, answer with Engine::Abandon.
struct PatchObjects {
  struct Patch {
    AnyObject object;
    std::string json;
    std::string_view subresource;
    bool is_strategic = false;
  };

  PodPtr pod;
  std::string purpose;  // Heads the message of a failure.
  std::vector<Patch> patches;
  std::vector<AnyObject>
      outcome;  // What others are to make of it. A simulation takes this as done.
};

// Evict the victims to make room for the pod. If one can't be, answer with Engine::Abandon.
struct Preempt {
  struct Victim {
    PodPtr pod;
    api::StringMap annotations;  // To write first.
  };

  PodPtr pod;
  api::StringMap annotations;
  std::string node;
  std::vector<Victim> victims;
  std::string_view on_behalf_of;  // The kind of object that `pod` only stands in for, if any.

  std::string Preemptor() const {  // "pod shop/web"
    return fmt::format("{} {}", on_behalf_of.empty() ? "pod" : on_behalf_of, pod->meta.Key());
  }
};

// Tell the pod's user why it is still pending.
struct ReportUnscheduled {
  PodPtr pod;
  api::Condition condition;  // PodScheduled=False
  std::string nominated_node;
  Attempt attempt;
  bool follows = false;  // Another pod of its group is told the same.
};

// One of the structs above, or of a component's own. The driver must have a handler for its type.
class Decision {
 public:
  template <typename T>
  Decision(T decision) : value_(std::move(decision)) {}  // NOLINT(google-explicit-constructor)

  // Null if it is of another type.
  template <typename T>
  const T* As() const {
    return std::any_cast<T>(&value_);
  }
  template <typename T>
  T* As() {
    return std::any_cast<T>(&value_);
  }

  // Calls `visit` with it if it is one of `Types`, and says whether it was.
  template <typename... Types>
  bool Visit(auto visit) const {
    return ((As<Types>() != nullptr && (visit(*As<Types>()), true)) || ...);
  }

  const std::type_info& type() const { return value_.type(); }

 private:
  std::any value_;
};

using Decisions = std::vector<Decision>;

}  // namespace berth::scheduler
