#include "scheduler/reservations/diagnostics.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "scheduler/reservations/next_pod.h"
#include "scheduler/reservations/probe.h"
#include "scheduler/reservations/slot_size.h"

namespace berth::scheduler {
namespace {

constexpr int64_t kPodsDiagnosedPerSecond = 5000;

enum class Topic {
  kNoOwner,
  kOutsider,
  kMisfit,
  kNoNode,
  kQuota,
  kMissingClass,
  kRefusedClass,
  kRefusedShield
};
constexpr std::array<std::string_view, 8> kAdviceTypes = {
    "OwnerNotFound", "OwnerNotScheduledByBerth", "OwnerDoesNotFit",      "NoNodeFits",
    "QuotaShort",    "PriorityClassMissing",     "PriorityClassRefused", "ShieldRefused"};

api::Condition Advice(Topic topic, std::string message) {
  const std::string type(kAdviceTypes[static_cast<size_t>(topic)]);
  return {.type = type, .status = "True", .reason = type, .message = std::move(message)};
}

std::string WhyItFittedNoSlot(const api::Pod& pod, const Hold& hold) {
  const api::Resources beyond = SizeOf(*pod.spec).Without(hold.spec().size);
  const bool are_all_whole = std::ranges::all_of(
      hold.UnspentSlots(), [&](const Hold::Slot& it) { return it.size == hold.spec().size; });
  if (beyond.empty() && !are_all_whole) {
    return fmt::format("pod {} fitted no free slot, and some slots lack part of their room",
                       pod.meta.name);
  }
  if (!beyond.empty()) {
    return fmt::format(
        "pod {} fitted no free slot, and requests {} more than one holds; raise spec.resources, or "
        "use spec.like",
        pod.meta.name, beyond.ToString());
  }
  return fmt::format(
      "pod {} fitted no free slot, although one is large enough; for the cause: berth explain "
      "pod/{} -n {}",
      pod.meta.name, pod.meta.name, pod.meta.ns);
}

std::optional<api::Condition> OwnerAdvice(const Hold& hold, const Catalog& catalog) {
  if (hold.spec().replaces) return std::nullopt;
  for (const api::Reservation::Owner& owner : hold.spec().owners) {
    const auto* it = std::get_if<api::Reservation::Controller>(&owner);
    if (it == nullptr || MayExist(*it, hold.meta().ns, catalog)) continue;
    return Advice(Topic::kNoOwner,
                  fmt::format("there is no {} {} in this namespace yet", it->kind, it->name));
  }
  return std::nullopt;
}

// With the closest name that any node has, if none has this one.
std::optional<std::string> WhyNoNodeHas(const Ledger& ledger, const std::string& resource) {
  std::vector<std::string_view> known;
  for (ResourceId id = resource::kPods; id < ledger.resources().size(); ++id) {
    if (std::ranges::any_of(ledger.Allocatable(id), std::identity()))
      known.push_back(ledger.resources().Name(id));
  }
  if (known.empty() || std::ranges::count(known, resource) != 0) return std::nullopt;
  return fmt::format("no node has any {}: {}", resource, Suggest(resource, known));
}

// Before its start a Reservation tries nothing, and a mistake would show only when it is too late.
std::optional<api::Condition> NodeAdvice(Cluster& cluster, const Hold& hold, Time now) {
  if (hold.booking()) return std::nullopt;  // It has its nodes, and a look at all takes time.
  if (hold.reservation().Start() <= now || !hold.MayPlace() || !hold.reservation().errors.empty())
    return std::nullopt;
  const Profile& built_in = BuiltInProfileOf(cluster);
  const Probe::Survey survey =
      Probe(cluster, ProfileFor(hold, built_in), hold.spec().size, PlacementOf(hold), kBelowAllPods)
          .Look();
  if (!survey.open.empty() || !survey.crowded.empty()) return std::nullopt;
  for (const auto& [resource, amount] : api::WithoutBandwidth(hold.spec().size)) {
    if (auto why = WhyNoNodeHas(cluster.ledger, resource))
      return Advice(Topic::kNoNode, std::move(*why));
  }
  return Advice(
      Topic::kNoNode,
      "as the nodes are now, none could take a slot even if it were empty: " + survey.rejections);
}

// Only a policy lets a namespace hold more than its owners could take.
std::optional<api::Condition> QuotaAdvice(const Hold& hold, const QuotaUse& quotas) {
  if (hold.spec().replaces || std::ssize(hold.slots()) == hold.spent()) return std::nullopt;
  for (const QuotaUse::Budget& it : quotas.budgets()) {
    const bool is_held = WithOnePod(hold.spec().size)[it.entry->resource] > 0;
    if (!it.is_waived || !is_held || !it.Counts(hold) || it.held <= it.most) continue;
    return Advice(Topic::kQuota,
                  fmt::format("ResourceQuota {} has no room for the {} that is held for new pods",
                              it.quota->meta.name, it.entry->ToString(it.held)));
  }
  return std::nullopt;
}

std::optional<api::Condition> PriorityAdvice(const Hold& hold, const Catalog& catalog) {
  const std::string& wanted = hold.spec().priority_class;
  if (wanted.empty() || hold.spec().replaces) return std::nullopt;
  const std::string outcome = fmt::format(", so its priority is {}", hold.terms.priority);
  if (!catalog.Find<api::PriorityClass>(wanted)) {
    return Advice(Topic::kMissingClass, "there is no PriorityClass " + wanted + outcome);
  }
  if (hold.terms.class_refusal.empty()) return std::nullopt;
  return Advice(Topic::kRefusedClass,
                hold.terms.class_refusal + outcome + ", and it evicts nobody");
}

}  // namespace

bool IsAdvice(const api::Condition& condition) {
  return std::ranges::find(kAdviceTypes, condition.type) != kAdviceTypes.end();
}

void HoldDiagnostics::Touch(const std::string& ns) {
  if (AllHolds(cluster_).contains(ns)) touched_.insert(ns);
}

// Advice changes only with a pod that it could name, one that it does, or one that uses a quota.
void HoldDiagnostics::OnPodChanged(const api::Pod& pod) {
  const std::string& ns = pod.meta.ns;
  if (!AllHolds(cluster_).contains(ns) || touched_.contains(ns)) return;
  if (named_.contains({ns, pod.meta.uid}) || !cluster_.roster.MisfitsOf(pod.meta).empty() ||
      !cluster_.catalog.In<api::ResourceQuota>(ns).empty() ||
      !OwnersOf(cluster_).Candidates(ControllerChain(pod.meta, cluster_.catalog)).empty()) {
    touched_.insert(ns);
  }
}

void HoldDiagnostics::TouchAll() {
  for (const std::string& ns : AllHolds(cluster_) | std::views::keys) touched_.insert(ns);
}

std::optional<Time> HoldDiagnostics::NextDue() const {
  return touched_.empty() ? std::nullopt : std::optional(not_before_);
}

void HoldDiagnostics::Step(Time now, Decisions& decisions) {
  int64_t pods = 0;
  for (const std::string& ns : std::exchange(touched_, {})) {
    pods += std::ssize(cluster_.roster.In(ns));
    const Unhelped unhelped = FindUnhelped(ns);
    named_.erase(named_.lower_bound({ns, ""}), named_.lower_bound({ns + '\0', ""}));
    for (const auto* by_hold : {&unhelped.outsiders, &unhelped.misfits}) {
      for (const api::Pod* pod : *by_hold | std::views::values) named_.emplace(ns, pod->meta.uid);
    }
    const QuotaUse quotas(cluster_, ns);
    for (Hold& hold : HoldsIn(cluster_, ns)) {
      if (hold.HasEnded()) continue;
      api::Conditions advice = AdviceFor(hold, unhelped, quotas, now);
      if (advice == hold.remarks.advice) continue;
      hold.remarks.advice = std::move(advice);
      decisions.emplace_back(StoreReservation{hold.meta().Key()});
    }
  }
  not_before_ = now + std::chrono::seconds(std::max<int64_t>(pods / kPodsDiagnosedPerSecond, 1));
}

HoldDiagnostics::Unhelped HoldDiagnostics::FindUnhelped(const std::string& ns) const {
  std::vector<const Roster::Entry*> pods;
  for (const Roster::Entry& entry : cluster_.roster.In(ns)) {
    const bool helped =
        cluster_.IsOurs(*entry.pod) && cluster_.roster.MisfitsOf(entry.pod->meta).empty();
    if (!helped && !entry.pod->meta.deleted) pods.push_back(&entry);
  }
  if (pods.empty()) return {};
  std::ranges::sort(pods, {}, [](const auto* it) { return std::string_view(it->pod->meta.name); });

  // A hold leaves this at its first outsider, so that many of each don't cost their product.
  OwnerIndex without_outsider;
  for (const Hold& hold : HoldsIn(cluster_, ns))
    without_outsider.Set(hold.meta(), hold.spec().owners);
  Unhelped unhelped;
  for (const Roster::Entry* entry : pods) {
    const api::Pod& pod = *entry->pod;
    for (const std::string& uid : cluster_.roster.MisfitsOf(pod.meta))
      unhelped.misfits.try_emplace(uid, &pod);
    if (cluster_.IsOurs(pod)) continue;
    const ControllerChain chain(pod.meta, cluster_.catalog);
    for (const std::string& uid : without_outsider.Candidates(chain)) {
      const Hold* hold = FindHold(cluster_, ns, uid);
      if (hold == nullptr || !hold->IsOwner(chain)) continue;
      unhelped.outsiders.emplace(uid, &pod);
      without_outsider.Remove(uid);
    }
  }
  return unhelped;
}

api::Conditions HoldDiagnostics::AdviceFor(const Hold& hold, const Unhelped& unhelped,
                                           const QuotaUse& quotas, Time now) const {
  api::Conditions advice;
  if (auto owner = OwnerAdvice(hold, cluster_.catalog)) advice.push_back(std::move(*owner));
  if (const auto* outsider = api::Find(unhelped.outsiders, hold.meta().uid)) {
    const api::Pod& pod = **outsider;
    advice.push_back(Advice(
        Topic::kOutsider,
        fmt::format("pod {} can't claim a slot, as its scheduler is {}; set schedulerName: berth",
                    pod.meta.name, pod.spec->scheduler_name)));
  }
  if (const auto* misfit = api::Find(unhelped.misfits, hold.meta().uid))
    advice.push_back(Advice(Topic::kMisfit, WhyItFittedNoSlot(**misfit, hold)));
  if (auto node = NodeAdvice(cluster_, hold, now)) advice.push_back(std::move(*node));
  if (auto quota = QuotaAdvice(hold, quotas)) advice.push_back(std::move(*quota));
  if (auto priority = PriorityAdvice(hold, cluster_.catalog))
    advice.push_back(std::move(*priority));
  for (const ShieldPodSet::Entry& pending :
       ShieldPodsOf(cluster_).At(hold.meta().Key()) | std::views::values) {
    if (pending.refusal.empty()) continue;
    advice.push_back(Advice(Topic::kRefusedShield, pending.refusal));
    break;
  }
  return advice;
}

}  // namespace berth::scheduler
