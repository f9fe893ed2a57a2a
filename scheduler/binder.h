#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/framework/component.h"

namespace berth::scheduler {

// Takes pods from their chosen node to their Binding: Reserve, Permit, PreBind, Bind. All the
// while they are assumed in the ledger, and an assumption lasts until its outcome is known.
class Binder {
 public:
  struct Failure {
    std::string pod_uid;
    std::string message;
  };

  Binder(Cluster& cluster, const Components& components)
      : cluster_(cluster), components_(components) {}

  void Assume(ProfilePtr profile, Assignment assignment, Time now);

  // The cluster has changed in a way that waiting pods may care about.
  void Recheck() { recheck_ = recheck_permits_ = true; }
  void Recheck(const std::string& uid) { fresh_.push_back(uid); }

  // A pod has come or gone. That is so frequent that only Permit is asked again.
  void RecheckPermits() { recheck_permits_ = true; }

  // Moves pods on as far as their plugins allow. Returns those that were turned back.
  std::vector<Failure> Step(Time now, Decisions& decisions);
  std::optional<Time> NextDue() const;

  // The answer to a Bind decision.
  void Succeeded(const std::string& uid);
  void Failed(const std::string& uid);

  // Takes the pod back out, unless its Binding has been sent. Returns whether it did.
  bool Withdraw(const std::string& uid);

  // The watch shows the pod on a node, or gone, or never to be scheduled.
  void OnBound(const api::Pod& pod);
  void OnGone(const std::string& uid);

  bool IsAssumed(const std::string& uid) const { return pods_.contains(uid); }
  size_t unanswered() const {
    return unanswered_ - sent_to_extender_.size();
  }  // By the API server.

 private:
  enum class Stage { kPermit, kPreBind, kSent, kConfirmed };
  struct Assumed {
    ProfilePtr profile;
    Assignment assignment;
    Stage stage = Stage::kPermit;
    Time stage_started;
    std::optional<Time> deadline;
    bool had_room = true;  // False if its profile ignores a resource that the node lacks.
    bool gone = false;
    bool is_in_pre_bind_list = false;
  };

  // Returns why the pod must go back, if it must.
  std::optional<std::string> Advance(Assumed& pod, Time now, Decisions& decisions);
  Status Ask(const Assumed& pod) const;
  void Unreserve(const Assumed& pod);
  void Forget(const std::string& uid, bool free_room);

  Cluster& cluster_;
  const Components& components_;
  std::unordered_map<std::string, Assumed> pods_;
  std::vector<std::string> fresh_;
  std::vector<std::string> in_permit_;
  std::vector<std::string> in_pre_bind_;
  std::optional<Time> next_deadline_;
  Time next_recheck_;  // Of all that are in PreBind.
  size_t unanswered_ = 0;
  std::set<std::string> sent_to_extender_;
  bool recheck_ = false;
  bool recheck_permits_ = false;
};

}  // namespace berth::scheduler
