#include "api/codec/titus.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"

namespace berth::codec {
namespace {

class TitusPod : public testing::Test {
 protected:
  static std::string JsonOf(std::string_view yaml) { return YamlToJson(yaml).value().at(0).json; }

  nlohmann::json Parse(std::string_view annotations, std::string_view containers = "") {
    const std::string yaml =
        fmt::format("{{metadata: {{name: web, annotations: {{{}}}}}, spec: {{containers: [{}]}}}}",
                    annotations, containers);
    return DecodeTitus(document.Parse(JsonOf(yaml)).value());
  }

  Document document{Document::Mode::kStrict};
};

TEST_F(TitusPod, AnyOtherPodIsLeftAlone) {
  EXPECT_TRUE(Parse("iam.amazonaws.com/role: r, notnetflix.com/a: b").is_null());
}

TEST_F(TitusPod, ADurationHasNoDays) {
  Parse("log.netflix.com/upload-check-interval: 1d");
  EXPECT_THAT(api::ToString(document.errors()), testing::HasSubstr("a duration in h, m or s"));
}

TEST_F(TitusPod, EachTypeIsParsed) {
  EXPECT_EQ(Parse(R"(pod.netflix.com/fuse-enabled: T, pod.netflix.com/oom-score-adj: '-2000',
      pod.netflix.com/hostname-style: '', network.netflix.com/subnet-ids: 'a, b,',
      v3.job.titus.netflix.com/accepted-timestamp-ms: '18446744073709551615',
      log.netflix.com/upload-check-interval: 1.5s, log.netflix.com/upload-regexp: '\pL+',
      kubernetes.io/egress-bandwidth: 10M, pod.titus.netflix.com/scheduled-in-trough: 'false')"),
            nlohmann::json::parse(R"({"fuseEnabled": true, "oomScoreAdj": -2000,
      "hostnameStyle": "", "subnetIds": ["a", "b", ""],
      "jobAcceptedTimestampMs": 18446744073709551615, "logUploadCheckSeconds": 1.5,
      "logUploadRegexp": "\\pL+", "egressBandwidth": 10000000, "scheduledInTrough": true})"));
  EXPECT_EQ(api::ToString(document.errors()), "");
}

TEST_F(TitusPod, EveryBadValueIsNamedAtOnceAndTheGoodOnesStillCount) {
  const api::StringMap bad = {
      {"pod.netflix.com/kvm-enabled", "yes"},
      {"pod.netflix.com/sched-policy", ""},
      {"pod.netflix.com/hostname-style", "EC2"},
      {"pod.netflix.com/pod-schema-version", "+1"},
      {"pod.netflix.com/oom-score-adj", "2147483648"},
      {"v3.job.titus.netflix.com/accepted-timestamp-ms", "-1"},
      {"log.netflix.com/upload-threshold-time", "5"},
      {"log.netflix.com/upload-regexp", "a(?=b)"},
      {"scheduler.titus.netflix.com/spreading-req", "packed"},
      {"scheduler.titus.netflix.com/sched-latency-req", "slow"},
      {"service.netflix.com/proxy.enabled", "true"},
      {"service.netflix.com/proxy.new.enabled", "true"},
      {"service.netflix.com/proxy.v1.enabled", "on"},
      {"service.netflix.com/proxy.v1.image", "registry.example:5000/proxy"},
      {"logs.platform-sidecars.netflix.com", "true"},
      {"mesh.platform-sidecars.netflix.com", "maybe"},
  };
  std::string annotations = "workload.netflix.com/name: shop";
  for (const auto& [key, value] : bad) annotations += fmt::format(", {}: '{}'", key, value);
  EXPECT_EQ(Parse(annotations)["workloadName"], "shop");
  EXPECT_EQ(document.errors().size(), bad.size());
  for (const auto& [key, value] : bad) {
    EXPECT_THAT(api::ToString(document.errors()), testing::HasSubstr("[" + key + "]: Invalid"));
  }
}

TEST_F(TitusPod, SidecarsAreGroupedAndThoseSwitchedOffAreLeftOut) {
  EXPECT_EQ(Parse(R"(service.netflix.com/proxy.v2.enabled: '1', service.netflix.com/dns.3.other: x,
      service.netflix.com/proxy.v2.image: 'registry.example:5000/team/proxy:1.2',
      logs.platform-sidecars.netflix.com: 'true', logs.platform-sidecars.netflix.com/channel: beta,
      logs.platform-sidecars.netflix.com/arguments: '{', off.platform-sidecars.netflix.com: 'F')")
                .dump(),
            JsonOf(R"({platformSidecars: {logs: {channel: beta, arguments: '{'}}, sidecars: {
      dns.3: {name: dns, version: 3}, proxy.v2: {name: proxy, version: 2, enabled: true,
      image: 'registry.example:5000/team/proxy:1.2'}}})"));
}

TEST_F(TitusPod, AContainersOlderImageTagWins) {
  EXPECT_EQ(Parse("a.containers.netflix.com/image-tag: new, pod.titus.netflix.com/image-tag-a: old,"
                  "x.containers.netflix.com/image-tag: new, pod.titus.netflix.com/image-tag-x: old,"
                  "b.containers.netflix.com/platform-sidecar: logs")["containers"]
                .dump(),
            JsonOf(R"({a: {imageTag: old, annotations: {image-tag: new}},
      x: {imageTag: old, annotations: {image-tag: new}},
      b: {isPlatformSidecar: true, annotations: {platform-sidecar: logs}}})"));
}

TEST_F(TitusPod, TheMainContainerIsNamedLikeThePodElseMainElseItIsTheFirst) {
  const auto main_of = [&](std::string_view containers) {
    return Parse("workload.netflix.com/name: shop", containers)["mainContainer"].dump();
  };
  EXPECT_EQ(main_of("{name: main}, {name: web, tty: true, resources: {limits: {titus/gpu: 2}}}"),
            JsonOf("{name: web, tty: true, limits: {titus/gpu: '2'}}"));
  EXPECT_EQ(main_of("{name: a}, {name: main}"), JsonOf("name: main"));
  EXPECT_EQ(main_of("{name: a}, {name: b}"), JsonOf("name: a"));
}

TEST_F(TitusPod, AnOverlongRegularExpressionIsNotCompiled) {
  Parse("log.netflix.com/upload-regexp: " + std::string(4097, 'a'));
  EXPECT_THAT(api::ToString(document.errors()), testing::HasSubstr("at most 4096 bytes"));
}

}  // namespace
}  // namespace berth::codec
