#include "scheduler/reservations/supposed_pods.h"

#include <ranges>

#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {

SupposedPods::SupposedPods(Cluster& cluster, const Profile& profile, const Hold& hold)
    : cluster_(cluster),
      profile_(profile),
      hold_(hold),
      next_ordinal_(hold.likeness()->first_ordinal.value_or(0)),
      what_if_(cluster.ledger) {
  if (!hold.likeness()->first_ordinal) return;
  for (const Roster::Entry& it : cluster.roster.In(hold.meta().ns)) {
    const api::ObjectMeta& pod = it.pod->meta;
    if (pod.name.starts_with(hold.spec().like->workload.name) &&
        cluster.ledger.FindPod(pod.uid) != nullptr) {
      placed_.insert(pod.name);
    }
  }
}

SupposedPods::~SupposedPods() {
  for (const auto& undo : undo_ | std::views::reverse) undo();
}

api::Pod SupposedPods::Next() {
  api::Pod pod = hold_.likeness()->pod;
  pod.meta.name = NextName();
  pod.meta.uid = fmt::format("supposed-{}-{}", hold_.meta().uid, pod.meta.name);
  for (const api::ClaimTemplate& it : hold_.likeness()->claims) {
    const std::string name = it.NameFor(pod.meta.name);
    if (!cluster_.catalog.Find<api::PersistentVolumeClaim>(pod.meta.ns, name)) MakeClaim(it, name);
    pod.spec.Edit().volumes.claims.push_back({name});
  }
  return pod;
}

std::string SupposedPods::NextName() {
  const std::string& stem =
      hold_.likeness()->first_ordinal ? hold_.spec().like->workload.name : hold_.meta().uid;
  std::string name;
  while (name.empty() || placed_.contains(name)) name = fmt::format("{}-{}", stem, next_ordinal_++);
  return name;
}

template <typename T>
void SupposedPods::Suppose(T object) {
  Catalog& catalog = cluster_.catalog;
  const auto before = catalog.Find<T>(object.meta.Key());
  const auto supposed = std::make_shared<const T>(std::move(object));
  catalog.Set(supposed);
  undo_.emplace_back([&catalog, before, supposed] {
    before ? (void)catalog.Set(before) : catalog.Remove(*supposed);
  });
}

// A claim that waits for no pod is bound before its pod is scheduled.
void SupposedPods::MakeClaim(const api::ClaimTemplate& wanted, const std::string& name) {
  const Catalog& catalog = cluster_.catalog;
  api::PersistentVolumeClaim claim = wanted.claim;
  claim.meta = {.ns = hold_.meta().ns, .name = name};
  claim.meta.uid = "supposed-" + claim.meta.Key();
  if (wanted.wants_default_class) {
    claim.terms.storage_class = api::DefaultStorageClassAmong(catalog.All<api::StorageClass>());
  }
  const auto its_class = catalog.Find<api::StorageClass>(claim.terms.storage_class);
  if (its_class && its_class->waits_for_consumer) return Suppose(std::move(claim));

  const api::PersistentVolume* volume =
      api::SmallestVolumeAmong(catalog.All<api::PersistentVolume>(), claim);
  if (volume == nullptr && (!its_class || its_class->provisioner.empty()))
    return Suppose(std::move(claim));
  api::BoundClaim bound = api::BindClaim(std::move(claim), volume);
  if (volume == nullptr) {
    bound.volume.source = {its_class->driver, bound.volume.meta.name};
    if (!its_class->allowed_topologies.empty())
      bound.volume.node_affinity = its_class->allowed_topologies;
  }
  Suppose(std::move(bound.volume));
  Suppose(std::move(bound.claim));
}

void SupposedPods::Seat(api::Pod pod, const SlotKey& slot, const api::Resources& size) {
  pod.spec = PodOfSize(size, *pod.spec);
  pod.spec.Edit().priority = kStandInPriority;
  Assignment assignment{.pod = std::make_shared<const api::Pod>(std::move(pod)), .node = slot.node};
  what_if_.Add({.pod = assignment.pod,
                .node = *cluster_.nodes().Find(slot.node),
                .slot = std::make_shared<const SlotKey>(slot)});
  for (const Profile::Entry& plugin : profile_.At(Point::kReserve)) {
    plugin->Reserve(cluster_, assignment);
    undo_.emplace_back([this, plugin, assignment] { plugin->Unreserve(cluster_, assignment); });
  }
}

}  // namespace berth::scheduler
