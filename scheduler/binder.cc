#include "scheduler/binder.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "scheduler/framework/pacing.h"

namespace berth::scheduler {
namespace {

// Whether the node has enough of what this one asks for, for all the pods that it is charged with.
bool IsWithinAllocatable(const Ledger& ledger, const Resident& pod) {
  return std::ranges::all_of(pod.amounts, [&](Amounts::Entry it) {
    return !resource::IsAllocatable(it.id) ||
           std::max(ledger.Vacant(it.id, pod.node), ledger.Free(it.id, pod.node)) >= 0;
  });
}

}  // namespace

void Binder::Assume(ProfilePtr profile, Assignment assignment, Time now) {
  const Resident& resident =
      cluster_.ledger.SetPod(assignment.pod, assignment.node, assignment.slot);
  const bool had_room = IsWithinAllocatable(cluster_.ledger, resident);
  cluster_.changes.push_back({Change::Kind::kPodPlaced, resident.node, assignment.pod});
  for (const auto& component : components_) component->OnAssumed(assignment);
  for (const Profile::Entry& plugin : profile->At(Point::kReserve)) {
    plugin->Reserve(cluster_, assignment);
  }
  fresh_.push_back(assignment.pod->meta.uid);
  pods_[fresh_.back()] = {.profile = std::move(profile),
                          .assignment = std::move(assignment),
                          .stage_started = now,
                          .had_room = had_room};
}

std::vector<Binder::Failure> Binder::Step(Time now, Decisions& decisions) {
  if (pods_.empty()) in_pre_bind_.clear();
  std::vector<std::string> turn;
  const auto take = [&](std::vector<std::string>& uids) {
    std::ranges::move(std::exchange(uids, {}), std::back_inserter(turn));
  };
  const bool all = (recheck_ && next_recheck_ <= now) || (next_deadline_ && *next_deadline_ <= now);
  if (all) {
    recheck_ = false;
    constexpr int64_t kQuestionsForEach = 5;  // Of plugins and components.
    const Duration pause = PauseOfAPassOver(std::ssize(in_pre_bind_), kQuestionsForEach);
    next_recheck_ = pause == Duration() ? Time() : now + pause;
    for (const std::string& uid : in_pre_bind_) {
      if (Assumed* pod = api::Find(pods_, uid)) pod->is_in_pre_bind_list = false;
    }
    take(in_pre_bind_);
    next_deadline_.reset();
  }
  if (std::exchange(recheck_permits_, false) || all) take(in_permit_);
  take(fresh_);

  std::vector<Failure> failures;
  for (const std::string& uid : turn) {
    Assumed* pod = api::Find(pods_, uid);
    if (pod == nullptr || pod->stage >= Stage::kSent) continue;
    if (std::optional<std::string> reason = Advance(*pod, now, decisions)) {
      failures.push_back({uid, std::move(*reason)});
      Withdraw(uid);
    } else if (pod->stage < Stage::kSent) {
      if (pod->stage == Stage::kPermit) in_permit_.push_back(uid);
      if (pod->stage == Stage::kPreBind && !std::exchange(pod->is_in_pre_bind_list, true))
        in_pre_bind_.push_back(uid);
      next_deadline_ = Earliest(next_deadline_, pod->deadline);
    }
  }
  return failures;
}

std::optional<Time> Binder::NextDue() const {
  if (!fresh_.empty() || (recheck_permits_ && !in_permit_.empty())) return Time();
  if (recheck_ && !in_pre_bind_.empty()) return Earliest(next_recheck_, next_deadline_);
  return next_deadline_;
}

std::optional<std::string> Binder::Advance(Assumed& pod, Time now, Decisions& decisions) {
  if (!cluster_.nodes().Find(pod.assignment.node)) {
    return fmt::format("node {} was deleted", pod.assignment.node);
  }
  const Resident& resident = *cluster_.ledger.FindPod(pod.assignment.pod->meta.uid);
  if (pod.had_room && !IsWithinAllocatable(cluster_.ledger, resident)) {
    return fmt::format("node {} ran out of room while the pod waited for it", pod.assignment.node);
  }
  while (pod.stage < Stage::kSent) {
    Status status = Ask(pod);
    pod.deadline = pod.stage_started + status.patience;
    if (status.kind == Status::Kind::kWait && now < pod.deadline) return std::nullopt;
    if (status.Stops()) return std::move(status.reason);
    if (pod.stage == Stage::kPreBind) break;
    pod.stage = Stage::kPreBind;
    pod.stage_started = now;
    for (const Profile::Entry& plugin : pod.profile->At(Point::kPreBind)) {
      if (auto decision = plugin->StartPreBind(cluster_, pod.assignment))
        decisions.push_back(std::move(*decision));
    }
  }
  for (const Profile::Entry& plugin : pod.profile->At(Point::kBind)) {
    if (std::optional<Decision> bind = plugin->Bind(pod.assignment)) {
      decisions.push_back(std::move(*bind));
      pod.stage = Stage::kSent;
      ++unanswered_;
      const api::Pod& sent = *pod.assignment.pod;
      if (cluster_.extenders.Have(&Extender::bind_verb, sent))
        sent_to_extender_.insert(sent.meta.uid);
      return std::nullopt;
    }
  }
  return "no bind plugin took the pod";
}

Status Binder::Ask(const Assumed& pod) const {
  const bool permit = pod.stage == Stage::kPermit;
  for (const Profile::Entry& plugin : pod.profile->At(permit ? Point::kPermit : Point::kPreBind)) {
    Status status = permit ? plugin->Permit(cluster_, pod.assignment)
                           : plugin->PreBind(cluster_, pod.assignment);
    if (status.Stops()) return status;
  }
  if (permit) return Status::Pass();
  for (const auto& component : components_) {
    if (Status status = component->PreBind(pod.assignment); status.Stops()) return status;
  }
  return Status::Pass();
}

void Binder::Succeeded(const std::string& uid) {
  --unanswered_;
  sent_to_extender_.erase(uid);
  Assumed* pod = api::Find(pods_, uid);
  if (pod == nullptr) return;
  pod->stage = Stage::kConfirmed;
  if (pod->gone) Forget(uid, true);
}

void Binder::Failed(const std::string& uid) {
  --unanswered_;
  sent_to_extender_.erase(uid);
  if (const Assumed* pod = api::Find(pods_, uid)) {
    Unreserve(*pod);
    Forget(uid, true);
  }
}

bool Binder::Withdraw(const std::string& uid) {
  const Assumed* pod = api::Find(pods_, uid);
  if (pod == nullptr || pod->stage >= Stage::kSent) return false;
  Unreserve(*pod);
  Forget(uid, true);
  return true;
}

void Binder::OnBound(const api::Pod& pod) {
  const Assumed* assumed = api::Find(pods_, pod.meta.uid);
  if (assumed == nullptr) return;
  if (assumed->stage >= Stage::kSent && pod.node_name == assumed->assignment.node) {
    for (const Profile::Entry& plugin : assumed->profile->At(Point::kPostBind)) {
      plugin->PostBind(cluster_, assumed->assignment);
    }
  } else {
    Unreserve(*assumed);  // Somebody else bound it.
  }
  Forget(pod.meta.uid, false);
}

void Binder::OnGone(const std::string& uid) {
  Assumed* pod = api::Find(pods_, uid);
  if (pod == nullptr) return;
  // Whether its slot is spent depends on the answer, so a Binding in flight is waited for.
  pod->gone = true;
  if (pod->stage == Stage::kConfirmed) {
    Forget(uid, true);
  } else {
    Withdraw(uid);
  }
}

void Binder::Unreserve(const Assumed& pod) {
  for (const Profile::Entry& plugin : pod.profile->At(Point::kReserve) | std::views::reverse) {
    plugin->Unreserve(cluster_, pod.assignment);
  }
  Recheck();
}

void Binder::Forget(const std::string& uid, bool free_room) {
  const auto entry = pods_.extract(uid);
  const Assignment& assignment = entry.mapped().assignment;
  for (const auto& component : components_) component->OnNoLongerAssumed(assignment);
  if (!free_room) return;
  cluster_.changes.push_back(
      {Change::Kind::kRoomFreed, cluster_.ledger.FindPod(uid)->node, assignment.pod});
  cluster_.ledger.RemovePod(uid);
}

}  // namespace berth::scheduler
