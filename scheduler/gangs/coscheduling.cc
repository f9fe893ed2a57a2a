#include "api/gang.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/registry.h"
#include "scheduler/plugins/victims.h"

namespace berth::scheduler {
namespace {

struct Gang {
  std::string name;
  int64_t min_available;
};
Result<std::optional<Gang>> GangOf(const api::StringMap& labels) {
  const std::string name(api::Get(labels, api::kGangNameKey));
  if (name.empty()) return std::nullopt;
  return api::GangSizeOf(labels).map([&](int64_t size) { return std::optional(Gang{name, size}); });
}

// Finished pods are out of sight, but their Job has counted them.
int64_t SucceededBefore(const api::ObjectMeta& pod, const Catalog& catalog) {
  const auto job = pod.controller ? catalog.Find<api::Job>(pod.ns, pod.controller->name) : nullptr;
  return job && job->meta.uid == pod.controller->uid ? job->succeeded : 0;
}

// How many more of the gang's pods must be placed. Those that are assumed or done count.
int64_t Lacking(const Gang& gang, const api::ObjectMeta& pod, const Cluster& cluster) {
  const PodQuery members{std::set{pod.ns},
                         api::LabelSelector::Exactly({{std::string(api::kGangNameKey), gang.name}}),
                         true};
  return gang.min_available - cluster.ledger.pods().Matching(members).total -
         SucceededBefore(pod, cluster.catalog);
}

// Placer tries a gang whole. What is left for Permit is to hold the others while some of its pods
// wait for their victims to go.
class Coscheduling : public Plugin {
 public:
  struct Args {
    int64_t wait_seconds = 60;

    void Describe(ArgsVisitor& args) {
      args.Integer({"permitWaitingTimeSeconds",
                    "How long a gang's pods keep their nodes while they wait for the rest."},
                   wait_seconds, {0, 900});
    }
  };

  explicit Coscheduling(Args args) : wait_(std::chrono::seconds(args.wait_seconds)) {}

  Status PreFilter(Cycle& cycle) const override {
    const auto gang = GangOf(cycle.pod().meta.labels);
    if (!gang)
      return Status::Reject(fmt::format("label {}: {}", api::kGangSizeKey, gang.error().message));
    if (!*gang) return Status::Pass();

    const auto is_member = [&pod = cycle.pod().meta](const api::Pod& other) {
      return api::AreInOneGang(other.meta, pod);
    };
    cycle.state.Get<VictimRules>().spared.emplace_back(is_member);
    const auto& [name, size] = **gang;
    if (const int64_t lacking = Lacking(**gang, cycle.pod().meta, cycle.cluster()); lacking > 0) {
      cycle.state.Get<PodGroup>() = {
          .has_member = is_member,
          .lacking = lacking,
          .while_too_few_exist = fmt::format("waiting for its gang {} to have {} pods", name, size),
          .while_too_few_fit =
              fmt::format("its gang {} needs {} pods placed together", name, size)};
    }
    return Status::Pass();
  }

  Status Permit(const Cluster& cluster, const Assignment& assignment) const override {
    const api::ObjectMeta& pod = assignment.pod->meta;
    const std::optional<Gang> gang = GangOf(pod.labels).value_or(std::nullopt);
    if (!gang || Lacking(*gang, pod, cluster) <= 0) return Status::Pass();
    return Status::Wait(wait_, fmt::format("its gang {} did not get {} pods placed in time",
                                           gang->name, gang->min_available));
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    if (change.lookup == api::Job::kKind.name)
      return SucceededBefore(cycle.pod().meta, cycle.catalog()) > 0;
    return change.kind == Change::Kind::kPodPlaced && !change.pod->node_name().empty() &&
           api::AreInOneGang(change.pod->meta, cycle.pod().meta);
  }

 private:
  Duration wait_;
};

}  // namespace

Registry GangPlugins() {
  return {{.name = "Coscheduling",
           .doc = "Binds the pods of a gang together or not at all.",
           .points = {Point::kPreFilter, Point::kPermit},
           .indivisible = true,
           .make = Make<Coscheduling>}};
}

}  // namespace berth::scheduler
