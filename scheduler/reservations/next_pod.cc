#include "scheduler/reservations/next_pod.h"

#include "api/codec/pod_template.h"
#include "api/device_class.h"
#include "api/device_resource.h"
#include "api/offloading.h"
#include "api/resource_claim.h"

namespace berth::scheduler {
namespace {

using Workload = api::Reservation::Controller;

// Null if there is no such workload.
const std::string* TemplateOf(const Workload& workload, const std::string& ns,
                              const Catalog& catalog) {
  const std::string* json = nullptr;
  WorkloadKinds::ForEach([&]<typename T>() {
    if (workload.kind != T::kKind.name) return;
    if (const auto found = catalog.Find<T>(ns, workload.name)) json = &found->pod_template;
  });
  return json;
}

// The template that the pod was made from. Null if that is no longer known.
const std::string* OriginOf(const api::ObjectMeta& pod, const Catalog& catalog) {
  if (pod.controller->kind == api::StatefulSet::kKind.name) {
    const auto set = catalog.Find<api::StatefulSet>(pod.ns, pod.controller->name);
    if (!set || set->revision.empty() ||
        set->revision != api::Get(pod.labels, "controller-revision-hash")) {
      return nullptr;
    }
  }
  const std::string* json =
      TemplateOf({pod.controller->kind, pod.controller->name}, pod.ns, catalog);
  return json != nullptr && !json->empty() ? json : nullptr;
}

// Of those whose template is known. Null if there is none.
const api::Pod* NewestPodOf(const Workload& workload, const std::string& ns,
                            const Cluster& cluster) {
  const auto age = [](const api::Pod& it) { return std::tie(it.meta.created, it.meta.name); };
  const api::Pod* newest = nullptr;
  std::set<std::string> controllers = {workload.name};
  KindList<api::ReplicaSet, api::Job>::ForEach([&]<typename T>() {
    for (const std::string& it : cluster.catalog.ControlledBy<T>(ns, workload.name))
      controllers.insert(it);
  });
  for (const std::string& controller : controllers) {
    for (const api::Pod* pod : cluster.roster.ControlledBy(ns, controller)) {
      if (newest != nullptr && age(*pod) < age(*newest)) continue;
      const ControllerChain chain(pod->meta, cluster.catalog);
      if (chain.Has(workload.kind, workload.name) && !chain.incomplete &&
          OriginOf(pod->meta, cluster.catalog) != nullptr) {
        newest = pod;
      }
    }
  }
  return newest;
}

codec::PodContext ContextIn(const std::string& ns, const Catalog& catalog) {
  const auto ranges = catalog.In<codec::LimitRange>(ns);
  return {.ns = ns,
          .limit_ranges = {ranges.begin(), ranges.end()},
          .find_runtime_class = [&catalog](const std::string& name) {
            return catalog.Find<codec::RuntimeClass>(name);
          }};
}

// Where admission changed a part of `origin` that the template still has, it will again.
void RepeatChanges(const api::Pod& origin, const api::Pod& admitted, api::Pod& next) {
  const auto repeat = [&](auto part_of) {
    if (part_of(*next.spec) == part_of(*origin.spec))
      part_of(next.spec.Edit()) = part_of(*admitted.spec);
  };
  repeat([](auto& it) -> auto& { return it.placement.node_affinity; });
  repeat([](auto& it) -> auto& { return it.affinity; });
  repeat([](auto& it) -> auto& { return it.spread; });
  repeat([](auto& it) -> auto& { return it.ports; });
  repeat([](auto& it) -> auto& { return it.bandwidth; });
  repeat([](auto& it) -> auto& { return it.quota_traits.priority_class; });
  repeat([](auto& it) -> auto& { return it.node_features; });
  repeat([](auto& it) -> auto& { return it.unsupported; });
  next.meta.controller = admitted.meta.controller;
}

bool IsSentToBerth(const api::Pod& pod, const Catalog& catalog) {
  const auto ns = catalog.Find<api::Namespace>(pod.meta.ns);
  return ns && api::NamespaceSendsPodsToBerth(ns->meta.labels) &&
         !api::WhatOnlyTheStockSchedulerFollows(
             *pod.spec, api::CollectDeviceClasses(catalog.All<api::DeviceClass>()));
}

api::Additions LastKnownAdditions(const Hold& hold) {
  if (hold.likeness() != nullptr) return hold.likeness()->additions;
  return hold.reservation().status.additions.value_or(hold.spec().like->additions);
}

// Once for each pod, since it may be resized later, and the defaults that it was made with may
// change.
void LearnAdditions(const api::Pod& origin, const api::Pod& admitted, const Hold& hold,
                    Likeness& next) {
  next.additions_from = admitted.meta.uid;
  if (hold.likeness() != nullptr && hold.likeness()->additions_from == admitted.meta.uid) return;
  next.additions = api::Additions::Between(*origin.spec, *admitted.spec);
  // That may have come from a label that the namespace has since lost.
  if (next.additions.scheduler_name == kBuiltInProfile) {
    next.additions.scheduler_name = hold.spec().like->additions.scheduler_name;
  }
}

Result<Likeness> LikenessFrom(const std::string& pod_template, const Cluster& cluster,
                              const Hold& hold) {
  const Catalog& catalog = cluster.catalog;
  const std::string& ns = hold.meta().ns;
  const Workload& workload = hold.spec().like->workload;
  const api::Pod* newest = NewestPodOf(workload, ns, cluster);
  codec::PodContext context = ContextIn(ns, catalog);
  if (newest != nullptr) context.labels = newest->meta.labels;
  Result<codec::TemplatedPod> made = codec::PodFromTemplate(pod_template, context);
  if (!made) return Fail(made.error());

  Likeness next{.pod = std::move(made->pod),
                .claims = std::move(made->claims),
                .additions = LastKnownAdditions(hold)};
  if (newest != nullptr) {
    if (const auto origin = codec::PodFromTemplate(*OriginOf(newest->meta, catalog), context)) {
      LearnAdditions(origin->pod, *newest, hold, next);
      RepeatChanges(origin->pod, *newest, next.pod);
    }
  }
  next.additions.ApplyTo(next.pod.spec.Edit());
  if (api::IsStockScheduler(next.pod.spec->scheduler_name) && IsSentToBerth(next.pod, catalog))
    next.pod.spec.Edit().scheduler_name = kBuiltInProfile;
  if (workload.kind == api::StatefulSet::kKind.name) {
    const auto set = catalog.Find<api::StatefulSet>(ns, workload.name);
    next.first_ordinal = set->first_ordinal;
    std::ranges::copy(set->claim_templates, std::back_inserter(next.claims));
  }
  return next;
}

// Turns the pod's claims into the counts and selectors that a slot has for its devices.
Result<> CountDevices(api::Pod& pod, const Catalog& catalog) {
  api::Pod::Spec& spec = pod.spec.Edit();
  spec.requests = api::WithoutDevices(spec.requests);
  if (spec.unsupported == api::kResourceClaimsField) spec.unsupported = {};
  for (const api::PodClaim& it : std::exchange(spec.resource_claims, {})) {
    if (it.from_template.empty()) return Fail("its pods share the ResourceClaim {}", it.claim);
    const auto made_from = catalog.Find<api::ResourceClaimTemplate>(pod.meta.ns, it.from_template);
    if (!made_from) return Fail("there is no ResourceClaimTemplate {}", it.from_template);
    const api::ResourceClaim::Spec& claim = made_from->spec;
    for (const api::DeviceRequest& request : claim.requests) {
      if (request.alternatives.size() != 1 || request.alternatives[0].all ||
          request.alternatives[0].admin_access || !claim.constraints.empty() ||
          !claim.unsupported_field.empty())
        return Fail("ResourceClaimTemplate {} asks for more than a count of devices",
                    it.from_template);
      const api::DeviceRequest::Alternative& wanted = request.alternatives[0];
      spec.requests += {{api::DeviceResourceOf(wanted.device_class), wanted.count}};
      for (const std::string& selector : wanted.selectors)
        spec.placement.device_selectors[wanted.device_class].push_back(selector);
    }
  }
  return {};
}

// Nothing if there is no such workload.
std::optional<Result<Likeness>> FindLikeness(const Cluster& cluster, const Hold& hold) {
  const Workload& workload = hold.spec().like->workload;
  if (const std::string* pod_template = TemplateOf(workload, hold.meta().ns, cluster.catalog))
    return LikenessFrom(*pod_template, cluster, hold);
  if (workload.kind != api::Pod::kKind.name) return std::nullopt;
  for (const Roster::Entry& it : cluster.roster.In(hold.meta().ns)) {
    if (it.pod->meta.name != workload.name) continue;
    Likeness next{.pod = AnotherLike(*it.pod, cluster.catalog)};
    if (it.pod->node_name.empty()) next.waiting_since = it.pod->meta.created;
    return next;
  }
  return std::nullopt;
}

// Why the workload's pods would not take the slots, however well those were held.
std::optional<Hold::Problem> WhyNotClaimed(const Cluster& cluster, const Hold& hold,
                                           const std::string& workload) {
  const api::Pod& pod = hold.likeness()->pod;
  if (!hold.reservation().spec.owners.empty()) return std::nullopt;  // It only lends its shape.
  if (hold.spec().owners.empty()) {
    return {{"WorkloadUnusable", workload + " has no labels to know its pods by; set spec.owners"}};
  }
  // Files that say nothing of priorities are not asking about them.
  if (const std::string& name = pod.spec->quota_traits.priority_class;
      !name.empty() && !cluster.catalog.All<api::PriorityClass>().empty() &&
      !cluster.catalog.Find<api::PriorityClass>(name)) {
    return {{"WorkloadUnusable",
             fmt::format("the API server would refuse the pods of {}: there is no PriorityClass {}",
                         workload, name)}};
  }
  if (!cluster.IsOurs(pod)) {
    return {{"OwnerNotScheduledByBerth", fmt::format("the pods of {} can't claim a slot, as their "
                                                     "scheduler is {}; set schedulerName: berth",
                                                     workload, pod.spec->scheduler_name)}};
  }
  if (api::ClaimPolicyOf(pod.meta.annotations).value_or(api::ClaimPolicy::kNever) ==
      api::ClaimPolicy::kNever) {
    return {{"WorkloadUnusable",
             fmt::format("the annotation {} keeps the pods of {} from claiming a slot",
                         api::kClaimPolicyKey, workload)}};
  }
  return std::nullopt;
}

// A slot stays with its pods, but their replacements won't come back to it.
std::optional<Hold::Problem> WhyStranded(const Cluster& cluster, const Hold& hold,
                                         const std::string& workload) {
  for (const Hold::Slot& slot : hold.UnspentSlots()) {
    const api::Node* node = cluster.nodes().At(hold.RoomOf(slot).node);
    if (node == nullptr || hold.IsIdle(slot) ||
        hold.likeness()->pod.spec->placement.Selects(node->meta))
      continue;
    return {{"Unschedulable",
             fmt::format("slot {} is in use on node {}, where the next pod of {} can't go", slot.id,
                         slot.node, workload)}};
  }
  return std::nullopt;
}

}  // namespace

bool MayExist(const Workload& workload, const std::string& ns, const Catalog& catalog) {
  return !WorkloadKinds::Has({.name = workload.kind}) ||
         TemplateOf(workload, ns, catalog) != nullptr;
}

Result<api::Pod> PodOfTemplate(const std::string& json, const std::string& ns,
                               const Catalog& catalog) {
  Result<codec::TemplatedPod> made = codec::PodFromTemplate(json, ContextIn(ns, catalog));
  if (!made) return Fail(made.error());
  return std::move(made->pod);
}

void FollowWorkload(Cluster& cluster, Hold& hold) {
  const Workload workload = hold.spec().like->workload;
  const std::string name = workload.kind + " " + workload.name;
  std::optional<Result<Likeness>> found = FindLikeness(cluster, hold);
  if (!found) return hold.LoseWorkload({"WorkloadNotFound", "there is no " + name});

  Result<Likeness>& next = *found;
  if (const Result<> counted = next ? CountDevices(next->pod, cluster.catalog) : Result<>();
      !counted)
    next = Fail(counted.error());
  if (next && !next->pod.node_name.empty())
    next = Fail("its pods have a nodeName, and so pass no scheduler");
  if (next && !next->pod.spec->unsupported.empty())
    next = Fail("its pods have {}, which Berth cannot evaluate", next->pod.spec->unsupported);
  if (next &&
      SpecWithDefaults(hold.reservation().spec, hold.reservation().status, &*next).size.empty()) {
    next = Fail("its pods request no resources");
  }
  if (!next) {
    return hold.LoseWorkload({"WorkloadUnusable", fmt::format("no slot can be like {}: {}", name,
                                                              next.error().message)});
  }
  const auto& profiles = cluster.State<ReservationState>().profiles;
  if (const ProfilePtr* profile = api::Find(profiles, next->pod.spec->scheduler_name))
    next->profile = *profile;
  if (next->HeedsOtherPods())
    cluster.State<ReservationState>().heeding_pods.emplace(hold.meta().ns, hold.meta().uid);
  hold.Follow(std::move(*next));
  hold.workload_problem = WhyNotClaimed(cluster, hold, name);
  if (!hold.workload_problem) hold.workload_problem = WhyStranded(cluster, hold, name);
}

}  // namespace berth::scheduler
