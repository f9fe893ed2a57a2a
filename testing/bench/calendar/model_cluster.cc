#include "testing/bench/calendar/model_cluster.h"

#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/reservations/reservations.h"
#include "testing/decisions.h"

namespace berth::scheduler::bench {
namespace {

constexpr Duration kKubeletLag = std::chrono::seconds(1);

}  // namespace

ModelCluster::ModelCluster(Time start) : engine_(ProgramPlugins(), BuiltInProfile()), now_(start) {
  engine_.Get<Reservations>().UseShields("berth-system", true);
}

void ModelCluster::Create(api::Node node) {
  engine_.Apply(std::make_shared<const api::Node>(std::move(node)));
}

void ModelCluster::Create(api::Pod pod) {
  pod.meta.created = now_;
  Store(std::move(pod));
}

void ModelCluster::Create(api::Reservation reservation) {
  reservation.meta.created = now_;
  Store(std::move(reservation));
}

void ModelCluster::DeletePod(const std::string& name) {
  const api::Pod* pod = FindPod(name);
  if (pod == nullptr || pod->meta.deleted) return;
  if (pod->node_name.empty()) return RemovePod(name);
  const Time gone = now_ + pod->spec->grace;
  Edit(name, [&](api::Pod& it) { it.meta.deleted = gone; });
  At(gone, [this, name] { RemovePod(name); });
}

void ModelCluster::RemovePod(const std::string& name) {
  const auto entry = pods_.extract(name);
  if (!entry) return;
  engine_.Remove(*entry.mapped());
  for (Watcher* it : watchers_) it->OnPod(entry.mapped().get(), nullptr, now_);
}

void ModelCluster::DeleteReservation(const std::string& name) {
  engine_.Remove(*reservations_.extract(name).mapped());
}

const api::Pod* ModelCluster::FindPod(const std::string& name) const {
  const PodPtr* pod = api::Find(pods_, name);
  return pod != nullptr ? pod->get() : nullptr;
}

void ModelCluster::RunUntil(Time end) {
  for (;;) {
    const Time step = std::max(now_, engine_.NextDue().value_or(Time::max()));
    const Time action = agenda_.empty() ? Time::max() : std::max(now_, agenda_.begin()->first);
    if (std::min(step, action) > end) break;
    now_ = std::min(step, action);
    if (action < step) {
      agenda_.extract(agenda_.begin()).mapped()();
      continue;
    }
    for (const Decision& decision : engine_.Step(now_))
      VisitBuiltIn(decision, [this](const auto& it) { Carry(it); });
  }
  now_ = end;
}

void ModelCluster::Carry(const Bind& bind) {
  const std::string& name = bind.pod->meta.name;
  engine_.BindSucceeded(bind.pod->meta.uid);
  Edit(name, [&](api::Pod& pod) {
    pod.node_name = bind.node;
    pod.not_scheduled.reset();
    for (const auto& [key, value] : bind.annotations) pod.meta.annotations[key] = value;
  });
  At(now_ + kKubeletLag, [this, name] {
    Edit(name, [this](api::Pod& pod) {
      pod.started = now_;
      if (pod.spec->time_limit) pod.deadline = now_ + *pod.spec->time_limit;
    });
  });
}

void ModelCluster::Carry(const ReportUnscheduled& report) {
  const api::Pod* pod = FindPod(report.pod->meta.name);
  if (pod == nullptr || pod->not_scheduled) return;
  Edit(pod->meta.name, [&](api::Pod& it) {
    it.not_scheduled = std::make_shared<api::Condition>(report.condition);
  });
}

void ModelCluster::Carry(const EvictPod& eviction) {
  for (Watcher* it : watchers_) it->OnEviction(*eviction.pod, eviction.reason);
  Edit(eviction.pod->meta.name, [](api::Pod& pod) { pod.preempted = true; });
  DeletePod(eviction.pod->meta.name);
}

void ModelCluster::Carry(const AnnotateEnd& annotation) {
  Edit(annotation.pod->meta.name, [&](api::Pod& pod) {
    for (const auto& [key, value] : annotation.Annotations()) pod.meta.annotations[key] = value;
  });
}

void ModelCluster::Carry(const StoreReservation& store) {
  const auto* stored = api::Find(reservations_, store.key.substr(store.key.find('/') + 1));
  if (stored == nullptr) return;
  auto status = engine_.Get<Reservations>().StartStatusWrite((*stored)->meta, now_);
  if (!status) return;
  api::Reservation reservation = **stored;
  reservation.status = std::move(*status);
  for (Watcher* it : watchers_) it->OnStatus(reservation, now_);
  Store(std::move(reservation));
}

void ModelCluster::Carry(const CreateShieldPod& creation) {
  api::ShieldPod shield_pod = creation.shield_pod;
  const std::string name = shield_pod.meta.name;
  if (shield_pods_.contains(name))
    return engine_.Get<Reservations>().ShieldPodCreated(shield_pod, std::string(), now_);

  const std::string uid = shield_pod.meta.uid = std::to_string(++last_version_);
  shield_pod.meta.created = now_;
  shield_pod.stands = shield_pod.role != api::ShieldPod::Role::kShield;
  engine_.Get<Reservations>().ShieldPodCreated(creation.shield_pod, uid, now_);
  Store(shield_pod);
  if (shield_pod.stands) return;
  At(now_ + kKubeletLag, [this, name, uid] {
    api::ShieldPod* shield = api::Find(shield_pods_, name);
    if (shield == nullptr || shield->meta.uid != uid) return;
    shield->stands = true;
    Store(*shield);
  });
}

void ModelCluster::Carry(const FindShieldPod& search) {
  if (!shield_pods_.contains(search.shield_pod.meta.name))
    engine_.Get<Reservations>().ShieldPodMissing(search.shield_pod);
}

void ModelCluster::Carry(const DeleteShieldPod& deletion) {
  const std::string& name = deletion.shield_pod.name;
  api::ShieldPod* shield_pod = api::Find(shield_pods_, name);
  if (shield_pod == nullptr || shield_pod->meta.deleted) return;
  shield_pod->meta.deleted = now_;
  Store(*shield_pod);
  const bool runs = shield_pod->role == api::ShieldPod::Role::kShield;
  At(runs ? now_ + kKubeletLag : now_,
     [this, name] { engine_.Remove(shield_pods_.extract(name).mapped()); });
}

void ModelCluster::Edit(const std::string& pod, const std::function<void(api::Pod&)>& edit) {
  const api::Pod* stored = FindPod(pod);
  if (stored == nullptr) return;
  api::Pod edited = *stored;
  edit(edited);
  Store(std::move(edited));
}

void ModelCluster::Store(api::Pod pod) {
  const PodPtr after = std::make_shared<const api::Pod>(std::move(pod));
  const PodPtr before = std::exchange(pods_[after->meta.name], after);
  engine_.Apply(after, now_);
  for (Watcher* it : watchers_) it->OnPod(before.get(), after.get(), now_);
}

void ModelCluster::Store(api::Reservation reservation) {
  reservation.meta.resource_version = std::to_string(++last_version_);
  const auto stored = std::make_shared<const api::Reservation>(std::move(reservation));
  engine_.Apply(reservations_[stored->meta.name] = stored);
}

void ModelCluster::Store(const api::ShieldPod& shield_pod) {
  engine_.Apply(std::make_shared<const api::ShieldPod>(shield_pod));
  shield_pods_[shield_pod.meta.name] = shield_pod;
}

}  // namespace berth::scheduler::bench
