#include "api/codec/gang.h"
#include "scheduler/framework/registry.h"
#include "scheduler/framework/watch.h"
#include "scheduler/gangs/gangs.h"
#include "scheduler/plugins/victims.h"

namespace berth::scheduler {
namespace {

// What the pod could have of the node: free room, its own idle slots, and that of pods it may
// evict.
int64_t WithinReachOn(const Cycle& cycle, NodeIndex node, ResourceId id) {
  const Ledger& ledger = cycle.ledger();
  const api::Pod& pod = cycle.pod();
  int64_t room = ledger.Free(id, node);
  for (const SlotKey* slot : ledger.SlotsOn(node)) {
    const Room& held = *ledger.FindRoom(*slot);
    const auto& is_usable_by = cycle.slots().is_usable_by;
    if (!held.held.empty() && held.goal.empty() && is_usable_by && is_usable_by(*slot, pod))
      room += held.Idle()[id];
  }
  if (!pod.spec->may_preempt || !ledger.pods().HasPriorityBelow(pod.spec->priority)) return room;
  for (const Resident* other : ledger.PodsOn(node)) {
    if (other->pod->spec->priority < pod.spec->priority && !other->slot) room += other->amounts[id];
  }
  return room;
}

// What the cluster as a whole lacks of `wanted`.
api::Resources ShortfallOf(const Cycle& cycle, const api::Resources& wanted) {
  api::Resources lacking;
  for (auto [name, amount] : wanted) {
    const std::optional<ResourceId> id = cycle.ledger().resources().Find(name);
    for (NodeIndex node = 0; id && amount > 0 && node < cycle.nodes().rows(); ++node) {
      const api::Node* it = cycle.nodes().At(node);
      if (it != nullptr && !it->unschedulable)
        amount -= std::max<int64_t>(WithinReachOn(cycle, node, *id), 0);
    }
    if (amount > 0) lacking.Set(name, amount);
  }
  return lacking;
}

// Placer tries a gang whole. What is left for Permit is to hold the others while some of its pods
// wait for their victims to go.
class Coscheduling : public Plugin {
 public:
  using Args = CoschedulingArgs;

  explicit Coscheduling(Args args) : args_(args) {}

  const Args& args() const { return args_; }

  QueueEntry PreEnqueue(const api::Pod& pod) const override {
    return {.group = api::GangKeyOf(pod.meta)};
  }

  // As PrioritySort: whichever of a gang's pods comes first fetches the others.
  Rank QueueSort(const api::Pod& pod, Time queued) const override {
    return {-pod.spec->priority, queued};
  }

  Status PreFilter(Cycle& cycle) const override {
    const api::ObjectMeta& pod = cycle.pod().meta;
    const bool is_for_a_slot = pod.uid.empty();
    if (is_for_a_slot || !api::GangName::Of(pod)) return Status::Pass();
    Result<Gang> gang = Gang::Of(pod, cycle.cluster());
    if (!gang && api::GangName::Of(pod)->api == api::GangName::Api::kLabels)
      return Status::Reject(gang.error().message);  // Its mates may have a better label.
    if (!gang) {
      cycle.state.Get<PodGroup>().obstacle = gang.error().message;
      return Status::Pass();
    }

    cycle.state.Get<VictimRules>().spared.emplace_back(
        [&pod](const api::Pod& other) { return api::AreInOneGang(other.meta, pod); });
    if (gang->HasStarted()) return Status::Pass();
    auto& group = cycle.state.Get<PodGroup>() = {std::move(gang->unmet)};
    if (gang->placed > 0) return Status::Pass();
    if (const api::Resources lacking = ShortfallOf(cycle, gang->terms.min_resources);
        !lacking.empty()) {
      group.obstacle =
          fmt::format("its gang {} needs its minResources to be free, and the cluster lacks {}",
                      gang->name, lacking.ToString());
      group.awaits_room = true;
    }
    return Status::Pass();
  }

  Status Permit(const Cluster& cluster, const Assignment& assignment) const override {
    if (!api::GangName::Of(assignment.pod->meta)) return Status::Pass();
    const Result<Gang> gang = Gang::Of(assignment.pod->meta, cluster);
    if (!gang) return Status::Reject(gang.error().message);
    if (gang->HasStarted()) return Status::Pass();
    return Status::Wait(gang->terms.timeout.value_or(std::chrono::seconds(args_.wait_seconds)),
                        fmt::format("{} did not get {} pods placed in time", gang->unmet[0].of,
                                    gang->unmet[0].needs));
  }

  // The component knows whose PodGroup or Job has changed, and wakes that gang.
  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    return change.kind == Change::Kind::kPodPlaced && !change.pod->node_name.empty() &&
           api::AreInOneGang(change.pod->meta, cycle.pod().meta);
  }

 private:
  Args args_;
};

}  // namespace

void CoschedulingArgs::Describe(ArgsVisitor& args) {
  constexpr int64_t kWeek = int64_t{7} * 24 * 3600;
  args.Integer({"permitWaitingTimeSeconds",
                "How long a gang's pods keep their nodes while they wait for the rest."},
               wait_seconds, {0, 900});
  args.Integer({"holdAfterSeconds",
                "How long a gang waits before Berth gathers room for it. 0 means never."},
               hold_after_seconds, {0, kWeek});
  args.Integer({"holdForSeconds", "How long it gathers before it lets the next gang try."},
               hold_for_seconds, {1, kWeek});
  int64_t unused = 0;
  args.Integer({"podGroupBackoffSeconds", "Has no effect."}, unused, {0, kWeek});
  args.Integer({"podGroupRejectPercentage", "Has no effect."}, unused, {0, 100});
}

const CoschedulingArgs* CoschedulingArgsOf(const Profile& profile) {
  for (const Profile::Entry& it : profile.At(Point::kPermit)) {
    if (const auto* plugin = dynamic_cast<const Coscheduling*>(it.plugin.get()))
      return &plugin->args();
  }
  return nullptr;
}

Registry GangPlugins() {
  return {
      {.name = "Coscheduling",
       .doc = "Binds the pods of a gang together or not at all, and gathers room for a gang that "
              "waits. "
              "As in scheduler-plugins, a profile may also list it at queueSort, where it sorts as "
              "PrioritySort does, and at postFilter, reserve and postBind.",
       .points = {Point::kPreEnqueue, Point::kPreFilter, Point::kPermit},
       .points_on_request = {Point::kQueueSort, Point::kPostFilter, Point::kReserve,
                             Point::kPostBind},
       .indivisible = true,
       .make = Make<Coscheduling>,
       .watches = WatchesOf<api::PodGroup, api::VolcanoPodGroup>(),
       .component = MakeComponent<Gangs>}};
}

}  // namespace berth::scheduler
