#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "scheduler/framework/cluster.h"

namespace berth::scheduler {

// Works out why a hold might not help its owners. That takes a pass over the pods of its namespace,
// so it is done at most once a second.
class Advisor {
 public:
  using IsOurs = std::function<bool(const api::Pod&)>;

  Advisor(Cluster& cluster, IsOurs is_ours) : cluster_(cluster), is_ours_(std::move(is_ours)) {}

  // Its pods, holds or quotas have changed.
  void Touch(const std::string& ns);
  void TouchAll();

  std::optional<Time> NextDue() const;
  void Step(Time now, Decisions& decisions);

 private:
  using Pods = std::vector<const Roster::Entry*>;

  api::Conditions AdviceFor(const Hold& hold, const Pods& doubtful) const;

  Cluster& cluster_;
  IsOurs is_ours_;
  std::set<std::string> touched_;
  Time not_before_;
};

}  // namespace berth::scheduler
