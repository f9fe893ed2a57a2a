#include "api/codec/reservation.h"

#include <nlohmann/json.hpp>

#include "api/bandwidth.h"
#include "api/codec/common_fields.h"
#include "api/codec/placement.h"
#include "api/codec/reservation_schedule.h"
#include "api/device_resource.h"
#include "api/time.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::Reservation;

void CheckNotEmpty(Value text) {
  if (text.View().empty()) text.Reject("Required value");
}

void CheckKindName(Value kind) {
  CheckNotEmpty(kind);
  if (!kind.View().empty() && (kind.View()[0] < 'A' || kind.View()[0] > 'Z')) {
    kind.Invalid("must be written as in a manifest, such as Deployment");
  }
}

void CheckHasOwners(Value owners) {
  if (owners.Items().empty()) owners.Reject("Required value: say which pods may claim it");
}

int64_t DecodeRate(Value rate) {
  if (!rate) return 0;
  const Result<int64_t> parsed = api::ParseBandwidth(rate.IsString() ? rate.String() : rate.Json());
  if (!parsed) rate.Invalid(parsed.error().message);
  return parsed.value_or(0);
}

struct SlotDevices {
  std::string device_class;
  int64_t count = 1;
  std::vector<std::string> selectors;
};

void DescribeSlotDevices(Fields& fields, Reservation::Spec& spec, api::Resources& held) {
  static constexpr Rules kExpression{.min = 1, .max = 10240};
  auto& selectors = spec.placement.device_selectors;
  std::vector<SlotDevices> all;
  for (const auto& [resource, count] : api::DevicesAmong(spec.size)) {
    const std::string name(api::DeviceClassOf(resource));
    all.push_back(
        {name, count, selectors.contains(name) ? selectors.at(name) : std::vector<std::string>()});
  }
  const auto one = [&](SlotDevices& it) {
    const auto selector = [&](std::string& expression) {
      fields.Required("cel", "As in a ResourceClaim.", [&] {
        fields.Required("expression", "True of a device that will do.", expression, kExpression);
      });
    };
    fields.Required("deviceClassName", "The DeviceClass.", it.device_class, kObjectName);
    fields.Defaulted("count", "How many of its devices.", it.count,
                     {.min = 1, .max = 128, .written = true});
    fields.Optional(
        "selectors",
        "A slot goes only to a node on which every device of the class matches all of these.",
        Each{it.selectors, selector}, {.max = 32});
  };
  fields.Optional("devices",
                  "The whole devices of one slot, from Dynamic Resource Allocation. Only those "
                  "that belong to one node can be held.",
                  Each{all, one}, {.max = 8, .unique_by = "deviceClassName"});
  for (SlotDevices& it : all) {
    held.Set(api::DeviceResourceOf(it.device_class), it.count);
    if (!it.selectors.empty()) selectors[it.device_class] = std::move(it.selectors);
  }
}

void DescribeSlotSize(Fields& fields, Reservation::Spec& spec) {
  api::Resources& size = spec.size;
  // dyn() because CEL's type checker cannot see fields whose values have no type.
  fields.Rule(
      "has(dyn(self).resources) || has(dyn(self).bandwidth) || has(self.devices) || has(self.like)",
      "set resources, bandwidth, devices or like");
  const size_t earlier_errors = fields.input().errors().size();
  api::Resources held = api::ShieldablePartOf(size);
  fields.Optional("resources",
                  "The size of one slot, in any resources that a container may request.", held,
                  {.max = 64, .each = &kQuantity, .entry = CheckSlotResource});
  // No pattern, which would answer 10Mbps before the webhook could explain the unit.
  const auto rate = [&](std::string_view way, std::string_view doc, std::string_view name) {
    fields.Optional(way, doc, std::to_string(size[name]),
                    {.untyped = true, .written = size[name] != 0});
    held.Set(name, DecodeRate(fields[way]));
  };
  fields.Optional("bandwidth",
                  "The network bandwidth of one slot, in bits per second, from 1k to 1P.", [&] {
                    rate("egress", "What the slot's pods send.", api::kSlotEgress);
                    rate("ingress", "What the slot's pods receive.", api::kSlotIngress);
                  });
  DescribeSlotDevices(fields, spec, held);
  size = std::move(held);
  const bool is_left_to_like = fields["like"] && !fields["resources"];
  if (size.empty() && !is_left_to_like && fields.input().errors().size() == earlier_errors) {
    fields["resources"].Reject("Required value: a slot must hold some resource or bandwidth");
  }
  const bool has_huge_pages =
      std::ranges::any_of(size, [](const auto& it) { return it.first.starts_with("hugepages-"); });
  if (has_huge_pages && size[api::kCpu] == 0 && size[api::kMemory] == 0) {
    fields["resources"].Reject("Forbidden: as in a pod, huge pages need cpu or memory beside them");
  }
}

// Of a spec, or of the terms of a booking.
void DescribeWhere(Fields& fields, auto& spec) {
  api::Placement& it = spec.placement;
  fields.Optional("spreadBy",
                  "A node label, over whose values the slots spread as evenly as room allows.",
                  spec.spread_by, kLabelKey);
  fields.Optional("packBy", "A node label, whose value the nodes of all slots must share.",
                  spec.pack_by, kLabelKey);
  fields.Optional("nodeName",
                  "Pins every slot to this node. The Reservation fails if the node goes.",
                  it.node_name, kObjectName);
  fields.Optional("nodeSelector", "Labels that a node must have.", it.node_selector,
                  {.entry = CheckLabel});
  fields.Optional("nodeAffinity", "The same as a pod's affinity.nodeAffinity.", it.node_affinity);
  fields.Optional("tolerations", "Taints that do not keep a slot off a node.", it.tolerations,
                  {.written = true});
  static constexpr std::string_view kOffload[] = {"Never", "Allow"};
  std::string offload(it.may_offload ? kOffload[1] : "");
  fields.Optional("offload",
                  "Never, the default, or Allow: if the namespace opts in to offloading, slots "
                  "that fit nowhere here are held at the cheapest peer that takes them.",
                  offload, {.choices = kOffload});
  it.may_offload = offload == kOffload[1];
  fields.Rule("!(has(self.spreadBy) && has(self.packBy))", "set spreadBy or packBy, not both");
  if (fields["spreadBy"] && fields["packBy"])
    fields["packBy"].Invalid("must not be set beside spreadBy");
}

template <typename T>
std::optional<T> OwnerAs(const Reservation::Owner& owner) {
  return std::holds_alternative<T>(owner) ? std::optional(std::get<T>(owner)) : std::nullopt;
}

std::string IsPoolInCel(std::string_view spec) {
  return fmt::format(
      "(has({0}.reuse) ? {0}.reuse == 'Pool' : has({0}.like) || has({0}.adopt) && {0}.adopt)",
      spec);
}

void DescribeWho(Fields& fields, Reservation::Spec& spec) {
  fields.Optional("owners",
                  "The pods of this namespace that may claim a slot. Any entry may match.",
                  spec.owners, {.min = 1, .max = 64, .check = CheckHasOwners});
  fields.Rule("has(self.owners) || has(self.like)", "set owners or like", ".owners");
  if (!fields["owners"] && !fields["like"]) CheckHasOwners(fields["owners"]);

  fields.Optional("adopt",
                  "Owners that run already fill the slots of this Pool where they are, so that "
                  "count is their total.",
                  spec.adopt);
  if (fields["like"] || fields["adopt"].Bool()) spec.reuse = Reservation::Reuse::kPool;
  fields.Optional("reuse",
                  "Once: the first pod to claim a slot spends it. Pool: as many pods as fit share "
                  "a slot, and give the room back when they end. The default is Pool with like or "
                  "adopt, and otherwise Once. Immutable.",
                  spec.reuse, {.choices = Reservation::kReuseNames});
  fields.Rule("!(has(self.adopt) && self.adopt) || " + IsPoolInCel("self"), "only a Pool can adopt",
              ".adopt");
  if (spec.adopt && spec.reuse != Reservation::Reuse::kPool)
    fields["adopt"].Invalid("needs reuse: Pool");
}

// Slots that exist were placed by these.
void FreezeOnceStarted(Fields& fields) {
  for (const std::string_view field : {"placement", "startAt", "leadTime", "firm"}) {
    const std::string is_same =
        field == "firm" ? "(has(self.spec.firm) && self.spec.firm) == (has(oldSelf.spec.firm) && "
                          "oldSelf.spec.firm)"
                        : fmt::format(
                              "(has(self.spec.{0}) ? has(oldSelf.spec.{0}) && self.spec.{0} == "
                              "oldSelf.spec.{0} : !has(oldSelf.spec.{0}))",
                              field);
    fields.Rule(
        "has(oldSelf.status) && has(oldSelf.status.phase) && (oldSelf.status.phase in "
        "['Upcoming', 'Expired'] || has(oldSelf.spec.firm) && oldSelf.spec.firm && "
        "oldSelf.status.phase == 'Pending' && !has(oldSelf.status.booking)) || " +
            is_same,
        fmt::format("{} is immutable, except while the Reservation is Upcoming or Expired, or firm "
                    "and not booked",
                    field),
        fmt::format(".spec.{}", field));
  }
}

void DescribeAtEnd(Fields& fields, Reservation::AtEnd& at_end) {
  fields.Optional(
      "atEnd",
      "Keep, the default: pods that claimed slots may stay after the end. Evict: Berth "
      "deletes them in time to be gone by then.",
      at_end,
      {.choices = Reservation::kAtEndNames, .written = at_end != Reservation::AtEnd::kKeep});
}

void DescribePlaceInTheCalendar(Fields& fields, Reservation::Spec& spec) {
  fields.Optional("firm",
                  "Answer now whether every slot will have a node for the whole window, in the "
                  "condition Booked, and keep that promise.",
                  spec.firm);
  DescribeAtEnd(fields, spec.at_end);
  fields.Optional("lend",
                  "Pods annotated berth.dev/borrow may use the idle room, booked or held, until an "
                  "owner needs it.",
                  spec.lend);
  fields.Rule("!(has(self.firm) && self.firm && has(self.adopt) && self.adopt)",
              "a firm Reservation can't adopt", ".adopt");
  if (spec.firm && spec.adopt)
    fields["adopt"].Invalid("a firm Reservation can't adopt; book only the pods that are to come");
  if (spec.firm && fields["minCount"] && spec.min_count < spec.count)
    fields["minCount"].Warn("has no effect with firm: all slots are booked, or none");
}

void DescribeWhen(Fields& fields, Reservation::Spec& spec) {
  fields.Optional("ttl",
                  "How long after startAt, or else its creation, the Reservation expires, such as "
                  "90s, 1h30m or 7d. 0s means never. With neither ttl nor expiresAt it lasts 24h.",
                  spec.ttl, kSpan);
  fields.Optional(
      "expiresAt",
      "When the Reservation expires. That frees idle room; atEnd says what becomes of its pods.",
      spec.expires_at);
  fields.Optional("startAt",
                  "When the room is needed. Nothing is held before, less leadTime. Editable only "
                  "while Upcoming or Expired.",
                  spec.start_at);
  fields.Optional("leadTime",
                  "How long before startAt to begin. With it, a slot that fits nowhere picks the "
                  "node closest to fitting, and keeps whatever frees up there. Editable only while "
                  "Upcoming or Expired.",
                  spec.lead_time, kSpan);
  fields.Rule("!(has(self.ttl) && has(self.expiresAt))", "set ttl or expiresAt, not both");
  if (fields["ttl"] && fields["expiresAt"])
    fields["ttl"].Invalid("must not be set beside expiresAt");
  if (spec.at_end == Reservation::AtEnd::kEvict && spec.ttl == Duration::zero())
    fields["ttl"].Invalid("means never, but atEnd: Evict needs an end");
  if (spec.at_end == Reservation::AtEnd::kEvict && spec.ttl > Duration::zero() &&
      spec.ttl <= std::chrono::seconds(10))
    fields["ttl"].Warn(
        "leaves no pod time to run: with atEnd: Evict, the last 10s and its grace go to the "
        "handover");
  if (spec.start_at && !spec.expires_at &&
      *spec.start_at + spec.ttl.value_or(std::chrono::hours(24)) > api::kLastTime)
    fields["startAt"].Invalid("is too late: the window must end before the year 10000");
  if (spec.start_at && spec.expires_at && *spec.expires_at <= *spec.start_at) {
    fields["expiresAt"].Invalid("must be after startAt");
  }
}

void DescribePriority(Fields& fields, Reservation::Spec& spec) {
  static constexpr std::string_view kPolicies[] = {"Never", "PreemptLowerPriority"};
  std::string policy(spec.may_preempt ? kPolicies[1] : "");
  fields.Optional("priorityClassName",
                  "Reservations of higher priority get room first, and lose it last.",
                  spec.priority_class, kObjectName);
  fields.Optional("preemptionPolicy",
                  "Never, the default, or PreemptLowerPriority: a slot that fits nowhere takes the "
                  "room of idle slots and of pods of lower priority.",
                  policy, {.choices = kPolicies});
  spec.may_preempt = policy == kPolicies[1];
  if (spec.may_preempt && spec.priority_class.empty()) {
    fields["priorityClassName"].Reject("Required value: preemptionPolicy is PreemptLowerPriority");
  }
}

void DescribeGroup(Fields& fields, Reservation::Spec& spec) {
  fields.Optional("group",
                  "Reservations of this namespace with the same group are held, or booked, all "
                  "together or not at all. Immutable.",
                  spec.group);
  fields.Rule(
      "has(self.group) ? has(oldSelf.group) && self.group == oldSelf.group : !has(oldSelf.group)",
      "group is immutable", ".group");
  fields.Rule("!(has(self.group) && (has(self.replaces) || has(self.adopt) && self.adopt))",
              "a member of a group takes no adopt or replaces", ".group");
  if (spec.group && (spec.adopt || fields["replaces"]))
    fields["group"].Reject("Forbidden: a member of a group takes no adopt or replaces");
  if (spec.group && spec.placement.may_offload)
    fields["placement"]["offload"].Reject("Forbidden: a peer can't hold a part of a group");
  if (spec.group && fields["minCount"] && spec.min_count < spec.count)
    fields["minCount"].Warn("has no effect in a group: all slots are held, or none");
}

}  // namespace

void CheckSlotResource(std::string_view name, Value value) {
  const bool extended = name.find('/') != std::string_view::npos;
  const bool native = name == api::kCpu || name == api::kMemory || name == api::kEphemeralStorage ||
                      name.starts_with("hugepages-");
  if (const auto rule = api::CheckQualifiedName(name)) {
    value.Reject(fmt::format("Invalid resource name: {}", *rule));
  } else if (name == api::kSlotEgress || name == api::kSlotIngress) {
    value.Reject("Invalid resource name: use spec.bandwidth");
  } else if (api::IsADeviceResource(name)) {
    value.Reject("Invalid resource name: use spec.devices");
  } else if (name == "gpu") {
    value.Reject("Invalid resource name: a device has its maker's prefix, as in nvidia.com/gpu");
  } else if (!native && !extended) {
    value.Reject("Invalid resource name: " +
                 Suggest(name, {api::kCpu, api::kMemory, api::kEphemeralStorage, "hugepages-SIZE",
                                "DOMAIN/NAME"}));
  }
  const api::Quantity quantity = value.Quantity().value_or(api::Quantity());
  if (quantity < api::Quantity()) value.Invalid("must not be negative");
  if (extended && quantity != api::Quantity::FromUnits(quantity.Units())) {
    value.Invalid("must be a whole number");
  } else if (name != api::kCpu && value.IsString() && value.View().ends_with('m')) {
    value.Warn("m means thousandths of a byte; Mi or M was probably meant");
  }
}

void Describe(Fields& fields, api::Additions& added) {
  fields.Optional("resources", "Requests, such as an injected sidecar's.", added.requests,
                  {.max = 64, .each = &kQuantity, .entry = CheckSlotResource});
  fields.Optional("nodeSelector", "Labels that a node must have.", added.node_selector,
                  {.entry = CheckLabel});
  fields.Optional("tolerations", "Taints that the pod tolerates.", added.tolerations);
  fields.Optional("schedulerName", "In place of default-scheduler.", added.scheduler_name,
                  {.max = 253});
}

void Describe(Fields& fields, Reservation::Like& like) {
  static constexpr std::string_view kKinds[] = {
      "Deployment", "StatefulSet",           "Job", "CronJob", "PodTemplate",
      "ReplicaSet", "ReplicationController", "Pod"};
  fields.Required("kind", "The workload's kind.", like.workload.kind, {.choices = kKinds});
  fields.Required("name", "Its name, in this namespace.", like.workload.name, kObjectName);
  fields.Optional("additions",
                  "What webhooks add to its pods, for as long as it has had none to show that.",
                  like.additions);
}

void Describe(Fields& fields, Reservation::Controller& controller) {
  fields.Required("kind", "The controller's kind, such as Deployment.", controller.kind,
                  {.min = 1, .max = 63, .check = CheckKindName});
  fields.Required("name", "The controller's name.", controller.name, {.min = 1, .max = 253});
}

void Describe(Fields& fields, Reservation::Owner& owner) {
  auto selector = OwnerAs<api::LabelSelector>(owner);
  auto controller = OwnerAs<Reservation::Controller>(owner);
  auto placeholder = OwnerAs<Reservation::Placeholder>(owner).value_or(Reservation::Placeholder());
  auto pod = OwnerAs<Reservation::PodName>(owner).value_or(Reservation::PodName());
  auto annotated = OwnerAs<Reservation::Annotations>(owner).value_or(Reservation::Annotations());
  static constexpr Rules kAnnotationValue{.max = Reservation::Annotations::kLongestValue};
  fields.Optional("selector", "Pods with these labels. An empty selector matches every pod.",
                  selector, {.atomic = true});
  fields.Optional("controller",
                  "Pods that this object controls. ReplicaSets and Jobs are followed to their "
                  "owners, so a Deployment or a CronJob can be named.",
                  controller);
  fields.Optional("placeholder", "Pods whose annotation berth.dev/placeholder has this value.",
                  placeholder.key, {.min = 1, .max = 253});
  fields.Optional("pod", "The pod of this name.", pod.name, kObjectName);
  fields.Optional(
      "annotations", "Pods that have all of these annotations.", annotated.all,
      {.min = 1, .max = 8, .each = &kAnnotationValue, .entry = CheckAnnotationKey, .atomic = true});
  fields.Rule(
      "[has(self.selector), has(self.controller), has(self.placeholder), has(self.pod), "
      "has(self.annotations)].exists_one(set, set)",
      "set exactly one of selector, controller, placeholder, pod and annotations");
  const std::array ways = {"selector", "controller", "placeholder", "pod", "annotations"};
  if (std::ranges::count_if(ways, [&](auto way) { return static_cast<bool>(fields[way]); }) != 1) {
    fields.input().Invalid(
        "must have exactly one of selector, controller, placeholder, pod and annotations");
  }
  owner = pod;
  if (fields["annotations"]) owner = annotated;
  if (fields["placeholder"]) owner = placeholder;
  if (fields["controller"]) owner = *controller;
  if (fields["selector"]) owner = *selector;
}

void Describe(Fields& fields, Reservation::Group& group) {
  fields.Required("name", "The same in each Reservation of the group.", group.name, kObjectName);
  fields.Required("size", "How many Reservations the group has. None holds room until all exist.",
                  group.size, {.min = 1, .max = Reservation::Group::kMaxSize});
}

void Describe(Fields& fields, Reservation::Lend& lend) {
  fields.Defaulted("graceSeconds",
                   "The longest terminationGracePeriodSeconds that a borrower may have, and so the "
                   "longest that an owner waits for one.",
                   lend.grace_seconds, {.min = 0, .max = 86400, .written = true});
  fields.Optional("namespaceSelector", "Only pods of namespaces with these labels may borrow.",
                  lend.namespaces, {.atomic = true});
}

void Describe(Fields& fields, Reservation::Booking& booking) {
  Reservation::Booking::Terms& terms = booking.terms;
  fields.Required("startAt", "When the window opens.", terms.start);
  fields.Optional("expiresAt", "When it ends.", terms.end);
  DescribeAtEnd(fields, terms.at_end);
  fields.Optional("count", "The number of slots.", terms.count, {.written = true});
  fields.Optional("resources", "The size of each.", terms.size, {.each = &kAsString});
  fields.Optional("placement", "spec.placement as it was booked.",
                  [&] { DescribeWhere(fields, terms); });
  fields.Optional("deviceSelectors", "Those of spec.devices as they were booked, by class.",
                  terms.placement.device_selectors);
  fields.Optional("nodes", "The node of each slot that has yet to open.", booking.nodes);
}

void Describe(Fields& fields, Reservation::Predecessor& pod) {
  const auto workload = [&] {
    auto& it = pod.workload ? *pod.workload : pod.workload.emplace();
    fields.Required("kind", "Its kind.", it.kind, {.max = 253, .check = CheckKindName});
    fields.Required("name", "Its name.", it.name, {.max = 253, .check = CheckNotEmpty});
  };
  fields.Required("name", "The pod's name.", pod.name,
                  {.max = 253, .name = api::CheckDnsSubdomain});
  fields.Required("uid", "The pod's UID.", pod.uid, {.max = 253, .check = CheckNotEmpty});
  fields.Optional("workload", "The top of the pod's chain of controllers.", workload,
                  {.written = pod.workload.has_value()});
  fields.Optional("boundToNode",
                  "A volume ties the pod to its node, so the ttl stops while that is cordoned.",
                  pod.bound_to_node, {.written = true});
  fields.Optional("terminating",
                  "The pod had activeDeadlineSeconds, so the hold counts against quotas of the "
                  "scope Terminating.",
                  pod.has_deadline);
}

namespace {

void DescribeWhatIsHeld(Fields& fields, Reservation::Spec& spec) {
  fields.Optional(
      "like",
      "The workload whose next pod each slot is shaped and placed as. resources, bandwidth, "
      "placement, owners and priorityClassName default from that pod, and follow its edits.",
      spec.like);
  DescribeSlotSize(fields, spec);
  fields.Defaulted("count",
                   "The number of slots, adopted ones included. `kubectl scale` changes it.",
                   spec.count, {.min = 0, .max = Reservation::kMaxCount});
  fields.Optional("minCount",
                  "Hold nothing until this many slots fit. More than count means all of them.",
                  spec.min_count, {.min = 1, .max = Reservation::kMaxCount});
  // No error, since `kubectl scale` must be able to go below it.
  if (spec.min_count > std::max<int64_t>(spec.count, 1)) {
    fields["minCount"].Warn("is more than count, and so means all of count");
  }
  fields.Optional("placement",
                  "Which nodes may hold a slot, in the terms of a pod's spec. With like, it "
                  "narrows down the pod's own nodes. Editable only while Upcoming or Expired.",
                  [&] { DescribeWhere(fields, spec); });
  if (fields["like"] && fields["placement"]["tolerations"]) {
    fields["placement"]["tolerations"].Warn(
        "has no effect with like: slots tolerate what the pod does");
  }
  DescribeWho(fields, spec);
  if (spec.adopt && spec.placement.may_offload)
    fields["placement"]["offload"].Reject("Forbidden: a Pool that adopts has its slots at home");
  DescribePlaceInTheCalendar(fields, spec);
}

}  // namespace

void DescribeSpecOfWindows(Fields& fields, Reservation::Spec& spec) {
  DescribeWhatIsHeld(fields, spec);
  fields.Optional("leadTime", "How long before each window to begin.", spec.lead_time, kSpan);
  DescribePriority(fields, spec);
  fields.Rule("!(has(self.firm) && self.firm) || has(self.atEnd) && self.atEnd == 'Evict'",
              "a firm schedule needs atEnd: Evict, or each window would block the next", ".atEnd");
  if (spec.firm && spec.at_end != Reservation::AtEnd::kEvict)
    fields["atEnd"].Reject(
        "Required value: must be Evict, or each firm window would block the next");
}

void Describe(Fields& fields, Reservation::Spec& spec) {
  DescribeWhatIsHeld(fields, spec);
  fields.Rule(IsPoolInCel("self") + " == " + IsPoolInCel("oldSelf"),
              "reuse is immutable; if you add or remove like or adopt, state the reuse that it has",
              ".reuse");
  DescribeWhen(fields, spec);
  DescribePriority(fields, spec);
  DescribeGroup(fields, spec);
  fields.Optional("replaces",
                  "Set by Berth in a hold on delete: the pod whose room this keeps. The ttl counts "
                  "from when that pod is gone.",
                  spec.replaces, {.immutable = true});
  fields.Rule("!(has(self.replaces) && has(self.like))", "set replaces or like, not both");
  if (fields["replaces"] && fields["like"])
    fields["like"].Reject("Forbidden: a hold on delete keeps the size of its pod");
  if (spec.replaces && (spec.firm || spec.lend || spec.at_end != Reservation::AtEnd::kKeep))
    fields["replaces"].Reject("Forbidden: a hold on delete takes no firm, atEnd or lend");
  if (spec.replaces &&
      (spec.placement.node_name.empty() || !spec.ttl || spec.count > 1 || spec.start_at)) {
    fields["replaces"].Reject(
        "Forbidden: needs placement.nodeName, a ttl, a count of 1 and no startAt");
  }
}

void Describe(Fields& fields, Reservation& reservation) {
  fields.Kind({.doc = "A Reservation holds room on nodes for pods that do not exist yet. The room "
                      "comes in equal slots, which only the Reservation's owners may claim.",
               .short_names = {"rsv"},
               .columns = {{"Phase", ".status.phase"},
                           {"Count", ".spec.count", "integer"},
                           {"Held", ".status.held", "integer"},
                           {"Claimed", ".status.claimed", "integer"},
                           {"Reuse", ".status.reuse"},
                           {"Expires", ".status.expiresAt"},
                           {"Booked", R"(.status.conditions[?(@.type=="Booked")].status)"},
                           {.name = "Starts", .path = ".spec.startAt", .wide = true},
                           {.name = kReasonColumn.name, .path = kReasonColumn.path, .wide = true},
                           kMessageColumn,
                           kAgeColumn},
               .scale = {".spec.count", ".status.held"}});
  fields.Required("spec", "What to hold, where, for whom and for how long.", reservation.spec);
  FreezeOnceStarted(fields);
  reservation.errors = fields.input().errors();
  fields.Optional("status", "What is held now. Berth writes it, and reads it back after a restart.",
                  reservation.status);
}

std::string EncodeNew(Reservation made, const api::Kind* kind_of_controller) {
  nlohmann::json object =
      WritePart(Reservation::kKind, {.name = made.meta.name}, "spec", DeclarationOf(made));
  nlohmann::json& meta = object["metadata"];
  for (const auto& [key, value] : made.meta.labels) meta["labels"][key] = value;
  for (const auto& [key, value] : made.meta.annotations) meta["annotations"][key] = value;
  if (kind_of_controller != nullptr) {
    meta["ownerReferences"].push_back({{"apiVersion", kind_of_controller->api_version},
                                       {"kind", kind_of_controller->name},
                                       {"name", made.meta.controller->name},
                                       {"uid", made.meta.controller->uid},
                                       {"controller", true}});
  }
  Reservation::Spec blank;
  nlohmann::json defaults = Write(DeclarationOf(blank));
  if (made.spec.like) defaults["reuse"] = "Pool";
  for (const auto& [name, value] : defaults.items()) {
    if (object["spec"].value(name, value) == value) object["spec"].erase(name);
  }
  return Dump(object);
}

}  // namespace berth::codec
