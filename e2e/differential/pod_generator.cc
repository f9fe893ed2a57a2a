#include "e2e/differential/pod_generator.h"

namespace berth::differential {
namespace {

const std::string kIgnored = "DuringSchedulingIgnoredDuringExecution";

std::string TopologyKey(Dice& dice) {
  return dice.Pick({"kubernetes.io/hostname", "topology.kubernetes.io/zone", "rack"});
}

std::string Container(Dice& dice, const std::string& name, bool init) {
  const std::string gpu = dice.Maybe(6, "example.com/gpu: 1");
  return "{name: " + name + ", image: '" + Image(dice) + "', " +
         dice.Maybe(init ? 50 : 0, "restartPolicy: Always") +
         dice.Maybe(
             6,
             fmt::format("ports: [{{containerPort: 80, hostPort: {}, protocol: {}, {}}}]",
                         8000 + 10 * (init ? 1 : 0) + name.back() - '0', dice.Pick({"TCP", "UDP"}),
                         dice.Maybe(40, "hostIP: " + dice.Pick({"127.0.0.2", "127.0.0.3"})))) +
         "resources: {limits: {" + gpu + "}, requests: {" +
         dice.Maybe(75, "cpu: " + dice.Pick({"0", "50m", "333m", "1", "1500m", "3"})) +
         dice.Maybe(75, "memory: " + dice.Pick({"0", "100M", "777Mi", "2Gi", "5Gi"})) +
         dice.Maybe(10, "ephemeral-storage: 20Gi") + "}}}";
}

std::string NodeTerm(Dice& dice) {
  if (dice.Chance(15)) {
    return fmt::format("{{matchFields: [{{key: metadata.name, operator: {}, values: [{}]}}]}}",
                       dice.Pick({"In", "In", "NotIn"}), NodeName(dice));
  }
  return "{matchExpressions: " + dice.List(1, 2, [&] {
    return dice.Pick({"{key: disk, operator: In, values: [ssd]}",
                      "{key: disk, operator: NotIn, values: [hdd]}",
                      "{key: rack, operator: Exists}", "{key: rack, operator: DoesNotExist}",
                      "{key: generation, operator: Gt, values: ['3']}",
                      "{key: generation, operator: Lt, values: ['6']}",
                      "{key: topology.kubernetes.io/zone, operator: In, values: [z0, z1]}"});
  }) + "}";
}

std::string PodSelector(Dice& dice) {
  if (dice.Chance(5)) return "";
  return "labelSelector: " +
         dice.Pick(
             {"{matchLabels: {app: " + App(dice) + "}}", "{matchLabels: {app: " + App(dice) + "}}",
              "{matchExpressions: [{key: app, operator: In, values: [" + App(dice) + ", web]}]}",
              dice.Chance(30) ? "{}" : "{matchLabels: {app: " + App(dice) + ", tier: front}}"}) +
         ", " + dice.Maybe(15, "matchLabelKeys: [version]");
}

std::string PodTerm(Dice& dice) {
  return "{topologyKey: " + TopologyKey(dice) + ", " + PodSelector(dice) +
         dice.Maybe(15, "namespaces: [blue, green]") +
         dice.Maybe(20, "namespaceSelector: " + dice.Pick({"{}", "{matchLabels: {team: a}}"})) +
         "}";
}

std::string PodAffinity(Dice& dice, int percent) {
  const auto weighted = [&] {
    return fmt::format("{{weight: {}, podAffinityTerm: {}}}", dice.Between(1, 100), PodTerm(dice));
  };
  return "{" +
         dice.Maybe(percent / 2,
                    "required" + kIgnored + ": " + dice.List(1, 2, [&] { return PodTerm(dice); })) +
         dice.Maybe(percent, "preferred" + kIgnored + ": " + dice.List(1, 2, weighted)) + "}";
}

}  // namespace

std::string NodeName(Dice& dice) { return fmt::format("node-{}", dice.Between(0, kNodes - 1)); }
std::string App(Dice& dice) { return dice.Pick({"web", "db", "cache", "queue", "batch"}); }
std::string Image(Dice& dice) {
  return dice.Pick({"app", "app:v2", "store.test:5000/db", "tool:v1", "rare"});
}

std::string Containers(Dice& dice) {
  int count = 0;
  const auto list = [&](int least, bool init) {
    return dice.List(least, least + 1,
                     [&] { return Container(dice, fmt::format("c{}", count++), init); });
  };
  const std::string containers = "containers: " + list(1, false) + ", ";
  return containers + dice.Maybe(25, "initContainers: " + list(1, true)) +
         dice.Maybe(8, "runtimeClassName: boxed") +
         dice.Maybe(6, "resources: {requests: {" +
                           dice.Pick({"cpu: 12", "memory: 20Gi", "cpu: 12, memory: 20Gi"}) + "}}");
}

std::string NodeConstraints(Dice& dice, int percent) {
  const auto toleration = [&] {
    return dice.Pick(
        {"{operator: Exists}", "{key: gpu, operator: Exists}", "{key: team, value: a}",
         "{key: spot, operator: Exists, effect: PreferNoSchedule}",
         "{key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule}"});
  };
  const auto preference = [&] {
    return fmt::format("{{weight: {}, preference: {}}}", dice.Between(1, 100), NodeTerm(dice));
  };
  return "tolerations: " + dice.List(0, 2, toleration) + ", " +
         dice.Maybe(percent / 2, "nodeSelector: {disk: ssd}") + "affinity: {nodeAffinity: {" +
         dice.Maybe(percent, "required" + kIgnored + ": {nodeSelectorTerms: " +
                                 dice.List(1, 2, [&] { return NodeTerm(dice); }) + "}") +
         dice.Maybe(percent, "preferred" + kIgnored + ": " + dice.List(1, 3, preference)) +
         "}, podAffinity: " + PodAffinity(dice, percent) +
         ", podAntiAffinity: " + PodAffinity(dice, percent) + "}, ";
}

std::string SpreadConstraints(Dice& dice, int percent) {
  if (!dice.Chance(percent)) return "";
  std::string constraints;
  for (const std::string key : {"topology.kubernetes.io/zone", "kubernetes.io/hostname", "rack"}) {
    const bool required = dice.Chance(50);
    constraints += dice.Maybe(
        55, fmt::format("{{topologyKey: {}, maxSkew: {}, whenUnsatisfiable: {}, {}{}{}{}}}", key,
                        dice.Between(1, 3), required ? "DoNotSchedule" : "ScheduleAnyway",
                        PodSelector(dice), dice.Maybe(required ? 20 : 0, "minDomains: 4"),
                        dice.Maybe(25, "nodeAffinityPolicy: Ignore"),
                        dice.Maybe(25, "nodeTaintsPolicy: Honor")));
  }
  return "topologySpreadConstraints: [" + constraints + "], ";
}

}  // namespace berth::differential
