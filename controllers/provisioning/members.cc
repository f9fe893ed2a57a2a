#include "controllers/provisioning/members.h"

#include <algorithm>

#include "scheduler/framework/profile.h"

namespace berth::provisioning {
namespace {

// From the UID, since Kueue gives a preempted job's next request the same name. With a member's
// number it still fits a label's value.
std::string GroupNameOf(const api::ObjectMeta& request) {
  return api::DerivedName(request.name.substr(0, 48), request.uid);
}

}  // namespace

std::string RequestKeyOf(const api::ObjectMeta& reservation) {
  const std::string* name = api::Find(reservation.annotations, kRequestNameKey);
  const bool is_member = name != nullptr && reservation.labels.contains(kRequestUidLabel);
  return is_member ? reservation.ns + "/" + *name : "";
}

Result<std::vector<Member>> MembersOf(const api::ProvisioningRequest& request) {
  constexpr int64_t kMostSlots = api::Reservation::kMaxCount;
  constexpr int64_t kMostMembers = api::Reservation::Group::kMaxSize;
  const std::string group = GroupNameOf(request.meta);
  std::vector<Member> members;
  for (size_t set = 0; set < request.pod_sets.size(); ++set) {
    for (int64_t left = request.pod_sets[set].count; left > 0; left -= kMostSlots) {
      if (std::ssize(members) == kMostMembers) {
        return Fail(
            "spec.podSets[{}].count: Invalid value: {}: a request must fit in {} Reservations of "
            "{} pods each",
            set, request.pod_sets[set].count, kMostMembers, kMostSlots);
      }
      members.push_back(
          {fmt::format("{}-{}", group, members.size()), set, std::min(left, kMostSlots)});
    }
  }
  return members;
}

Result<api::Pod> PodOf(const api::ProvisioningRequest& request, size_t pod_set,
                       const Templates& templates) {
  const std::string& name = request.pod_sets[pod_set].pod_template;
  const auto found = templates.find(name);
  if (!found) return Fail("there is no PodTemplate {}", name);
  // It is about to be deleted or taken over, and may be of another flavor.
  if (const auto& owner = found->meta.controller;
      owner && owner->kind == api::ProvisioningRequest::kKind.name &&
      owner->name == request.meta.name && owner->uid != request.meta.uid) {
    return Fail("PodTemplate {} still belongs to an earlier request of this name", name);
  }
  Result<codec::TemplatedPod> made = codec::PodFromTemplate(found->pod_template, templates.context);
  if (!made) return Fail("PodTemplate {}: {}", name, made.error().message);
  return std::move(made->pod);
}

Result<> CheckCanClaim(const api::Pod& pod) {
  if (!pod.node_name.empty()) return Fail("its pods have a nodeName, and so pass no scheduler");
  if (!pod.spec->unsupported.empty() && pod.spec->unsupported != api::kResourceClaimsField)
    return Fail("its pods have {}, which Berth cannot evaluate", pod.spec->unsupported);
  if (api::ClaimPolicyOf(pod.meta.annotations).value_or(api::ClaimPolicy::kNever) ==
      api::ClaimPolicy::kNever) {
    return Fail("the annotation {} keeps its pods from claiming a slot", api::kClaimPolicyKey);
  }
  return {};
}

api::Reservation ReservationFor(const api::ProvisioningRequest& request, const Member& member,
                                int64_t group_size, const api::Pod& pod, Duration patience) {
  api::Reservation made;
  made.meta = {.ns = request.meta.ns,
               .name = member.name,
               .labels = {{std::string(kRequestUidLabel), request.meta.uid}},
               .annotations = {{std::string(kRequestNameKey), request.meta.name}},
               .controller = api::OwnerReference{std::string(api::ProvisioningRequest::kKind.name),
                                                 request.meta.name, request.meta.uid}};
  api::Reservation::Spec& spec = made.spec;
  spec.like.emplace().workload = {std::string(api::PodTemplate::kKind.name),
                                  request.pod_sets[member.pod_set].pod_template};
  // As the webhook will do to its pods.
  if (api::IsStockScheduler(pod.spec->scheduler_name))
    spec.like->additions.scheduler_name = scheduler::kBuiltInProfile;
  // Such a pod still needs a place on a node. Without a slot of its own it would spend another's.
  if (pod.spec->requests.empty() && pod.spec->resource_claims.empty()) spec.size.Set(api::kCpu, 1);
  spec.count = member.count;
  spec.group = {GroupNameOf(request.meta), group_size};
  spec.reuse = api::Reservation::Reuse::kOnce;
  spec.ttl = Duration::zero();
  spec.lead_time = patience;
  for (const std::string_view key : api::kConsumeRequestKeys) {
    spec.owners.emplace_back(
        api::Reservation::Annotations{{{std::string(key), request.meta.name}}});
  }
  return made;
}

}  // namespace berth::provisioning
