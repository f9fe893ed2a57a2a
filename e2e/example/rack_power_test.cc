// A Berth that was built with examples/rack_power: see run.sh.

#include "base/file.h"
#include "e2e/fixture/scheduling_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

class OutOfTreePlugin : public SchedulingTest {
 protected:
  OutOfTreePlugin() : SchedulingTest({.simulated_nodes = true, .processes = true}) {}

  static lab::Output Berth(lab::Arguments arguments, std::string_view input = {}) {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    return lab::RunCommand(arguments, input).value();
  }

  static std::string Rack(std::string_view name, int watts) {
    return fmt::format(
        "\n---\n{{apiVersion: example.com/v1, kind: Rack, metadata: {{name: {}}}, spec: {{watts: "
        "{}}}}}",
        name, watts);
  }

  // It would rather be in the east.
  static std::string Drawing(std::string_view name, int watts, std::string_view spec = "") {
    return Pod(name, {.annotations = fmt::format("example.com/watts: '{}'", watts),
                      .spec = fmt::format(
                          "affinity: {{nodeAffinity: "
                          "{{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 100, "
                          "preference: {{matchExpressions: [{{key: example.com/rack, operator: In, "
                          "values: [east]}}]}}}}]}}}}, {}",
                          spec)});
  }
};

TEST_F(OutOfTreePlugin, ItFollowsALateCrdAndItsStateTakesPartInPreemption) {
  for (const std::string rack : {"east", "west"}) {
    AddNode(rack + "-1", {.labels = {{"example.com/rack", rack}}});
  }
  Apply(Drawing("first", 300) + Drawing("second", 300));
  ASSERT_EVENTUALLY(NodeOf("first") + NodeOf("second"), "east-1east-1");

  const std::string crd = lab::SourcePath("examples/rack_power/crd.yaml");
  Kubectl({"apply", "--filename", crd});
  Kubectl({"wait", "--for=condition=Established", "crd/racks.example.com"});
  Apply(Rack("east", 700) + Rack("west", 300));
  ASSERT_EVENTUALLY(ReadFile(berth().log()).value(), HasSubstr("racks is installed"));
  Apply(Drawing("third", 300) + Drawing("fourth", 400, "nodeSelector: {example.com/rack: east}"));
  EXPECT_EVENTUALLY(NodeOf("third"), "west-1");
  EXPECT_EVENTUALLY(WhyPending("fourth"), HasSubstr("too little power left in their rack"));

  // CPU and memory are plentiful: only the plugin's state can show that one victim is enough.
  Kubectl({"create", "priorityclass", ns(), "--value=10"});
  Kubectl({"delete", "pod", "fourth"});
  Apply(Drawing("urgent", 400, "priorityClassName: " + ns()));
  ASSERT_EVENTUALLY(NodeOf("urgent"), "east-1");
  EXPECT_NE(Exists("pod/first"), Exists("pod/second"));
  EXPECT_TRUE(Exists("pod/third"));

  Apply(Drawing("last", 5000));
  ASSERT_EVENTUALLY(WhyPending("last"), HasSubstr("too little power"));
  Kubectl({"delete", "--filename", crd});
  EXPECT_EVENTUALLY(NodeOf("last"), "east-1");
}

TEST_F(OutOfTreePlugin, ItsArgsReachTheWebhookValidateAndTheReference) {
  const auto profile = [](int percent) {
    return fmt::format(
        "{{apiVersion: berth.dev/v1alpha1, kind: SchedulerProfile, metadata: {{name: careful}}, "
        "spec: {{pluginConfig: [{{name: RackPower, args: {{usablePercent: {}}}}}]}}}}",
        percent);
  };
  const auto names_the_field = HasSubstr("spec.pluginConfig[0].args.usablePercent");
  EXPECT_THAT(RefusalToApply("---\n" + profile(120)), names_the_field);
  const lab::Output refusal = Berth({"validate", "--filename=-"}, profile(120));
  EXPECT_EQ(refusal.exit_code, 1);
  EXPECT_THAT(refusal.out + refusal.err, names_the_field);

  Apply("---\n" + profile(80));
  EXPECT_EQ(Berth({"validate", "--filename=-"}, profile(80)).exit_code, 0);
  EXPECT_THAT(Berth({"plugins"}).out, HasSubstr("| `usablePercent` | 1 to 100 | `100` |"));
}

TEST_F(OutOfTreePlugin, SimulateReadsItsKind) {
  const std::string node =
      "---\n{apiVersion: v1, kind: Node, metadata: {name: a, labels: {example.com/rack: east}}, "
      "status: {capacity: {cpu: 1}}}";
  EXPECT_EQ(
      Berth({"simulate", "--filename=-"}, node + Rack("east", 300) + Drawing("p", 300)).exit_code,
      0);
  EXPECT_THAT(Berth({"simulate", "--filename=-"}, node + Rack("east", 299) + Drawing("p", 300)).out,
              HasSubstr("power"));
}

}  // namespace
}  // namespace berth::e2e
