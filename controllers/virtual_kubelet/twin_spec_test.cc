#include "controllers/virtual_kubelet/twin_spec.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "api/offloading.h"

namespace berth::virtual_kubelet {
namespace {

using nlohmann::json;

json JsonOf(std::string_view yaml) { return json::parse(codec::YamlToJson(yaml)->at(0).json); }

HomePod HomePodOf(std::string_view spec) {
  json pod = JsonOf(R"(metadata: {namespace: shop, name: web, uid: "1", labels: {app: web, v: "2"},
    annotations: {note: private}, ownerReferences: [{kind: Job, controller: true}]})");
  pod["spec"] = JsonOf(spec);
  codec::Document document;
  return codec::Decode<HomePod>(document.Parse(pod.dump()).value());
}

json TwinFor(std::string_view spec, const api::TwinPlacement& placement = {}) {
  const api::ObjectMeta node{.name = "liqo-west",
                             .labels = {{"region", "west"}, {"kubernetes.io/arch", "amd64"}}};
  return json::parse(TwinSpecOf(HomePodOf(spec), placement, "here", node).pod);
}

TEST(TwinSpec, TheSpecTravelsWholeLessWhatIsLocal) {
  const std::string travelling = R"(
restartPolicy: Never
hostname: chosen
runtimeClassName: gvisor
fieldOfALaterRelease: {kept: true}
initContainers: [{name: init, image: a, restartPolicy: Always}]
containers: [{name: app, image: b, lifecycle: {preStop: {sleep: {seconds: 1}}}}]
volumes: [{name: scratch, emptyDir: {medium: Memory}}]
)";
  json spec = TwinFor(travelling + R"(
nodeName: liqo-west
schedulerName: berth
serviceAccountName: admin
priorityClassName: high
priority: 9
tolerations: [{operator: Exists}])")["spec"];
  EXPECT_EQ(spec["automountServiceAccountToken"], false);
  for (const char* added : {"affinity", "automountServiceAccountToken", "enableServiceLinks",
                            "nodeSelector", "schedulingGates"}) {
    EXPECT_EQ(spec.erase(added), 1) << added;
  }
  EXPECT_EQ(spec, JsonOf(travelling));
}

TEST(TwinSpec, NoLabelOwnerOrOtherAnnotationTravels) {
  const std::string metadata = TwinFor("containers: []")["metadata"].dump();
  for (const char* word : {"app", "Job", "private"}) {
    EXPECT_THAT(metadata, testing::Not(testing::HasSubstr(word)));
  }
}

TEST(TwinSpec, EveryReferenceLeadsToACopyAndTheTokenStays) {
  const TwinSpec twin_spec = TwinSpecOf(HomePodOf(R"(
imagePullSecrets: [{name: original-1}]
containers:
- name: app
  envFrom: [{secretRef: {name: original-2}}, {configMapRef: {name: original-2, optional: true}}]
  env:
  - valueFrom: {secretKeyRef: {name: original-3, optional: true}}
  - valueFrom: {configMapKeyRef: {name: original-4}}
  volumeMounts: [{name: kube-api-access-x}]
volumes:
- {name: a, secret: {secretName: original-3}}
- {name: b, configMap: {name: original-5}}
- {name: c, projected: {sources: [{secret: {name: original-6}}, {configMap: {name: original-7}}]}}
- {name: kube-api-access-x, projected: {sources: [{configMap: {name: original-ca}}]}})"),
                                        {}, "here");
  EXPECT_THAT(twin_spec.pod, testing::Not(testing::ContainsRegex("original|kube-api-access")));
  std::vector<std::string> sources;
  sources.reserve(twin_spec.sources.size());
  for (const Source& it : twin_spec.sources) {
    sources.push_back(
        fmt::format("{} {}{}", it.kind->name, it.name.back(), it.optional ? "?" : ""));
  }
  EXPECT_THAT(sources, testing::UnorderedElementsAre("Secret 1?", "Secret 2", "ConfigMap 2?",
                                                     "Secret 3", "ConfigMap 4", "ConfigMap 5",
                                                     "Secret 6", "ConfigMap 7"));
}

TEST(TwinSpec, TheDownwardApiDescribesTheHomePod) {
  const auto value_of = [](const std::string& path) {
    json twin = TwinFor(fmt::format(
        R"({{nodeName: liqo-west, volumes: [{{downwardAPI: {{items: [{{fieldRef: {{fieldPath: "{}"}}}}]}}}}]}})",
        path));
    const std::string to =
        twin["spec"]["volumes"][0]["downwardAPI"]["items"][0]["fieldRef"]["fieldPath"];
    const size_t key = to.find('\'') + 1;
    return twin["metadata"]["annotations"].value(to.substr(key, to.rfind('\'') - key), to);
  };
  EXPECT_EQ(value_of("metadata.name"), "web");
  EXPECT_EQ(value_of("metadata.namespace"), "shop");
  EXPECT_EQ(value_of("spec.nodeName"), "liqo-west");
  EXPECT_EQ(value_of("metadata.labels['app']"), "web");
  EXPECT_EQ(value_of("metadata.annotations['absent']"), "");
  EXPECT_EQ(value_of("metadata.labels"), "app=\"web\"\nv=\"2\"");
  EXPECT_EQ(value_of("status.podIP"), "status.podIP");
}

TEST(TwinSpec, ATwinGoesToTheOfferedPoolAndNeverToAVirtualNode) {
  json spec = TwinFor("nodeSelector: {region: west, kubernetes.io/arch: amd64}",
                      {{{"pool", "batch"}}, {"gpu"}})["spec"];
  EXPECT_EQ(spec["nodeSelector"], JsonOf("{pool: batch, kubernetes.io/arch: amd64}"));
  EXPECT_EQ(spec["tolerations"], JsonOf("[{key: gpu, operator: Exists}]"));
  EXPECT_THAT(spec["affinity"].dump(), testing::HasSubstr(R"("NotIn","values":["virtual-node"])"));
}

TEST(TwinSpec, OnlyTheKeysThatAPodUsesTravel) {
  const auto copy_for = [](const std::string& container) {
    const TwinSpec twin_spec =
        TwinSpecOf(HomePodOf("containers: [{name: app, image: a, " + container + "}]"), {}, "");
    return json::parse(EncodeCopy(twin_spec.sources.at(0), R"({"data": {"a": "x", "b": "z"}})", {})
                           .value())["data"];
  };
  const std::string one_key = "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: a}}}]";
  EXPECT_EQ(copy_for(one_key), JsonOf("a: x"));
  EXPECT_EQ(copy_for(one_key + ", envFrom: [{secretRef: {name: s}}]"), JsonOf("{a: x, b: z}"));
}

TEST(TwinSpec, ANewImageIsANewRevision) {
  EXPECT_NE(TwinSpecOf(HomePodOf("containers: [{name: app, image: a}]"), {}, "").revision,
            TwinSpecOf(HomePodOf("containers: [{name: app, image: b}]"), {}, "").revision);
}

TEST(TwinSpec, AnUpdateNamesOnlyTheImagesThatChangedAtHome) {
  const std::string one =
      "initContainers: [{name: init, image: a}]\ncontainers: [{name: app, image: a}, ";
  codec::Document document;
  const std::string made = TwinFor(one + "{name: side, image: a}]").dump();
  Twin twin = codec::Decode<Twin>(document.Parse(made).value());
  twin.meta.resource_version = "7";
  const TwinSpec changed = TwinSpecOf(HomePodOf(one + "{name: side, image: b}]"), {}, "here");
  EXPECT_EQ(json::parse(UpdateFor(changed, twin))["spec"],
            JsonOf("containers: [{name: side, image: b}]"));
  EXPECT_EQ(json::parse(UpdateFor(changed, twin))["metadata"]["resourceVersion"], "7");
  EXPECT_EQ(json::parse(UpdateFor(changed, {}))["spec"], json::parse(changed.update)["spec"]);
}

TEST(TwinSpec, TheAffinityThatTheVirtualNodeLeavesOpenTravels) {
  json affinity = TwinFor(R"(
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
      - matchExpressions: [{key: region, operator: In, values: [east]}]
      - matchExpressions:
        - {key: region, operator: In, values: [west]}
        - {key: life, operator: NotIn, values: [spot]}
    preferredDuringSchedulingIgnoredDuringExecution:
    - {weight: 7, preference: {matchExpressions: [{key: disk, operator: In, values: [ssd]}]}})")
      ["spec"]["affinity"]["nodeAffinity"];
  EXPECT_EQ(affinity["requiredDuringSchedulingIgnoredDuringExecution"], JsonOf(R"(
nodeSelectorTerms:
- matchFields: []
  matchExpressions:
  - {key: life, operator: NotIn, values: [spot]}
  - {key: liqo.io/type, operator: NotIn, values: [virtual-node]})"));
  EXPECT_EQ(affinity["preferredDuringSchedulingIgnoredDuringExecution"][0]["weight"], 7);
}

TEST(TwinSpec, WhatCannotTravelIsNamed) {
  EXPECT_EQ(HomePodOf("volumes: [{name: db, persistentVolumeClaim: {}}]").stays_home,
            "its volume db is of type persistentVolumeClaim");
  EXPECT_EQ(HomePodOf("volumes: [{name: id, projected: {sources: [{serviceAccountToken: {}}]}}]")
                .stays_home,
            "its volume id is of type serviceAccountToken");
  EXPECT_EQ(HomePodOf("hostNetwork: true").stays_home, "it has hostNetwork");
  EXPECT_FALSE(
      EncodeCopy({&api::kSecretKind}, R"({"type": "kubernetes.io/service-account-token"})", {}));
}

TEST(TwinSpec, ALongNameGivesTheHostNameThatAKubeletWouldMake) {
  HomePod pod = HomePodOf("containers: [{name: app, image: a}]");
  pod.meta.name = std::string(62, 'a') + "-tail";
  EXPECT_EQ(json::parse(TwinSpecOf(pod, {}, "here").pod)["spec"]["hostname"], std::string(62, 'a'));
}

// The peer's Berth would take them for its own, and evict the twin or lend it room.
TEST(TwinSpec, TheTermsOfAPodsRoomStayAtHome) {
  HomePod pod = HomePodOf("containers: [{name: app, image: a}]");
  for (const char* key : {"borrow", "borrowed", "claimed", "ends-at"}) {
    pod.meta.annotations[std::string("berth.dev/") + key] = "of-home";
  }
  const TwinSpec twin = TwinSpecOf(pod, {}, "here", {.name = "liqo-west"});
  EXPECT_THAT(twin.pod + twin.update, testing::Not(testing::HasSubstr("of-home")));
}

}  // namespace
}  // namespace berth::virtual_kubelet
