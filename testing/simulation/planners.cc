#include "testing/simulation/planners.h"

#include <array>

#include "testing/simulation/specimens.h"
#include "testing/simulation/writes.h"

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;
using Reservation = api::Reservation;

constexpr const char* kTeam = "team";
constexpr size_t kMostPlannedPods = 24;

api::Resources AnyShare(Dice& dice) {
  const int64_t cores = dice.OneOf({1, 2, 2, 4, 4, 8});
  return {{api::kCpu, cores * 1000},
          {api::kMemory, (dice.Percent(80) ? cores : dice.Between(1, 8)) << 30}};
}

// In whole minutes, so that many windows meet.
Duration AnyLength(Dice& dice) { return dice.Between(2, 6) * 1min; }

}  // namespace

Planners::Planners(World& world) : world_(world), store_(world.store), dice_(world.dice) {
  for (int i = 0; i < 6; ++i) AddNode();
  store_.Create(api::PriorityClass{.meta = {.name = kHighClass}, .value = 10});
}

void Planners::DoSomething() {
  static constexpr std::array<std::pair<int64_t, void (Planners::*)()>, 11> kPercentAndDeed = {{
      {22, &Planners::Book},
      {3, &Planners::Reserve},
      {7, &Planners::Edit},
      {2, &Planners::Cancel},
      {20, &Planners::AddOwner},
      {10, &Planners::AddShortPod},
      {12, &Planners::AddBorrower},
      {7, &Planners::AddLastingPod},
      {10, &Planners::EndPod},
      {5, &Planners::AddNode},
      {2, &Planners::LoseNode},
  }};
  if (store_.table<api::Pod>().size() > kMostPlannedPods) return EndPod();
  int64_t roll = dice_.Below(100);
  for (const auto& [percent, deed] : kPercentAndDeed) {
    roll -= percent;
    if (roll < 0) return (this->*deed)();
  }
}

Reservation Planners::AnyWindow() {
  const std::string name = fmt::format("window-{}", ++names_);
  Reservation::Spec spec{
      .size = AnyShare(dice_),
      .count = dice_.OneOf({1, 1, 2, 3}),
      .owners = {api::LabelSelector::Exactly({{kTeam, name}})},
      .reuse = dice_.OneOf({Reservation::Reuse::kOnce, Reservation::Reuse::kPool}),
      .ttl = AnyLength(dice_)};
  if (dice_.Percent(90))
    spec.start_at =
        std::chrono::ceil<std::chrono::minutes>(world_.timeline.now()) + dice_.Below(8) * 1min;
  if (dice_.Percent(93)) spec.at_end = Reservation::AtEnd::kEvict;
  if (dice_.Percent(40)) spec.lend = Reservation::Lend();
  if (dice_.Percent(10)) (dice_.Percent(50) ? spec.spread_by : spec.pack_by) = "zone";
  if (dice_.Percent(15)) {
    spec.priority_class = kHighClass;
    spec.may_preempt = true;
  }
  return {.meta = {.ns = kShop, .name = name}, .spec = std::move(spec)};
}

void Planners::Book() {
  Reservation window = AnyWindow();
  window.spec.firm = true;
  if (dice_.Percent(20)) {
    window.spec.group = {window.meta.name, 2};
    Reservation mate = AnyWindow();
    mate.spec.firm = true;
    mate.spec.group = window.spec.group;
    mate.spec.start_at = window.spec.start_at;
    store_.Create(std::move(mate));
  }
  store_.Create(std::move(window));
}

void Planners::Reserve() {
  Reservation window = AnyWindow();
  if (dice_.Percent(50)) window.spec.at_end = Reservation::AtEnd::kKeep;
  if (dice_.Percent(50)) window.spec.lead_time = 3min;
  store_.Create(std::move(window));
}

void Planners::Edit() {
  const Ptr<Reservation> picked = world_.Pick<Reservation>();
  if (!picked) return;
  Reservation edited = *picked;
  ++edited.meta.generation;
  if (edited.status.earliest_start && !edited.status.booking) {
    edited.spec.start_at = edited.status.earliest_start;
  } else if (dice_.Percent(60)) {
    edited.spec.ttl = AnyLength(dice_);
  } else if (dice_.Percent(50)) {
    edited.spec.count = dice_.Between(1, 3);
  } else {
    edited.spec.size = AnyShare(dice_);
  }
  store_.Put(std::move(edited));
}

void Planners::Cancel() {
  if (const auto picked = world_.Pick<Reservation>()) store_.Erase<Reservation>(picked->meta);
}

api::Pod Planners::AnyWork(std::string_view stem) {
  api::Pod pod = PlainPod(dice_, fmt::format("{}-{}", stem, ++names_));
  pod.spec.Edit().grace = dice_.OneOf<Duration>({1s, 10s, kLongestGrace});
  return pod;
}

void Planners::AddOwner() {
  const Ptr<Reservation> picked = world_.Pick<Reservation>();
  if (!picked || api::IsFinal(picked->status.phase)) return Cancel();
  api::Pod pod = AnyWork("owner");
  pod.meta.labels[kTeam] = picked->meta.name;
  if (dice_.Percent(60)) pod.spec.Edit().requests = picked->spec.size;
  if (dice_.Percent(80)) pod.meta.annotations.emplace(api::kClaimPolicyKey, "Require");
  store_.Create(std::move(pod));
}

void Planners::AddShortPod() {
  api::Pod pod = AnyWork("short");
  pod.spec.Edit().time_limit = dice_.Between(1, 20) * 10s;
  store_.Create(std::move(pod));
}

void Planners::AddBorrower() {
  api::Pod pod = AnyWork("borrower");
  pod.meta.annotations.emplace(api::kBorrowKey, "true");
  store_.Create(std::move(pod));
}

void Planners::AddLastingPod() {
  api::Pod pod = AnyWork("lasting");
  if (dice_.Percent(60)) pod.spec.Edit().scheduler_name = api::kStockScheduler;
  store_.Create(std::move(pod));
}

void Planners::EndPod() {
  const PodPtr pod = world_.Pick<api::Pod>();
  if (!pod) return;
  dice_.Percent(50) ? (void)DeletePod(world_, pod->meta, false) : store_.Erase<api::Pod>(pod->meta);
}

// A node that has gone never comes back, so no pod of its finds itself on a new one.
void Planners::AddNode() {
  if (store_.table<api::Node>().size() >= 4) return;
  api::Node node = AnyNode(dice_, fmt::format("node-{}", ++names_));
  node.allocatable = {{api::kCpu, 8000}, {api::kMemory, int64_t{8} << 30}, {api::kPods, 110}};
  node.taints.clear();
  store_.Create(std::move(node));
}

void Planners::LoseNode() {
  const Ptr<api::Node> picked = world_.Pick<api::Node>();
  if (!picked) return;
  if (picked->unschedulable || dice_.Percent(60)) return store_.Erase<api::Node>(picked->meta);
  api::Node cordoned = *picked;
  cordoned.unschedulable = true;
  store_.Put(std::move(cordoned));
}

}  // namespace berth::scheduler::simulation
