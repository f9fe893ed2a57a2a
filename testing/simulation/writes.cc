#include "testing/simulation/writes.h"

#include <utility>

namespace berth::scheduler::simulation {
namespace {

Result<> NotFound() { return Fail(Error{"not found", 404}); }
Result<> Conflict() { return Fail(Error{"conflict", 409}); }

Result<std::string> UidOrConflict(const auto& created) {
  if (!created) return Fail(Conflict().error());
  return created->meta.uid;
}

// Calls `change` with a copy of the object, unless that is gone or is a namesake.
template <typename T>
Result<> WithObject(const Store& store, const api::ObjectMeta& meta, const auto& change) {
  const Ptr<T> stored = store.Find<T>(meta.Key());
  if (!stored) return NotFound();
  return stored->meta.uid == meta.uid ? change(*stored) : Conflict();
}

// A pod that runs is left for its kubelet to remove.
template <typename T>
Result<> Terminate(World& world, T pod, bool runs, Duration grace = std::chrono::seconds(30)) {
  if (!runs) {
    world.store.Erase<T>(pod.meta);
  } else if (!pod.meta.deleted) {
    pod.meta.deleted = world.timeline.now() + grace;
    world.store.Put(std::move(pod));
  }
  return {};
}

}  // namespace

Result<> BindPod(World& world, const api::ObjectMeta& pod, const std::string& node,
                 const api::StringMap& annotations) {
  return WithObject<api::Pod>(world.store, pod, [&](api::Pod bound) {
    if (!bound.node_name.empty()) return Conflict();
    bound.node_name = node;
    bound.not_scheduled.reset();
    bound.nominated_node.clear();
    for (const auto& [key, value] : annotations) bound.meta.annotations[key] = value;
    world.store.Put(std::move(bound));
    return Result<>();
  });
}

Result<> DeletePod(World& world, const api::ObjectMeta& pod, bool preempted) {
  return WithObject<api::Pod>(world.store, pod, [&](api::Pod dying) {
    if (preempted && dying.meta.deleted && !dying.preempted) {
      dying.preempted = true;
      world.store.Put(dying);
    }
    dying.preempted |= preempted;
    return Terminate(world, dying, !dying.node_name.empty(), dying.spec->grace);
  });
}

Result<> AnnotatePod(World& world, const api::ObjectMeta& pod, const api::StringMap& annotations) {
  return WithObject<api::Pod>(world.store, pod, [&](api::Pod annotated) {
    const api::StringMap before = annotated.meta.annotations;
    for (const auto& [key, value] : annotations) annotated.meta.annotations[key] = value;
    if (annotated.meta.annotations != before) world.store.Put(std::move(annotated));
    return Result<>();
  });
}

Result<std::string> CreateHold(World& world, api::Reservation hold) {
  return UidOrConflict(world.store.Create(std::move(hold)));
}

Result<std::string> StoreShieldPod(World& world, api::ShieldPod shield_pod) {
  shield_pod.meta.ns = kBerthNamespace;
  return UidOrConflict(world.store.Create(std::move(shield_pod)));
}

Result<> MakeShieldPodStand(World& world, const api::ShieldPod& shield_pod) {
  const Ptr<api::ShieldPod> stored = FindNamesake(world.store, shield_pod);
  if (!stored) return NotFound();
  api::ShieldPod standing = *stored;
  if (!std::exchange(standing.stands, true)) world.store.Put(std::move(standing));
  return {};
}

Result<> EraseShieldPod(World& world, const DeleteShieldPod& drop) {
  return WithObject<api::ShieldPod>(
      world.store, drop.shield_pod, [&](const api::ShieldPod& shield_pod) {
        return Terminate(world, shield_pod,
                         shield_pod.role == api::ShieldPod::Role::kShield && !shield_pod.finished &&
                             !drop.at_once);
      });
}

Result<> WriteReport(World& world, const api::ObjectMeta& pod, const ReportUnscheduled& report) {
  return WithObject<api::Pod>(world.store, pod, [&](api::Pod told) {
    if (told.meta.resource_version != pod.resource_version) return Conflict();
    told.not_scheduled = std::make_shared<api::Condition>(report.condition);
    told.nominated_node = report.nominated_node;
    world.store.Put(std::move(told));
    return Result<>();
  });
}

Result<> WriteStatus(World& world, const api::ObjectMeta& reservation,
                     const api::Reservation::Status& status) {
  return WithObject<api::Reservation>(world.store, reservation, [&](api::Reservation next) {
    if (next.meta.resource_version != reservation.resource_version) return Conflict();
    // A write that changes nothing makes no new version.
    if (std::exchange(next.status, status) != status) world.store.Put(std::move(next));
    return Result<>();
  });
}

Ptr<api::ShieldPod> FindNamesake(const Store& store, const api::ShieldPod& shield_pod) {
  return store.Find<api::ShieldPod>(fmt::format("{}/{}", kBerthNamespace, shield_pod.meta.name));
}

}  // namespace berth::scheduler::simulation
