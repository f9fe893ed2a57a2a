#include "api/codec/offer_policy.h"

#include <arpa/inet.h>

#include "api/codec/offer.h"
#include "base/text.h"

namespace berth::codec {
namespace {

using api::OfferPolicy;

void CheckLabelPattern(Value pattern) {
  std::string example = pattern.String();
  if (example.ends_with('*')) example.back() = 'x';
  if (api::CheckQualifiedName(example)) {
    pattern.Invalid("must be a label key, or the start of one followed by *");
  }
}

// A single address becomes the range that holds only it.
std::string DecodeAddressRange(Value range) {
  const std::vector<std::string_view> parts = Split(range.View(), '/');
  const bool is_v6 = parts[0].find(':') != std::string_view::npos;
  const int64_t bits = is_v6 ? 128 : 32;
  const int64_t length = parts.size() == 1 ? bits : ParseInteger(parts[1]).value_or(-1);
  in6_addr address{};
  if (parts.size() > 2 || length < 0 || length > bits ||
      inet_pton(is_v6 ? AF_INET6 : AF_INET, std::string(parts[0]).c_str(), &address) != 1) {
    range.Invalid("must be an IP address or a CIDR range, such as 10.0.0.0/8");
  }
  return fmt::format("{}/{}", parts[0], length);
}

}  // namespace

void Describe(Fields& fields, OfferPolicy::OfferReference& offer) {
  fields.Required("name", "The offer's name.", offer.name, kObjectName);
  fields.Optional("namespace", "The namespace of a ResourceOffer. Absent for an Advertisement.",
                  offer.ns, {.max = 63, .name = api::CheckDnsLabel});
  fields.Required("clusterId", "The offer's clusterId.", offer.cluster_id,
                  ClusterIdRules(/*immutable=*/false));
}

void Describe(Fields& fields, OfferPolicy::Spec& spec) {
  static constexpr Rules kCluster = ClusterIdRules(/*immutable=*/false);
  static constexpr Rules kLabel{.min = 1, .max = 317, .check = CheckLabelPattern};
  static constexpr Rules kServer{.min = 2, .max = 49};
  fields.Defaulted("acceptPolicy",
                   "AutoAcceptMax accepts offers that pass the other rules. Manual also wants them "
                   "listed in approved.",
                   spec.accept, {.choices = OfferPolicy::kAcceptNames});
  fields.Optional("maxAccepted",
                  "The most offers to accept at once; no limit if absent. Lowering it revokes "
                  "nothing. A freed place goes to the cheapest offer, then the oldest.",
                  spec.max_accepted, {.min = 0});
  if (spec.max_accepted > INT32_MAX)
    spec.max_accepted = fields["maxAccepted"].IntegerIn(0, INT32_MAX);
  fields.Optional("allowedClusters",
                  "The clusterIds to accept offers from. Absent allows all; empty allows none.",
                  spec.allowed_clusters, {.max = 1024, .unique_by = "", .each = &kCluster});
  fields.Optional(
      "maxPrices",
      "The highest price to accept for each resource, per hour of a core, a GiB or a device.",
      spec.max_prices, {.max = 64, .each = &kQuantity, .entry = CheckAmount});
  fields.Optional(
      "allowedLabels",
      "The label keys that an offer may put on its node; a final * matches any ending. If absent, "
      "kubernetes.io/os, kubernetes.io/arch and every key outside kubernetes.io and k8s.io. Labels "
      "that grant a role or a restriction are never allowed.",
      spec.allowed_labels, {.max = 256, .unique_by = "", .each = &kLabel});
  fields.Optional("allowedServers",
                  "The addresses or CIDR ranges that a peer's API server may resolve to. Absent "
                  "allows all; empty allows none. Link-local addresses are never allowed, and "
                  "loopback ones only with --allow-loopback-peers.",
                  spec.allowed_servers, {.max = 256, .unique_by = "", .each = &kServer});
  if (spec.allowed_servers) spec.allowed_servers = fields["allowedServers"].Map(DecodeAddressRange);
  fields.Optional("unschedulableTimeout",
                  "How long a pod may wait on a virtual node because the peer refuses it or has no "
                  "room. A pod that has a controller is then failed, so that it is placed again. "
                  "5m if absent; 0s waits for ever.",
                  spec.unschedulable_timeout, kShortSpan);
  fields.Optional("drainTimeout",
                  "How long pods may run on once their offer has expired or was withdrawn, while "
                  "the peer's API server answers. 1h if absent.",
                  spec.drain_timeout, kShortSpan);
  fields.Optional(
      "approved",
      "The offers that may be accepted under Manual, or though no admin is behind their namespace.",
      spec.approved, {.max = 1024});
  fields.Optional("refused",
                  "The offers to refuse under either policy, even if they are approved. An entry "
                  "without a namespace applies in every namespace.",
                  spec.refused, {.max = 1024});
}

void Describe(Fields& fields, OfferPolicy& policy) {
  constexpr std::string_view kOnlyOne = "the only OfferPolicy that Berth reads is named default";
  fields.Kind(
      {.doc = "The OfferPolicy named default decides which Advertisements and ResourceOffers this "
              "cluster accepts, and how far it trusts them. Without one, the defaults apply.",
       .short_names = {"opol"},
       .columns = {{"Policy", ".spec.acceptPolicy"},
                   {"Max", ".spec.maxAccepted", "integer"},
                   {"Accepted", ".status.accepted", "integer"},
                   kReadyColumn,
                   kAgeColumn}});
  fields.Defaulted("spec",
                   "The rules. A change applies at once, to accepted offers too, except that "
                   "neither acceptPolicy, approved nor maxAccepted revokes an acceptance.",
                   policy.spec);
  fields.Rule("self.metadata.name == 'default'", kOnlyOne);
  if (policy.meta.name != OfferPolicy::kName) fields["metadata"]["name"].Invalid(kOnlyOne);
  policy.errors = fields.input().errors();
  fields.Optional("status", "Whether the policy is in force.", [&] {
    DescribeObservedGeneration(fields, policy.status.observed_generation);
    fields.Optional("accepted", "The number of accepted offers.", policy.status.accepted,
                    {.written = true});
    DescribeConditions(fields,
                       "Ready is True while this spec is in force. While it is False, accepted "
                       "offers stay and no other is accepted.",
                       policy.status.conditions);
  });
}

}  // namespace berth::codec
