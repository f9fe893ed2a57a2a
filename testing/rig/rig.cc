#include "testing/rig/rig.h"

#include <algorithm>
#include <ranges>

#include "base/check.h"
#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/devices/devices.h"

namespace berth::scheduler::testing {

void Rig::Set(api::Node node) {
  engine->Apply(std::make_shared<const api::Node>(node));
  nodes[node.meta.name] = node;
  Settle();
}

void Rig::Set(api::Pod pod) {
  Publish(pods[pod.meta.name] = pod);
  Settle();
}

void Rig::Set(api::Reservation reservation) {
  reservation.meta.created = now;
  if (const api::Reservation* old = api::Find(reservations, reservation.meta.name)) {
    reservation.meta.created = old->meta.created;
    reservation.meta.generation = old->meta.generation + 1;
    reservation.status = old->status;
  }
  Store(std::move(reservation));
}

void Rig::Store(api::Reservation reservation) {
  Publish(reservations[reservation.meta.name] = reservation);
  Settle();
}

void Rig::SetServerVersion(int64_t major, int64_t minor) {
  const api::ServerVersion version{major, minor};
  (lookups_["version"] = [this, version] { engine->Apply(version); })();
}

void Rig::SetProfile(const std::string& name, std::string_view spec_yaml) {
  const Result<ProfilePtr> profile = ParseProfile(name, ToJson(spec_yaml));
  if (!profile) Die(profile.error().message.c_str());
  engine->Apply(profiles_[name] = *profile, now);
  Settle();
}

void Rig::Delete(const std::string& name) {
  if (const auto node = nodes.extract(name)) engine->Remove(node.mapped());
  if (const auto shield_pod = shield_pods.extract(name)) engine->Remove(shield_pod.mapped());
  if (const auto pod = pods.extract(name)) engine->Remove(pod.mapped());
  if (const auto reservation = reservations.extract(name)) engine->Remove(reservation.mapped());
  Settle();
}

void Rig::Advance(Duration time) {
  now += time;
  Settle();
}

void Rig::RunUntil(Time end) {
  while (now < end) {
    Time next = std::min(end, engine->NextDue().value_or(end));
    std::optional<std::string> first_to_go;
    for (const auto& [name, pod] : pods) {
      if (!pod.meta.deleted || *pod.meta.deleted > next || !pod.meta.finalizers.empty()) continue;
      next = *pod.meta.deleted;
      first_to_go = name;
    }
    now = std::max(now, next);
    first_to_go ? Delete(*first_to_go) : Settle();
  }
}

void Rig::Restart() {
  binds.clear();
  shield_pod_writes.clear();
  unwritten_.clear();
  unmade_.clear();
  undeleted_.clear();
  engine = std::make_unique<Engine>(ProgramPlugins(),
                                    profiles_.try_emplace("berth", BuiltInProfile()).first->second);
  engine->Get<Reservations>().UseShields("berth-system", shields_);
  engine->Get<devices::Devices>().shields().Use("berth-system", shields_);
  device_writes.clear();
  for (const api::ShieldPod& shield_pod : shield_pods | std::views::values) Publish(shield_pod);
  // The least convenient order: slots and pods come before their nodes.
  for (api::Reservation& reservation : reservations | std::views::values) Publish(reservation);
  for (const api::Pod& pod : pods | std::views::values) Publish(pod);
  for (const api::Node& node : nodes | std::views::values) {
    engine->Apply(std::make_shared<const api::Node>(node));
  }
  for (const auto& apply : lookups_ | std::views::values) apply();
  for (const ProfilePtr& profile : profiles_ | std::views::values) engine->Apply(profile, now);
  Settle();
}

void Rig::Settle() {
  for (int steps = 0;; ++steps) {
    Check(steps < 1'000'000, "the engine comes to rest");
    if (engine->NextDue().value_or(Time::max()) <= now) {
      for (const Decision& decision : engine->Step(now)) {
        VisitBuiltIn(decision, [this](const auto& it) { Carry(it); });
      }
    } else if (!hold_shield_pods && !shield_pod_writes.empty()) {
      FinishShieldPodWrite();
    } else if (!hold_writes && !(unwritten_.empty() && unmade_.empty() && undeleted_.empty())) {
      WriteStatuses();
    } else if (!hold_binds && !binds.empty()) {
      FinishBind();
    } else {
      return;
    }
  }
}

void Rig::FinishBind() {
  const Bind bind = binds.front();
  api::Pod* pod = api::Find(pods, bind.pod->meta.name);
  if (pod == nullptr || !pod->node_name.empty()) {
    FailBind();
    return;
  }
  binds.pop_front();
  engine->BindSucceeded(pod->meta.uid);
  pod->node_name = bind.node;
  pod->not_scheduled.reset();
  if (pods_start) pod->started = now;
  for (const auto& [key, value] : bind.annotations) pod->meta.annotations[key] = value;
  Publish(*pod);
}

void Rig::FailBind() {
  engine->BindFailed(binds.front().pod->meta.uid, "refused", now);
  binds.pop_front();
}

void Rig::Set(const api::ShieldPod& shield_pod) {
  Publish(shield_pods[shield_pod.meta.name] = shield_pod);
  Settle();
}

void Rig::FinishShieldPodWrite() {
  const Decision write = shield_pod_writes.front();
  shield_pod_writes.pop_front();
  if (const auto* raise = write.As<CreateShieldPod>()) {
    if (!refuse_shield_pods.empty()) {
      engine->Get<Reservations>().ShieldPodCreated(raise->shield_pod,
                                                   Fail("{}", refuse_shield_pods), now);
      return;
    }
    engine->Get<Reservations>().ShieldPodCreated(raise->shield_pod, {}, now);
    const auto [entry, is_new] =
        shield_pods.try_emplace(raise->shield_pod.meta.name, raise->shield_pod);
    api::ShieldPod& shield_pod = entry->second;
    if (is_new) shield_pod.meta.created = now;
    raised[shield_pod.meta.name] = *raise;
    shield_pod.stands = true;
    Publish(shield_pod);
  } else if (api::ShieldPod* shield_pod =
                 api::Find(shield_pods, write.As<DeleteShieldPod>()->shield_pod.name)) {
    shield_pod->meta.deleted = now;
    Publish(*shield_pod);
    if (slow_shields && shield_pod->role == api::ShieldPod::Role::kShield) return;
    engine->Remove(*shield_pod);
    shield_pods.erase(write.As<DeleteShieldPod>()->shield_pod.name);
  }
}

void Rig::StopShields() {
  for (const auto& [name, shield_pod] : std::map(shield_pods)) {
    if (shield_pod.meta.deleted) Delete(name);
  }
}

std::vector<std::string> Rig::ShieldPods() const {
  constexpr std::array kRoles = {"shield", "marker", "pending"};
  std::vector<std::string> lines;
  for (const api::ShieldPod& it : shield_pods | std::views::values) {
    lines.push_back(fmt::format("{} {} {}{}", kRoles.at(static_cast<size_t>(it.role)),
                                it.node.empty() ? "-" : it.node, it.size.ToString(),
                                it.meta.deleted ? " stopping" : ""));
  }
  std::ranges::sort(lines);
  return lines;
}

void Rig::Terminate(const std::string& pod) {
  pods.at(pod).meta.deleted = now + std::chrono::seconds(30);
  Set(pods.at(pod));
}

const api::Reservation* Rig::HoldFor(const std::string& pod_uid) const {
  for (const api::Reservation& it : reservations | std::views::values) {
    if (it.spec.replaces && it.spec.replaces->uid == pod_uid) return &it;
  }
  return nullptr;
}

std::vector<std::string> Rig::Victims() const {
  std::vector<std::string> names;
  for (const Preempt& preemption : preemptions) {
    for (const Preempt::Victim& victim : preemption.victims) names.push_back(victim.pod->meta.name);
  }
  return names;
}

std::string Rig::MessageOf(const std::string& pod) const {
  const auto& condition = pods.at(pod).not_scheduled;
  return condition ? condition->message : "";
}

std::string Rig::ClaimOf(const std::string& pod) const {
  return api::Claim::Of(pods.at(pod).meta.annotations).value_or(api::Claim()).reservation_name;
}

int64_t Rig::Used(const std::string& node, ResourceId id) const {
  return engine->cluster().ledger.Used(id)[engine->cluster().nodes().Find(node).value()];
}

std::map<std::string, int64_t> Rig::ScoresOf(std::string_view plugin, const api::Pod& pod) {
  const Evaluation evaluation = Evaluate(*engine, pod).value();
  std::map<std::string, int64_t> by_node;
  for (const PluginScores& scores : evaluation.scores) {
    for (size_t i = 0; scores.plugin == plugin && i < scores.weighted.size(); ++i) {
      by_node[evaluation.feasible[i]] = scores.weighted[i];
    }
  }
  return by_node;
}

void Rig::Carry(Bind bind) { binds.push_back(std::move(bind)); }

void Rig::Carry(const Preempt& preemption) {
  preemptions.push_back(preemption);
  if (hold_evictions) return;
  for (const Preempt::Victim& victim : preemption.victims) {
    api::Pod* pod = api::Find(pods, victim.pod->meta.name);
    if (pod == nullptr) continue;  // It went while its Binding was on the way.
    pod->meta.deleted = now + std::chrono::seconds(30);
    pod->preempted = true;
    Publish(*pod);
  }
}

void Rig::Carry(const EvictPod& eviction) {
  evicted.try_emplace(eviction.pod->meta.name, now);
  if (hold_evictions) return;
  api::Pod& pod = pods.at(eviction.pod->meta.name);
  pod.meta.deleted = now + pod.spec->grace;
  pod.lingers = false;
  pod.preempted = true;
  Publish(pod);
}

void Rig::Carry(const AnnotateEnd& annotation) {
  api::Pod& pod = pods.at(annotation.pod->meta.name);
  for (const auto& [key, value] : annotation.Annotations()) pod.meta.annotations[key] = value;
  Publish(pod);
}

void Rig::Carry(const ReportUnscheduled& report) {
  api::Pod& pod = pods.at(report.pod->meta.name);
  pod.not_scheduled = std::make_shared<api::Condition>(report.condition);
  pod.nominated_node = report.nominated_node;
  Publish(pod);
}

void Rig::Carry(const StoreReservation& store) {
  unwritten_.insert(store.key.substr(store.key.find('/') + 1));
}

void Rig::Carry(const StartGathering& gathering) {
  std::ranges::copy(gathering.group, std::back_inserter(unmade_));
}

void Rig::Carry(const FindShieldPod& seek) {
  if (!shield_pods.contains(seek.shield_pod.meta.name))
    engine->Get<Reservations>().ShieldPodMissing(seek.shield_pod);
}

void Rig::Publish(const api::ShieldPod& shield_pod) {
  engine->Apply(std::make_shared<const api::ShieldPod>(shield_pod));
}

void Rig::Publish(const api::Pod& pod) {
  engine->Apply(std::make_shared<const api::Pod>(pod), now);
}

void Rig::Publish(api::Reservation& reservation) {
  reservation.meta.resource_version = std::to_string(++version_);
  engine->Apply(std::make_shared<const api::Reservation>(reservation));
}

void Rig::WriteStatuses() {
  for (const std::string& name : std::exchange(undeleted_, {})) {
    if (const auto gone = reservations.extract(name)) engine->Remove(gone.mapped());
  }
  for (api::Reservation& made : std::exchange(unmade_, {})) {
    made.meta.uid = made.meta.name;
    made.meta.generation = 1;
    Publish(reservations.try_emplace(made.meta.name, made).first->second);
  }
  for (const std::string& name : std::exchange(unwritten_, {})) {
    api::Reservation* reservation = api::Find(reservations, name);
    if (reservation == nullptr) continue;
    if (auto status = engine->Get<Reservations>().StartStatusWrite(reservation->meta, now)) {
      reservation->status = std::move(*status);
      Publish(*reservation);
    }
  }
}

}  // namespace berth::scheduler::testing
