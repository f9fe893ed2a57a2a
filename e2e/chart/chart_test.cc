// What Helm renders from charts/berth, against what kustomize renders from config/.

#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "e2e/fixture/tool.h"
#include "e2e/lab/process.h"
#include "e2e/lab/scratch.h"

namespace berth::e2e {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class Chart : public testing::Test {
 protected:
  void SetUp() override { RequireTool("helm", &helm_); }

  // By "KIND/NAME".
  static json ObjectsIn(const Result<std::string>& yaml) {
    EXPECT_TRUE(yaml) << yaml.error().message;
    const auto documents = codec::YamlToJson(yaml.value_or(""));
    json objects = json::object();
    for (const codec::YamlDocument& document : documents.value()) {
      const json object = json::parse(document.json);
      const std::string key = object.value("kind", "") + "/" + object["metadata"].value("name", "");
      EXPECT_FALSE(objects.contains(key)) << key;
      objects[key] = object;
    }
    return objects;
  }

  Result<std::string> Helm(lab::Arguments arguments, std::string_view input = {}) const {
    arguments.insert(arguments.begin(), helm_);
    return lab::OutputOf(arguments, input);
  }

  Result<std::string> Render(std::string_view values, const std::string& ns = "holds",
                             bool hooks = false) const {
    return Helm(
        {"template", "berth", lab::SourcePath("charts/berth"), "--namespace=" + ns,
         "--kube-version=1.31.4-gke.100", "--values=-", fmt::format("--no-hooks={}", !hooks)},
        values);
  }

  static Result<std::string> Kustomize(const std::string& config, const std::string& ns) {
    const auto overlay = lab::Scratch::Create().value();
    const std::string base = relative(lab::SourcePath("config/" + config), overlay->path());
    overlay->Write("kustomization.yaml", json{{"resources", {base}}, {"namespace", ns}}.dump())
        .value();
    return lab::OutputOf(
        {lab::KubernetesAssets().value() / "kubectl", "kustomize", overlay->path()});
  }

  // Helm makes the namespace itself, and needs to be told what to keep.
  void ExpectAgreement(std::string_view values, const std::string& config,
                       const std::string& ns) const {
    json of_kustomize = ObjectsIn(Kustomize(config, ns));
    EXPECT_EQ(of_kustomize.erase("Namespace/" + ns), 1);
    for (json& object : of_kustomize) {
      // Kustomize doesn't know that these have no namespace, and the API server drops it.
      const std::string kind = object["kind"];
      if (kind == "FlowSchema" || kind.starts_with("ValidatingAdmissionPolicy") ||
          object.value("apiVersion", "").starts_with("kueue.")) {
        object["metadata"].erase("namespace");
      }
      if (kind == "CustomResourceDefinition" || kind == "PersistentVolumeClaim") {
        object["metadata"]["annotations"]["helm.sh/resource-policy"] = "keep";
      }
    }
    EXPECT_EQ(json::diff(of_kustomize, ObjectsIn(Render(values, ns))).dump(1), "[]")
        << "the chart differs from config/" << config << " in " << ns << ": run make generate";
  }

 private:
  std::string helm_;
};

TEST_F(Chart, EqualsEachOverlayInAnyNamespace) {
  for (const char* ns : {"berth-system", "holds"}) {
    ExpectAgreement("{}", "default", ns);
    ExpectAgreement("offers: {enabled: false}", "reservations-only", ns);
    ExpectAgreement("journal: {persistent: true}", "persistent-journal", ns);
    ExpectAgreement("prometheus: {enabled: true}", "prometheus", ns);
    ExpectAgreement("kueue: {enabled: true}", "kueue", ns);
    ExpectAgreement(
        "kubeletCertificate: {signerName: kubernetes.io/kubelet-serving, approve: true}",
        "signed-kubelet", ns);
  }
}

TEST_F(Chart, BerthMayApproveOnlyIfAskedToAndOnlyForItsSigner) {
  const std::string role = "ClusterRole/berth-kubelet-approver";
  EXPECT_FALSE(ObjectsIn(Render("kubeletCertificate: {signerName: example.com/a}")).contains(role));
  json objects =
      ObjectsIn(Render("kubeletCertificate: {signerName: example.com/a, approve: true}"));
  EXPECT_EQ(objects[role]["rules"][0]["resourceNames"].dump(), R"(["example.com/a"])");
}

TEST_F(Chart, InAnotherNamespaceNothingNamesTheUsualOne) {
  EXPECT_THAT(
      Render("{prometheus: {enabled: true}, journal: {persistent: true}}", "holds", true).value(),
      Not(HasSubstr("berth-system")));
}

TEST_F(Chart, ANamespaceThatLooksLikeANumberOrABooleanStaysAString) {
  for (const char* ns : {"123", "no"}) {
    const json objects = ObjectsIn(Render("{}", ns, true));
    EXPECT_EQ(objects.at("Deployment/berth")["metadata"]["namespace"], ns);
    EXPECT_EQ(objects.at("Job/berth-uninstall")["metadata"]["namespace"], ns);
  }
}

TEST_F(Chart, PutsNoQuotaOnTheCriticalPodsOfKubeSystem) {
  EXPECT_TRUE(ObjectsIn(Render("{}")).contains("ResourceQuota/berth-critical"));
  EXPECT_FALSE(ObjectsIn(Render("{}", "kube-system")).contains("ResourceQuota/berth-critical"));
}

TEST_F(Chart, ValuesReachEveryReplicaAndTheUninstallHook) {
  json objects = ObjectsIn(Render(R"(
image: {repository: "registry.example:5000/berth", tag: "0.1", pullPolicy: Always}
imagePullSecrets: [{name: registry}]
replicas: 3
resources: {limits: {memory: 1Gi}}
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
podAnnotations: {team: platform}
extraArgs: [--log-format=json]
journal: {persistent: true, size: 5Gi, storageClassName: fast}
prometheus: {enabled: true, labels: {release: stack}})",
                                  "holds", true));
  for (const std::string name : {"Deployment/berth", "Deployment/berth-3", "Job/berth-uninstall"}) {
    json& pod = objects[name]["spec"]["template"];
    json& container = pod["spec"]["containers"][0];
    EXPECT_EQ(container["image"], "registry.example:5000/berth:0.1") << name;
    EXPECT_EQ(container["imagePullPolicy"], "Always");
    EXPECT_EQ(container["resources"]["limits"]["memory"], "1Gi");
    EXPECT_EQ(pod["spec"]["imagePullSecrets"][0]["name"], "registry");
    EXPECT_EQ(pod["spec"]["nodeSelector"].dump(),
              R"({"kubernetes.io/os":"linux","pool":"system"})");
    EXPECT_EQ(pod["spec"]["tolerations"][0]["key"], "system");
    if (name.starts_with("Job")) continue;
    EXPECT_EQ(container["args"].back(), "--log-format=json");
    EXPECT_EQ(pod["metadata"]["annotations"]["team"], "platform");
  }
  json& claim = objects["PersistentVolumeClaim/berth-journal-3"]["spec"];
  EXPECT_EQ(claim["resources"]["requests"]["storage"], "5Gi");
  EXPECT_EQ(claim["storageClassName"], "fast");
  EXPECT_EQ(objects["ServiceMonitor/berth"]["metadata"]["labels"]["release"], "stack");
}

TEST_F(Chart, TakesACountOfReplicasAndADigest) {
  const std::string digest = "sha256:" + std::string(64, 'a');
  json spec = ObjectsIn(
      Render("{replicas: 3, image: {digest: '" + digest + "'}}"))["Deployment/berth"]["spec"];
  EXPECT_EQ(spec["replicas"], 3);
  EXPECT_EQ(spec["template"]["spec"]["containers"][0]["image"], "berth@" + digest);
}

TEST_F(Chart, ABadValueIsRefusedByName) {
  const std::map<std::string, std::string> cases = {
      {"replica: 3", "replica"},
      {"replicas: 0", "replicas"},
      {"image: {tag: 0.1}", "tag"},
      {"image: {repository: 'registry.example/berth:0.1'}", "repository"},
      {"imagePullSecrets: [registry]", "imagePullSecrets"},
      {"resources: {limits: {memory: 1GB}}", "memory"},
      {"extraArgs: --log-level=debug", "extraArgs"},
      {"offers: {enabled: 'false'}", "enabled"},
      {"kubeletCertificate: {approve: true}", "signerName"},
      {"kubeletCertificate: {signerName: 'kubernetes.io/*'}", "signerName"},
      {"tolerations: [{effect: Never}]", "effect"},
  };
  for (const auto& [values, field] : cases) {
    const Result<std::string> rendered = Render(values);
    ASSERT_FALSE(rendered) << values;
    EXPECT_THAT(rendered.error().message, testing::AllOf(HasSubstr("schema"), HasSubstr(field)));
  }
}

TEST_F(Chart, HasBerthsVersion) {
  EXPECT_THAT(Helm({"show", "chart", lab::SourcePath("charts/berth")}).value(),
              testing::AllOf(HasSubstr("appVersion: " BERTH_VERSION "\n"),
                             HasSubstr("\nversion: " BERTH_VERSION "\n")));
}

}  // namespace
}  // namespace berth::e2e
