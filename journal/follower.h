#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "journal/options.h"
#include "journal/roster.h"
#include "journal/source.h"
#include "journal/store.h"
#include "kube/http/task_group.h"
#include "kube/runtime/metrics.h"

namespace berth::journal {

// Merges the journals of all other replicas into this one's. A leader does so too, since it may
// have won the Lease with less history than a standby has.
class Follower {
 public:
  static constexpr Duration kInterval = std::chrono::milliseconds(500);

  Follower(kube::Loop& loop, kube::Client& client, kube::Metrics& metrics, std::string ns,
           Options options, const Contact& own);

  // Runs until it is cancelled.
  kube::Task<> Run();

  // Fails until this replica has first had what the others have, so that a rollout ends none of
  // them sooner. One that can't be copied is awaited only while its pod is Ready: Berth then has a
  // replica in service, and no two wait for each other. Any thread may ask.
  Result<> CaughtUp() const;

  // Whether there are other replicas. Not while Run is running.
  bool HasCompany() const { return !roster_.Others().empty(); }

 private:
  struct Progress {
    bool awaited = true;
    int failures = 0;  // In a row.
    std::string problem = "it is under way";
  };
  struct PodState {
    bool gone = false;
    bool ready = false;
    std::string address;
  };

  kube::Task<> FollowNewcomers();
  kube::Task<> Follow(std::string name, Contact contact);
  kube::Task<Result<>> Copy(const Contact* contact, std::optional<Source>* source);
  kube::Task<Result<Source>> Locate(const Contact* contact);
  kube::Task<bool> IsWorthWaitingFor(std::string name, std::string pod, Error failure);
  kube::Task<Result<PodState>> LookUp(std::string pod);
  bool OpenStore();
  void ShowProgress();

  kube::Client& client_;
  std::string ns_;
  Options options_;
  prometheus::Gauge& failing_;
  Roster roster_;
  std::optional<Store> store_;
  Time reopen_at_;
  std::map<std::string, Progress> followed_;  // By the roster's names. Each has a task.

  mutable std::mutex mutex_;
  Result<> caught_up_ = Fail("the other replicas' journals have not been looked for");

  kube::TaskGroup tasks_;
};

}  // namespace berth::journal
