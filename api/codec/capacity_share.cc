#include "api/codec/capacity_share.h"

#include "api/codec/offer.h"

namespace berth::codec {

void Describe(Fields& fields, api::CapacityShare::Spec& spec) {
  fields.Required("clusterId",
                  "What the consumer calls this cluster. It also names the offer, and the Secret "
                  "beside it that leads here.",
                  spec.cluster_id, ClusterIdRules(/*immutable=*/true));
  fields.Required("kubeConfigRef",
                  "The Secret in Berth's namespace whose key kubeconfig leads to the consumer. A "
                  "ResourceOffer goes into the namespace that the kubeconfig names.",
                  [&] { fields.Required("name", "The Secret's name.", spec.secret, kObjectName); });
  fields.Defaulted("offerKind", "The kind of the offer.", spec.offer_kind,
                   {.choices = api::CapacityShare::kOfferKindNames, .immutable = true});
  fields.Required("namespace",
                  "Where the consumer's pods run here. Pods in it don't count against the offer.",
                  spec.ns, {.min = 1, .max = 63, .name = api::CheckDnsLabel});
  fields.Optional(
      "percentage",
      "How much of what is free to offer, rounded down. 30 unless resources or reservation is set.",
      spec.percentage, {.min = 0, .max = 100});
  fields.Optional("resources", "Fixed amounts, as far as they are free. They override percentage.",
                  spec.resources, {.max = 64, .each = &kQuantity, .entry = CheckAllocatable});
  fields.Optional("reservation",
                  "Offer exactly what this Pool Reservation in the namespace holds. One of its "
                  "owners must select the label berth.dev/twin=true.",
                  spec.reservation, kObjectName);
  fields.Rule("!has(self.reservation) || !has(self.percentage)",
              "a reservation is offered whole, so percentage may not be set");
  if (!spec.reservation.empty() && (spec.percentage || !spec.resources.empty())) {
    fields["reservation"].Invalid(
        "is offered whole, so neither percentage nor resources may be set");
  }
  fields.Optional("nodeSelector",
                  "Only nodes with these labels count, and the consumer's pods go there.",
                  spec.node_selector, {.max = 32, .entry = CheckLabel});
  fields.Optional(
      "toleratedTaints",
      "Keys of taints that the consumer's pods tolerate. Nodes with others don't count.",
      spec.tolerated_taints, {.max = 32, .unique_by = "", .each = &kLabelKey});
  fields.Optional("priorityClassName",
                  "The PriorityClass of the consumer's pods. The namespace's quota must allow it.",
                  spec.priority_class, kObjectName);
  fields.Optional(
      "allowHolds",
      "Tells the consumer that it may keep Reservations in the namespace, for which it needs the "
      "rights too. They end with the offer. It has no effect with reservation.",
      spec.allows_holds);
  fields.Optional("prices", "The price of each resource, per hour of a core, a GiB or a device.",
                  spec.prices, {.max = 64, .each = &kQuantity, .entry = CheckAmount});
  fields.Optional("labels", "Labels for the consumer's virtual node.", spec.labels,
                  {.max = 64, .entry = CheckLabel});
  fields.Optional("limitRange", "The least and the most that a pod or a container may ask for.",
                  [&] { DescribeLimitRange(fields, spec.limits, /*only_honoured=*/true); });
  fields.Defaulted("ttl",
                   "How long the offer lasts unless it is renewed, which it is at a third of that.",
                   spec.ttl, kShortSpan);
  if (spec.ttl < std::chrono::seconds(5)) fields["ttl"].Invalid("must be at least 5s");
}

void Describe(Fields& fields, api::CapacityShare::Status& status) {
  DescribeObservedGeneration(fields, status.observed_generation);
  fields.Optional("verdict", "What the consumer made of the offer. Empty while it has not decided.",
                  status.verdict, {.choices = api::Offer::kPhaseNames, .written = true});
  fields.Optional("offered", "The capacity on offer.", status.offered,
                  {.each = &kAsString, .written = true});
  fields.Optional("expiresAt", "When the offer expires, unless it is renewed.", status.expires_at);
  DescribeConditions(fields, "Ready is True while the consumer has an up-to-date offer.",
                     status.conditions);
}

void Describe(Fields& fields, api::CapacityShare& share) {
  fields.Kind({.doc = "A CapacityShare keeps an offer of some of this cluster's room in another "
                      "cluster, the consumer. Deleting it withdraws the offer.",
               .short_names = {"share", "shares"},
               .columns = {{"CPU", ".status.offered.cpu"},
                           {"Memory", ".status.offered.memory"},
                           {"Verdict", ".status.verdict"},
                           kReadyColumn,
                           kAgeColumn,
                           kMessageColumn}});
  fields.Required("spec", "What is offered, and to whom.", share.spec);
  share.errors = fields.input().errors();
  fields.Optional("status", "The offer as the consumer last had it.", share.status);
}

}  // namespace berth::codec
