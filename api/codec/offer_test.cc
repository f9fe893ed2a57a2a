#include "api/codec/offer.h"

#include <gmock/gmock.h>

#include "api/codec/capacity_share.h"
#include "api/codec/offer_policy.h"
#include "api/codec/yaml.h"
#include "base/file.h"

namespace berth::codec {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

template <typename T>
T DecodeStrictYaml(std::string_view yaml) {
  Document document(Document::Mode::kStrict);
  return Decode<T>(document.Parse(YamlToJson(yaml).value().at(0).json).value());
}

std::string OfferErrors(std::string_view cluster_id, std::string_view more_spec) {
  return ToString(DecodeStrictYaml<api::Advertisement>(fmt::format(R"(
metadata: {{name: east}}
spec:
  clusterId: {}
  kubeConfigRef: {{name: east}}
  timestamp: "2027-01-01T00:00:00Z"
  timeToLive: "2027-01-01T00:30:00Z"
  {})",
                                                                   cluster_id, more_spec))
                      .errors);
}

TEST(OfferCodec, ReadsTheSamples) {
  const auto offer =
      DecodeStrictYaml<api::ResourceOffer>(ReadFile("config/samples/resourceoffer.yaml").value());
  EXPECT_THAT(offer.errors, IsEmpty());
  EXPECT_EQ(offer.spec.cluster_id, "west");
  EXPECT_EQ(offer.spec.capacity.at("nvidia.com/gpu").Units(), 2);
  EXPECT_EQ(offer.spec.terms.prices.at("cpu").Millis(), 40);

  const auto policy =
      DecodeStrictYaml<api::OfferPolicy>(ReadFile("config/samples/offerpolicy.yaml").value());
  EXPECT_THAT(policy.errors, IsEmpty());
  EXPECT_EQ(policy.spec.max_accepted, 3);
  EXPECT_FALSE(policy.spec.allowed_clusters);
}

TEST(OfferCodec, NamesEveryAmountThatNoNodeCouldHave) {
  EXPECT_THAT(OfferErrors("east", "resourceQuota: {hard: {cpu: -1, memory: 8Ei, pods: 1.5}}"),
              AllOf(HasSubstr("spec.resourceQuota.hard"), HasSubstr("must not be negative"),
                    HasSubstr("must be at most"), HasSubstr("must be a whole number")));
}

TEST(OfferCodec, RefusesAClusterIdThatCannotNameANode) {
  EXPECT_THAT(OfferErrors("../nodes", ""), HasSubstr("spec.clusterId: Invalid value"));
  EXPECT_THAT(OfferErrors(std::string(59, 'a'), ""), HasSubstr("at most 58"));
}

TEST(OfferCodec, ReadsBackTheStatusThatItWrites) {
  const api::Offer::Status status{.phase = api::Offer::Phase::kAccepted,
                                  .node = "liqo-east",
                                  .kubelet = {"berth-system", "berth"}};
  const std::string advertisement = EncodeStatusUpdate({.name = "east"}, status);
  const std::string offer = EncodeStatusUpdate({.ns = "peers", .name = "east"}, status);
  EXPECT_EQ(DecodeStrictYaml<api::Advertisement>(advertisement).status, status);
  EXPECT_EQ(DecodeStrictYaml<api::ResourceOffer>(offer).status, status);
}

TEST(OfferCodec, ReadsBackTheTermsThatItWrites) {
  const api::ResourceList some = api::ParseResourceList("cpu=1500m,memory=2Gi").value();
  const api::Offer offer{
      .meta = {.name = "east"},
      .spec = {.cluster_id = "east",
               .terms = {some,
                         api::WithKinds(api::ParseRooms("cpu=4;cpu=1,x.io/gpu=1").value(),
                                        "3*linux/arm64;1*/")
                             .value(),
                         {.container = {.max = some}},
                         api::PodSecurity::kBaseline,
                         true},
               .placement = {
                   {{"pool", "a"}, {"spot", ""}}, {"x.io/gpu"}, true, "low", "guests", "u-1"}}};
  const auto read = DecodeStrictYaml<api::Advertisement>(EncodeOffer(offer, Time()));
  EXPECT_THAT(read.errors, IsEmpty());
  EXPECT_TRUE(read.spec == offer.spec);
}

TEST(OfferCodec, NamesAPropertyThatItCannotRead) {
  EXPECT_THAT(
      OfferErrors("east", "properties: {berth.dev/node-room: cpu, berth.dev/node-selector: a}"),
      AllOf(HasSubstr("berth.dev/node-room"), HasSubstr("RESOURCE=QUANTITY"),
            HasSubstr("berth.dev/node-selector")));
  for (const char* kinds : {"2", "0*linux/amd64", "1*a b/c", "1*/;1*/"}) {
    EXPECT_THAT(
        OfferErrors(
            "east",
            fmt::format("properties: {{berth.dev/node-room: cpu=1, berth.dev/node-kinds: '{}'}}",
                        kinds)),
        HasSubstr("berth.dev/node-kinds"));
  }
}

TEST(CapacityShareCodec, NamesEachBadField) {
  const auto share = DecodeStrictYaml<api::CapacityShare>(R"(
spec: {clusterId: West, kubeConfigRef: {}, reservation: held, resources: {x.io/gpu: 0.5}, ttl: 1s})");
  for (const char* field :
       {"clusterId", "kubeConfigRef.name", "namespace", "reservation", "resources", "ttl"}) {
    EXPECT_THAT(ToString(share.errors), HasSubstr(std::string("spec.") + field));
  }
}

TEST(OfferPolicyCodec, ReadsASingleAddressAsARange) {
  const auto policy = DecodeStrictYaml<api::OfferPolicy>(
      "{metadata: {name: default}, spec: {allowedServers: [10.0.0.0/8, 10.1.2.3, 'fd00::1']}}");
  EXPECT_THAT(policy.errors, IsEmpty());
  EXPECT_THAT(policy.spec.allowed_servers.value(),
              testing::ElementsAre("10.0.0.0/8", "10.1.2.3/32", "fd00::1/128"));
}

TEST(OfferPolicyCodec, NamesEachBadField) {
  const auto policy = DecodeStrictYaml<api::OfferPolicy>(R"(
metadata: {name: strict}
spec: {allowedServers: [example.com], allowedLabels: ["*.io/a"], approved: [{name: east}]})");
  EXPECT_THAT(ToString(policy.errors),
              AllOf(HasSubstr("metadata.name"), HasSubstr("spec.allowedServers[0]"),
                    HasSubstr("spec.allowedLabels[0]"), HasSubstr("spec.approved[0].clusterId")));
}

}  // namespace
}  // namespace berth::codec
