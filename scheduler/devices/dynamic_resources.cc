#include <algorithm>

#include "api/codec/device_class.h"
#include "api/codec/resource_claim.h"
#include "api/codec/resource_slice.h"
#include "api/device_resource.h"
#include "scheduler/devices/devices.h"
#include "scheduler/devices/pod_claims.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/watch.h"
#include "scheduler/reservations/calendar/calendar.h"

namespace berth::scheduler::devices {
namespace {

bool AsksForExtendedResources(const Cycle& cycle) {
  return std::ranges::any_of(cycle.amounts(),
                             [](Amounts::Entry it) { return resource::IsExtended(it.id); });
}

struct ClassRequest {
  ResourceId id;
  std::string device_class;
};

std::vector<ClassRequest> RequestsOfDeviceClasses(const Cycle& cycle) {
  const auto classes = api::CollectDeviceClasses(cycle.catalog().All<api::DeviceClass>());
  std::vector<ClassRequest> requests;
  for (const auto [id, amount] : cycle.amounts()) {
    if (!resource::IsExtended(id)) continue;
    if (auto name = api::DeviceClassFor(cycle.ledger().resources().Name(id), classes))
      requests.push_back({id, std::move(*name)});
  }
  return requests;
}

// A node that lists the resource has it from a device plugin, as kube-scheduler also assumes.
void FilterByExtendedResources(const Cycle& cycle, FeasibleNodes& feasible_nodes) {
  for (const ClassRequest& it : cycle.Once([&] { return RequestsOfDeviceClasses(cycle); })) {
    const Ledger::Column allocatable = cycle.ledger().Allocatable(it.id);
    feasible_nodes.Reject(
        fmt::format("node(s) had no {}, and Berth cannot allocate it from DeviceClass {}",
                    cycle.ledger().resources().Name(it.id), it.device_class),
        Cure::kNone, [=](NodeIndex node) { return allocatable[node] == 0; });
  }
}

// Of a slot. Without this, a mistyped name would read as a lack of devices.
std::optional<std::string_view> FindMissingClass(const Cycle& cycle) {
  for (const auto& [name, amount] : cycle.pod().spec->requests) {
    if (!api::IsADeviceResource(name)) continue;
    const std::string_view device_class = api::DeviceClassOf(name);
    if (!cycle.catalog().Find<api::DeviceClass>(std::string(device_class))) return device_class;
  }
  return std::nullopt;
}

void RejectMisfits(const Cycle& cycle, const ClaimBook::Class& own, const Matcher& matcher,
                   FeasibleNodes& feasible_nodes) {
  const Inventory& inventory = ClaimBookOf(cycle.cluster()).inventory();
  std::vector<NodeIndex> misfits;
  std::string error;
  for (const NodeIndex node : feasible_nodes.Survivors()) {
    const auto& devices = inventory.LocalTo(cycle.nodes().Name(node)).devices;
    const auto misfit = std::ranges::find_if(
        devices, [&](DeviceNumber it) { return own.matcher.Accepts(it) && !matcher.Accepts(it); });
    if (misfit == devices.end()) continue;
    misfits.push_back(node);
    if (error.empty() && matcher.Judge(*misfit) == Verdict::kError)
      error = fmt::format(" ({})", matcher.ErrorOn(*misfit));
  }
  feasible_nodes.RejectThese(
      fmt::format("node(s) had devices of class {} that didn't match the selectors{}", own.name,
                  error),
      Cure::kNone, misfits);
}

// A slot holds a number of a class's devices, so any of them on its node must do. And two classes
// that share devices there would each count them as their own.
void FilterForASlot(const Cycle& cycle, FeasibleNodes& feasible_nodes) {
  const ClaimBook& book = ClaimBookOf(cycle.cluster());
  const auto local = [&](NodeIndex node) -> const auto& {
    return book.inventory().LocalTo(cycle.nodes().Name(node)).devices;
  };
  for (const ClaimBook::Class& own : book.classes()) {
    if (const auto* selectors = api::Find(cycle.placement().device_selectors, own.name)) {
      const Result<Matcher> matcher = book.inventory().MatcherFor(own.name, *selectors);
      if (!matcher) return feasible_nodes.RejectAll(matcher.error().message, Cure::kNone);
      RejectMisfits(cycle, own, *matcher, feasible_nodes);
    }
    if (cycle.amounts()[own.column] == 0) continue;
    for (const ClaimBook::Class& other : book.classes()) {
      if (&other == &own) continue;
      feasible_nodes.RejectOneByOne(
          fmt::format("node(s) had those devices held as class {}", other.name), Cure::kNone,
          [&](NodeIndex node) {
            return cycle.ledger().Idle(other.column)[node] + cycle.amounts()[other.column] > 0 &&
                   std::ranges::any_of(local(node), [&](DeviceNumber it) {
                     return own.matcher.Accepts(it) && other.matcher.Accepts(it);
                   });
          });
    }
  }
}

const Result<PodClaims>& ClaimsOf(const Cycle& cycle) {
  return cycle.Once([&] { return PodClaims::Of(cycle.pod(), cycle.cluster()); });
}

// Evicting a pod is no cure, as kube-scheduler also has it: its devices are free only once its
// claim is cleared, if ever. Held ones may be borrowed or backfilled, which goes by that cure.
void FilterByClaims(const Cycle& cycle, const PodClaims& claims, FeasibleNodes& feasible_nodes) {
  std::map<std::string, std::vector<NodeIndex>> rejected;
  std::vector<NodeIndex> short_of_devices;
  std::vector<NodeIndex> held;
  const bool has_borrowers = cycle.wants_slot() && CalendarOf(cycle.cluster()).HasBorrowers();
  for (const NodeIndex node : feasible_nodes.Survivors()) {
    if (claims.OutOfReachFrom(cycle.nodes().At(node)->meta)) {
      rejected["resourceclaim not available on the node"].push_back(node);
      continue;
    }
    const Result<Fit> fit = claims.Fits(node, has_borrowers);
    if (!fit) return feasible_nodes.RejectAll(fit.error().message, Cure::kNone);
    if (fit->kind == Fit::Kind::kNoDevices) {
      short_of_devices.push_back(node);
    } else if (!fit->fits()) {
      rejected[fit->Reason()].push_back(node);
    } else if (cycle.ledger().HasRooms() && claims.WouldTakeWhatIsHeld(node, has_borrowers)) {
      held.push_back(node);
    }
  }
  feasible_nodes.RejectThese(Fit{Fit::Kind::kNoDevices}.Reason(), Cure::kNone, short_of_devices);
  feasible_nodes.RejectThese("node(s) had devices reserved for other pods", Cure::kEviction, held);
  for (const auto& [reason, nodes] : rejected)
    feasible_nodes.RejectThese(reason, Cure::kNone, nodes);
}

// The plugins' interface gives no other way to note a write that is to come.
Grants& GrantsToChange(const Cluster& cluster) { return const_cast<Grants&>(GrantsOf(cluster)); }

class DynamicResources : public Plugin {
 public:
  struct Args {
    Duration filter_timeout = std::chrono::seconds(10);
    Duration binding_timeout = std::chrono::minutes(10);

    void Describe(ArgsVisitor& args) {
      args.Duration({"filterTimeout", "Has no effect: the search on a node is limited in steps."},
                    filter_timeout);
      args.Duration(
          {"bindingTimeout", "How long a pod waits on its node for its claims to be allocated."},
          binding_timeout);
    }
  };

  explicit DynamicResources(Args args) : patience_(args.binding_timeout) {}

  Status PreFilter(Cycle& cycle) const override {
    if (const auto missing = cycle.pod().meta.uid.empty() ? FindMissingClass(cycle) : std::nullopt)
      return Status::Reject(fmt::format("there is no DeviceClass {}", *missing));
    if (cycle.pod().spec->resource_claims.empty())
      return Status::SkipUnless(AsksForExtendedResources(cycle) ||
                                !cycle.placement().device_selectors.empty());
    const Result<PodClaims>& claims = ClaimsOf(cycle);
    // A claim comes moments after its pod, which is then tried again, so there is nothing to tell
    // yet.
    if (!claims && cycle.attempt().number == 1 && !HasAllItsClaims(cycle))
      return Status::Wait({}, claims.error().message);
    if (!claims) return Status::Reject(claims.error().message);
    for (const ClaimPtr& it : claims->all()) {
      if (GrantsOf(cycle.cluster()).IsUnsettled(it->meta))
        return Status::Wait({}, "its ResourceClaim is being given back");
    }
    return Status::Pass();
  }

  void Filter(const Cycle& cycle, FeasibleNodes& feasible_nodes) const override {
    FilterByExtendedResources(cycle, feasible_nodes);
    if (cycle.pod().meta.uid.empty()) FilterForASlot(cycle, feasible_nodes);
    if (cycle.pod().spec->resource_claims.empty()) return;
    feasible_nodes.DropRejected();
    const Result<PodClaims>& claims = ClaimsOf(cycle);
    claims ? FilterByClaims(cycle, *claims, feasible_nodes)
           : feasible_nodes.RejectAll(claims.error().message, Cure::kNone);
  }

  // An allocation that no other pod uses is cleared if it may be what keeps this one from a node.
  std::string PostFilter(Cycle& cycle, const FeasibleNodes& feasible_nodes) const override {
    const api::Pod& pod = cycle.pod();
    if (pod.spec->resource_claims.empty() || !ClaimsOf(cycle) || !cycle.cluster().IsOurs(pod) ||
        !feasible_nodes.reasons().contains("resourceclaim not available on the node"))
      return {};
    for (const NodeIndex node : FeasibleNodes(cycle.nodes()).Survivors()) {
      const ClaimPtr claim = ClaimsOf(cycle)->OutOfReachFrom(cycle.nodes().At(node)->meta);
      if (!claim || !claim->allocation ||
          claim->reserved_for.size() > (IsReservedFor(*claim, pod.meta.uid) ? 1 : 0))
        continue;
      GrantsToChange(cycle.cluster()).Deallocate(claim, std::make_shared<const api::Pod>(pod));
      return fmt::format("ResourceClaim {} is being deallocated.", claim->meta.name);
    }
    return {};
  }

  void Reserve(Cluster& cluster, Assignment& assignment) const override {
    if (!assignment.pod->spec->resource_claims.empty()) GrantsOf(cluster).Reserve(assignment);
  }

  void Unreserve(Cluster& cluster, const Assignment& assignment) const override {
    if (!assignment.pod->spec->resource_claims.empty())
      GrantsOf(cluster).Withdraw(assignment.pod->meta.uid);
  }

  std::optional<Decision> StartPreBind(const Cluster& cluster,
                                       const Assignment& assignment) const override {
    if (assignment.pod->spec->resource_claims.empty()) return std::nullopt;
    return GrantsToChange(cluster).Start(assignment.pod->meta.uid);
  }

  Status PreBind(const Cluster& cluster, const Assignment& assignment) const override {
    if (assignment.pod->spec->resource_claims.empty()) return Status::Pass();
    return GrantsOf(cluster).Progress(assignment.pod->meta.uid, patience_);
  }

  // The component wakes a pod when one of its own claims changes.
  bool Heeds(const Cluster& /*cluster*/, const Change& change) const override {
    const bool may_free_devices = !change.pod || !change.pod->spec->resource_claims.empty();
    return change.kind == Change::Kind::kLookupChanged ||
           (change.MayMakeRoom() && may_free_devices);
  }

  bool QueueingHint(const Cycle& cycle, const Change& change) const override {
    const bool is_of_classes = change.lookup == api::DeviceClass::kKind.name;
    if (!cycle.pod().spec->resource_claims.empty()) {
      if (change.kind == Change::Kind::kLookupChanged)
        return is_of_classes || change.lookup == api::ResourceSlice::kKind.name;
      return cycle.ledger().IsVacant(change.node, cycle.amounts());
    }
    if (!AsksForExtendedResources(cycle)) return false;
    return is_of_classes ||
           (change.kind == Change::Kind::kNodeChanged && !RequestsOfDeviceClasses(cycle).empty());
  }

 private:
  static bool HasAllItsClaims(const Cycle& cycle) {
    return std::ranges::all_of(cycle.pod().spec->resource_claims, [&](const api::PodClaim& it) {
      return it.from_template.empty() ||
             ClaimBookOf(cycle.cluster()).FindClaim(cycle.pod().meta.ns, it.claim);
    });
  }

  Duration patience_;
};

}  // namespace
}  // namespace berth::scheduler::devices

namespace berth::scheduler {

PluginType DynamicResourcesType() {
  return {.name = devices::kPluginName,
          .doc =
              "Allocates the devices of a pod's ResourceClaims, and keeps it off those that are "
              "held. It rejects nodes that could have an extended resource only from a "
              "DeviceClass. Without it, a pod with resource claims stays pending and says why.",
          .points = {Point::kPreEnqueue, Point::kPreFilter, Point::kFilter, Point::kPostFilter,
                     Point::kReserve, Point::kPreBind},
          .indivisible = true,
          .make = Make<devices::DynamicResources>,
          .watches = WatchesOf<api::DeviceClass, api::ResourceSlice, api::ResourceClaim,
                               api::ResourceClaimTemplate>(),
          .patches = {api::ResourceClaim::kKind},
          .component = MakeComponent<devices::Devices>};
}

}  // namespace berth::scheduler
