#include "testing/simulation/users.h"

#include <array>
#include <iterator>
#include <utility>

#include "api/gang.h"
#include "api/hold_on_delete.h"
#include "testing/simulation/specimens.h"
#include "testing/simulation/writes.h"

namespace berth::scheduler::simulation {
namespace {

// Beyond this, pods go instead of coming, so that room keeps changing hands.
constexpr size_t kMostPods = 16;

api::PriorityClass HighClass() { return {.meta = {.name = kHighClass}, .value = 10}; }

Ptr<api::ReplicaSet> TheReplicaSet(const Store& store) {
  return store.All<api::ReplicaSet>().front();
}

}  // namespace

Users::Users(World& world) : world_(world), store_(world.store), dice_(world.dice) {
  for (int i = 0; i < 4; ++i) store_.Create(AnyNode(dice_, AnyNodeName(dice_)));
  store_.Create(HighClass());
  store_.Create(api::ReplicaSet{.meta = {.ns = kShop, .name = kReplicaSetName},
                                .selector = api::LabelSelector::Exactly({{kApp, kReplicaSetName}}),
                                .replicas = 3});
}

void Users::DoSomething() {
  struct Deed {
    int64_t percent;
    void (Users::*act)();
  };
  static constexpr std::array kDeeds = {
      Deed{23, &Users::AddPod},           Deed{5, &Users::AddGang},
      Deed{3, &Users::AddGroup},          Deed{4, &Users::AddPodThatAsksForAHold},
      Deed{4, &Users::AddReplica},        Deed{6, &Users::AddForeignPod},
      Deed{3, &Users::EditPod},           Deed{15, &Users::TerminatePod},
      Deed{8, &Users::FinishPod},         Deed{14, &Users::SetReservation},
      Deed{3, &Users::DeleteReservation}, Deed{6, &Users::SetNode},
      Deed{1, &Users::DeleteNode},        Deed{1, &Users::EvictShieldPod},
      Deed{1, &Users::ScaleReplicaSet},   Deed{1, &Users::ChangeTerms},
      Deed{2, &Users::ChangeQuota},
  };
  if (store_.table<api::Pod>().size() > kMostPods) return TerminatePod();
  int64_t roll = dice_.Below(100);
  for (const Deed& deed : kDeeds) {
    roll -= deed.percent;
    if (roll < 0) return (this->*deed.act)();
  }
}

void Users::AddPod() {
  api::Pod pod = AnyPod(dice_, NewName("pod"));
  // As when a pod is made from another's manifest.
  if (const PodPtr model = world_.Pick<api::Pod>(); model && dice_.Percent(10)) {
    pod.meta.annotations = model->meta.annotations;
  }
  store_.Create(std::move(pod));
}

// Its pods are alike: a gang of unequal pods may wait although some order of them would fit.
void Users::AddGang() {
  api::Pod member = PlainPod(dice_, "");
  if (dice_.Percent(40)) member.spec.Edit().requests += member.spec->requests;
  member.spec.Edit().padded_cpu = member.spec->requests[api::kCpu];
  member.spec.Edit().padded_memory = member.spec->requests[api::kMemory];
  const int64_t size = dice_.Between(2, 3);
  const std::string gang = NewName("gang");
  member.meta.labels.emplace(api::kGangNameKey, gang);
  member.meta.labels.emplace(api::kGangSizeKey, std::to_string(size));
  for (int64_t left = size + dice_.Below(2); left > 0; --left) {
    member.meta.name = fmt::format("{}-{}", gang, left);
    world_.timeline.After(dice_.Lag(std::chrono::seconds(2)),
                          [this, member] { store_.Create(member); });
  }
}

// It takes the place of the group of its name.
void Users::AddGroup() {
  const std::string stem = dice_.OneOf({"red", "blue"});
  const api::Reservation::Group group{NewName(stem), 2};
  const bool gathers = dice_.Percent(70);
  for (const char* member : {"-1", "-2"}) {
    api::Reservation it = AnyReservation(dice_, stem + member, world_.timeline.now());
    it.spec.group = group;
    it.spec.adopt = false;
    it.spec.count = dice_.Between(1, 2);
    if (gathers) it.spec.lead_time = std::chrono::seconds(30);
    if (const auto old = store_.Find<api::Reservation>(it.meta.Key()))
      store_.Erase<api::Reservation>(old->meta);
    world_.timeline.After(dice_.Lag(std::chrono::seconds(2)), [this, it] { store_.Create(it); });
  }
}

// The few names come back, as a StatefulSet's do.
void Users::AddPodThatAsksForAHold() {
  api::Pod pod = PlainPod(dice_, fmt::format("db-{}", dice_.Below(2)));
  pod.meta.annotations.emplace(api::kHoldKey, dice_.OneOf({"20s", "3m"}));
  if (!store_.Create(pod))
    (void)DeletePod(world_, store_.Find<api::Pod>(pod.meta.Key())->meta, false);
}

void Users::AddReplica() {
  const api::ObjectMeta& set = TheReplicaSet(store_)->meta;
  api::Pod pod = PlainPod(dice_, NewName(set.name));
  pod.meta.labels[kApp] = set.name;
  pod.meta.controller = {"ReplicaSet", set.name, set.uid};
  pod.meta.annotations.emplace(api::kHoldKey, "1m");
  store_.Create(std::move(pod));
}

void Users::AddForeignPod() {
  api::Pod pod = PlainPod(dice_, NewName("foreign"));
  pod.spec.Edit().scheduler_name = kOtherScheduler;
  if (dice_.Percent(20)) pod.node_name = AnyNodeName(dice_);
  store_.Create(std::move(pod));
}

void Users::EditPod() {
  const PodPtr picked = world_.Pick<api::Pod>();
  if (!picked || picked->meta.labels.contains(api::kGangNameKey)) return;
  api::Pod pod = *picked;
  if (pod.spec->gates.empty()) pod.meta.labels[kApp] = AnyApp(dice_);
  pod.spec.Edit().gates.clear();
  store_.Put(std::move(pod));
}

void Users::TerminatePod() {
  const PodPtr pod = world_.Pick<api::Pod>();
  if (!pod) return;
  (void)DeletePod(world_, pod->meta, false);
  if (pod->meta.controller && dice_.Percent(70)) {
    world_.timeline.After(dice_.Lag(std::chrono::seconds(10)), [this] { AddReplica(); });
  }
}

// To the scheduler's watch, that is a deletion without warning.
void Users::FinishPod() {
  if (const PodPtr pod = world_.Pick<api::Pod>()) store_.Erase<api::Pod>(pod->meta);
}

void Users::SetReservation() {
  const std::string name = fmt::format("rsv-{}", dice_.Below(3));
  const auto old = store_.Find<api::Reservation>(fmt::format("{}/{}", kShop, name));
  if (old && (!api::IsFinal(old->status.phase) || dice_.Percent(30))) {
    api::Reservation edited = *old;
    EditReservation(dice_, edited);
    store_.Put(std::move(edited));
    return;
  }
  if (old) store_.Erase<api::Reservation>(old->meta);
  store_.Create(AnyReservation(dice_, name, world_.timeline.now()));
}

void Users::DeleteReservation() {
  const auto reservation = world_.Pick<api::Reservation>();
  if (reservation && !reservation->spec.replaces) store_.Erase<api::Reservation>(reservation->meta);
}

void Users::SetNode() {
  const std::string name = AnyNodeName(dice_);
  if (store_.Create(AnyNode(dice_, name))) return;
  api::Node node = *store_.Find<api::Node>(name);
  ChangeNode(dice_, node);
  store_.Put(std::move(node));
}

void Users::DeleteNode() {
  if (const auto node = world_.Pick<api::Node>()) store_.Erase<api::Node>(node->meta);
}

void Users::EvictShieldPod() {
  if (const auto shield_pod = world_.Pick<api::ShieldPod>())
    (void)EraseShieldPod(world_, {shield_pod->meta});
}

void Users::ScaleReplicaSet() {
  api::ReplicaSet set = *TheReplicaSet(store_);
  set.replicas = dice_.Between(0, 5);
  ++set.meta.generation;
  store_.Put(std::move(set));
}

void Users::ChangeTerms() {
  if (const auto policy = world_.Pick<api::ReservationPolicy>()) {
    store_.Erase<api::ReservationPolicy>(policy->meta);
  } else if (!store_.Create(HighClass())) {
    dice_.Percent(70) ? (void)store_.Create(AnyPolicy(dice_))
                      : store_.Erase<api::PriorityClass>(world_.Pick<api::PriorityClass>()->meta);
  }
}

void Users::ChangeQuota() {
  const api::ResourceQuota quota = AnyQuota(dice_);
  if (store_.Create(quota)) return;
  api::ResourceQuota old = *store_.Find<api::ResourceQuota>(quota.meta.Key());
  old.entries = quota.entries;
  dice_.Percent(60) ? store_.Erase<api::ResourceQuota>(old.meta) : (void)store_.Put(old);
}

}  // namespace berth::scheduler::simulation
