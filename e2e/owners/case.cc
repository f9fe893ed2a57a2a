#include "e2e/owners/case.h"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "e2e/differential/pod_generator.h"
#include "e2e/differential/world_builder.h"
#include "e2e/nodes/node_manifest.h"

namespace berth::owners {
namespace {

using differential::JsonOf;
using differential::Object;

constexpr int kNodesOfACase = 5;
const std::string kBlue = "/namespaces/blue/";
const std::string kHostKey = "kubernetes.io/hostname";
const std::string kZoneKey = "topology.kubernetes.io/zone";

class CaseBuilder : public differential::WorldBuilder {
 public:
  explicit CaseBuilder(uint32_t seed)
      : WorldBuilder(seed, {"blue", "green"}, kNodesOfACase), name_(fmt::format("s{}", seed)) {}

  Case Build() && {
    AddAdmissionRules();
    for (int i = dice_.Between(0, 4); i > 0; --i) AddResident(i);
    Case made{.name = name_,
              .ns = name_ + "-blue",
              .namespaces = {name_ + "-blue", name_ + "-green"},
              .kind = dice_.Pick({"deployment", "statefulset", "job"}),
              .replicas = dice_.Between(0, 2),
              .more = dice_.Between(1, 4)};
    made.workload = Isolated(Workload(made));
    if (made.workload.body.find("Claim") != std::string::npos) AddStorage();
    for (const Object& it : world_.objects) made.objects.push_back(Isolated(it));
    return made;
  }

 private:
  void AddAdmissionRules() {
    Add("/apis/node.k8s.io/v1/runtimeclasses", "name: fenced",
        "handler: fenced, overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {disk: "
        "ssd}, tolerations: [{key: gpu, operator: Exists}]}");
    // An owner that could evict stock pods would run without any hold.
    Add("/apis/scheduling.k8s.io/v1/priorityclasses", "name: urgent",
        "value: 100, preemptionPolicy: Never");
  }

  // It tolerates every taint, so that it stays.
  void AddResident(int number) {
    const std::string ns = dice_.Pick({"blue", "blue", "green"});
    const std::string labels = Labels(differential::App(dice_));
    nlohmann::json pod = nlohmann::json::parse(JsonOf(
        fmt::format("metadata: {{name: old-{}, labels: {{{}}}}}, ", number, labels) + "spec: {" +
        Fields({[&] { return "nodeName: " + differential::NodeName(dice_) + ", "; },
                [&] { return differential::Containers(dice_); },
                [&] { return differential::NodeConstraints(dice_, 15); }}) +
        "}"));
    pod["spec"]["tolerations"] = {{{"operator", "Exists"}}};
    world_.objects.push_back({"/api/v1/namespaces/" + ns + "/pods", pod.dump()});
  }

  // Throws the dice from left to right, which `+` doesn't promise.
  static std::string Fields(const std::vector<std::function<std::string()>>& parts) {
    std::string fields;
    for (const auto& part : parts) fields += part();
    return fields;
  }

  std::string Labels(const std::string& app) {
    const std::string tier = dice_.Maybe(30, "tier: front");
    return "app: " + app + ", " + tier + dice_.Maybe(50, "version: " + dice_.Pick({"v1", "v2"}));
  }

  Object Workload(const Case& made) {
    const std::string labels = "owner: app, " + Labels(differential::App(dice_));
    std::string spec =
        fmt::format("replicas: {}, selector: {{matchLabels: {{owner: app}}}}, ", made.replicas);
    if (made.kind == "job") {
      spec = made.replicas == 0 && dice_.Chance(50)
                 ? "suspend: true, parallelism: 1, "
                 : fmt::format("parallelism: {}, ", made.replicas);
    } else if (made.kind == "statefulset") {
      spec += "podManagementPolicy: " + dice_.Pick({"OrderedReady", "Parallel"}) + ", ";
      if (dice_.Chance(70)) spec += "volumeClaimTemplates: [" + ClaimTemplate(made) + "], ";
    }
    nlohmann::json workload =
        nlohmann::json::parse(JsonOf("metadata: {name: app}, spec: {" + spec +
                                     "template: {metadata: {labels: {" + labels + "}}}}"));
    nlohmann::json& pod = workload["spec"]["template"]["spec"] = PodSpec();
    if (made.kind == "job") pod["restartPolicy"] = "Never";
    return {(made.kind == "job" ? "/apis/batch/v1" : "/apis/apps/v1") + kBlue + made.kind + "s",
            workload.dump()};
  }

  // Half of the pods are small, so that their relations and volumes decide where they can go.
  nlohmann::json PodSpec() {
    const bool is_small = dice_.Chance(50);
    const std::string small =
        "containers: [{name: c, image: app, resources: {requests: {cpu: 1}}}], ";
    nlohmann::json pod = nlohmann::json::parse(
        JsonOf(Fields({[&] { return is_small ? small : differential::Containers(dice_); },
                       [&] { return differential::NodeConstraints(dice_, is_small ? 22 : 12); },
                       [&] { return differential::SpreadConstraints(dice_, is_small ? 50 : 20); },
                       [&] { return Volumes("blue", name_ + "-app", is_small ? 25 : 15); },
                       [&] { return dice_.Maybe(15, "priorityClassName: urgent"); }})));
    pod["schedulerName"] = "berth";
    pod["nodeSelector"][kCaseLabel] = name_;
    if (dice_.Chance(50)) pod["tolerations"].push_back({{"operator", "Exists"}});
    if (dice_.Chance(6)) pod["runtimeClassName"] = "fenced";
    if (dice_.Chance(is_small ? 25 : 10)) {
      pod["volumes"].push_back(nlohmann::json::parse(JsonOf(
          "name: scratch, ephemeral: {volumeClaimTemplate: {" + ClaimSpec("scratch") + "}}")));
    }
    if (dice_.Chance(is_small ? 65 : 25)) RelateToItself(pod);
    if (is_small && dice_.Chance(25)) RelateToItself(pod);
    if (dice_.Chance(20)) {
      Add("/api/v1" + kBlue + "limitranges", "name: defaults",
          "spec: {limits: [{type: Container, defaultRequest: {cpu: 700m, memory: 300Mi}}]}");
    }
    return pod;
  }

  // The dice seldom choose a term that selects the workload's own pods.
  void RelateToItself(nlohmann::json& pod) {
    const std::string key = dice_.Pick({kHostKey, kHostKey, kZoneKey, "rack"});
    nlohmann::json term = nlohmann::json::parse(
        JsonOf("topologyKey: " + key + ", labelSelector: {matchLabels: {owner: app}}, " +
               dice_.Maybe(25, "matchLabelKeys: [pod-template-hash]")));
    const std::string how = dice_.Pick({"podAffinity", "podAntiAffinity", "spread", "spread"});
    if (how != "spread") {
      pod["affinity"][how]["requiredDuringSchedulingIgnoredDuringExecution"].push_back(term);
      return;
    }
    term.update({{"maxSkew", 1}, {"whenUnsatisfiable", "DoNotSchedule"}});
    term["nodeTaintsPolicy"] = dice_.Pick({"Honor", "Ignore"});
    nlohmann::json& spread = pod["topologySpreadConstraints"];
    for (nlohmann::json& it : spread) {
      if (it["topologyKey"] != key) continue;
      it = term;
      return;
    }
    spread.push_back(term);
  }

  // A StatefulSet that was larger once has the claim of its next pod already.
  std::string ClaimTemplate(const Case& made) {
    if (dice_.Chance(25)) {
      const std::string volume = name_ + "-kept";
      const std::string terms = "storageClassName: fixed, accessModes: [ReadWriteOnce], ";
      AddVolume(volume, "", terms + "capacity: {storage: 1Gi}, " + OnSomeNode());
      Add("/api/v1" + kBlue + "persistentvolumeclaims",
          fmt::format("name: data-app-{}", made.replicas + made.more - 1),
          "spec: {" + terms + "volumeName: " + volume + ", resources: {requests: {storage: 1Gi}}}");
    }
    return "{metadata: {name: data}, " + ClaimSpec("data") + "}";
  }

  // Of a class with a provisioner, or else with volumes that are bound at once or for a pod.
  std::string ClaimSpec(const std::string& purpose) {
    std::string its_class = dice_.Pick({"made", "local", "ready"});
    const std::string modes = "accessModes: [" +
                              dice_.Pick({"ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"}) +
                              "], ";
    if (its_class == "ready") its_class = name_ + "-" + purpose;
    for (int i = its_class == "made" ? 0 : dice_.Between(3, 6); i > 0; --i) {
      AddVolume(fmt::format("{}-{}-{}", name_, purpose, i), "",
                fmt::format("storageClassName: {}, {}capacity: {{storage: {}Gi}}, {}", its_class,
                            modes, 4 + i, OnSomeNode()));
    }
    return fmt::format(
        "spec: {{storageClassName: {}, {}resources: {{requests: {{storage: {}Gi}}}}}}", its_class,
        modes, dice_.Between(1, 6));
  }

  std::string OnSomeNode() { return Confined(kHostKey, differential::NodeName(dice_)); }

  // Gives the case its own of every name that the shared generators use.
  std::string Renamed(std::string text) const {
    static const RE2 kNode(R"re("node-(\d+)")re");
    static const RE2 kName(R"re((["/])(blue|green|local|local-\d+|made|fixed)(["/]))re");
    static const RE2 kTopologyKey(R"re("topologyKey":\s*")re");
    for (int number = 0; RE2::PartialMatch(text, kNode, &number);) {
      RE2::Replace(&text, kNode, fmt::format(R"("{}-node-{}")", name_, number % kNodesOfACase));
    }
    RE2::GlobalReplace(&text, kName, R"(\1)" + name_ + R"(-\2\3)");
    RE2::GlobalReplace(&text, kTopologyKey, R"(\0)" + name_ + ".");
    return text;
  }

  Object Isolated(const Object& object) const {
    nlohmann::json body = nlohmann::json::parse(Renamed(object.body));
    nlohmann::json& labels = body["metadata"]["labels"];
    labels[kCaseLabel] = name_;
    if (object.collection == "/api/v1/nodes") {
      for (const std::string& key : {kHostKey, kZoneKey, std::string("rack")}) {
        if (labels.contains(key)) labels[name_ + "." + key] = labels[key];
      }
      // Most workloads that want a GPU would otherwise find none.
      body["status"]["capacity"].emplace("example.com/gpu", 1);
      labels[lab::kSimulatedLabel] = "true";
      body["status"]["conditions"] =
          nlohmann::json::parse(lab::NodeManifest("any"))["status"]["conditions"];
    }
    return {Renamed(object.collection), body.dump()};
  }

  std::string name_;
};

}  // namespace

std::string Case::ScaledBy(int count) const {
  return JsonOf(fmt::format("spec: {{{}: {}}}",
                            kind == "job" ? "suspend: false, parallelism" : "replicas",
                            replicas + count));
}

std::string Case::Manifest() const {
  std::string lines;
  for (const Object& it : objects) lines += it.collection + " " + it.body + "\n";
  return lines + workload.collection + " " + workload.body + "\n";
}

Case GenerateCase(uint32_t seed) { return CaseBuilder(seed).Build(); }

}  // namespace berth::owners
