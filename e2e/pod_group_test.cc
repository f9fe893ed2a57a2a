// Gangs that a PodGroup declares, of scheduler-plugins or of Volcano.

#include "e2e/fixture/gang_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

struct PodGroupKind {
  std::string project;
  std::string group;
  std::string version;
  bool joins_by_label = false;

  std::string Definition() const {
    return lab::SourcePath("e2e/testdata/podgroups-" + project + ".yaml");
  }
  std::string Named(const std::string& name) const { return "podgroups." + group + "/" + name; }
  std::string Manifest(std::string_view name, int min_member) const {
    return fmt::format(
        "\n---\n{{apiVersion: {}/{}, kind: PodGroup, metadata: {{name: {}}}, "
        "spec: {{minMember: {}}}}}",
        group, version, name, min_member);
  }
  PodOptions Joining(const std::string& name) const {
    if (joins_by_label) return {.labels = "scheduling.x-k8s.io/pod-group: " + name};
    return {.annotations = "scheduling.k8s.io/group-name: " + name};
  }
};

class PodGroups : public GangTest {
 protected:
  void TearDown() override {
    if (!IsSkipped()) Kubectl({"delete", "--ignore-not-found", FileOf(plugins_), FileOf(volcano_)});
    GangTest::TearDown();
  }

  static std::string FileOf(const PodGroupKind& kind) { return "--filename=" + kind.Definition(); }

  void Install(const PodGroupKind& kind) const {
    Kubectl({"create", FileOf(kind)});
    ASSERT_EVENTUALLY(cluster().kubectl()({"get", "podgroups." + kind.group}).has_value(), true);
  }

  void FollowTheKindAsItComesAndGoes(const PodGroupKind& kind) const {
    const auto is_missing = HasSubstr(fmt::format(
        R"(waiting for its PodGroup "train" ({}/{}) to be created)", kind.group, kind.version));
    AddNode("n1");
    Apply(Members("train", 2, kind.Joining("train")));
    ASSERT_EVENTUALLY(WhyPending("train-0"), is_missing);

    Install(kind);
    Apply(kind.Manifest("train", 3));
    ASSERT_EVENTUALLY(WhyPending("train-0"), HasSubstr("has 2 of 3 pods"));

    Kubectl({"delete", FileOf(kind)});
    ASSERT_EVENTUALLY(WhyPending("train-0"), is_missing);
    Apply(Pod("plain"));
    EXPECT_EVENTUALLY(NodeOf("plain"), "n1");
    EXPECT_THAT(Bound("gang=train"), IsEmpty());

    Install(kind);
    Apply(kind.Manifest("train", 2));
    EXPECT_EVENTUALLY(Bound("gang=train"), SizeIs(2));
  }

  std::string StatusOf(const std::string& name) const {
    return Get(plugins_.Named(name),
               "{.status.phase} {.status.running} {.status.succeeded} {.status.failed}");
  }

  void Finish(const std::string& pod, std::string_view phase) const {
    Kubectl({"patch", "pod", pod, "--subresource=status", "--type=merge",
             fmt::format(R"(--patch={{"status": {{"phase": "{}"}}}})", phase)});
  }

  const PodGroupKind plugins_{"scheduler-plugins", "scheduling.x-k8s.io", "v1alpha1", true};
  const PodGroupKind volcano_{"volcano", "scheduling.volcano.sh", "v1beta1"};
};

TEST_F(PodGroups, SchedulerPluginsKindMayBeAbsentInstalledAndRemoved) {
  FollowTheKindAsItComesAndGoes(plugins_);
}

TEST_F(PodGroups, VolcanosKindMayBeAbsentInstalledAndRemoved) {
  FollowTheKindAsItComesAndGoes(volcano_);
}

TEST_F(PodGroups, OnlySchedulerPluginsGroupsOfBerthsPodsGetAStatus) {
  AddNode("n1");
  Install(plugins_);
  Install(volcano_);
  PodOptions stock = plugins_.Joining("foreign");
  stock.scheduler = "default-scheduler";
  Apply(plugins_.Manifest("foreign", 1) + plugins_.Manifest("empty", 1) +
        plugins_.Manifest("train", 2) + plugins_.Manifest("doomed", 1) +
        volcano_.Manifest("train", 1) + Pod("stock", stock) +
        Pod("namesake", volcano_.Joining("train")) + Pod("doomed", plugins_.Joining("doomed")) +
        Pod("train-0", plugins_.Joining("train")));
  EXPECT_EVENTUALLY(NodeOf("namesake"), "n1");
  EXPECT_EVENTUALLY(StatusOf("train"), "Pending 0 0 0");
  Apply(Pod("train-1", plugins_.Joining("train")));
  ASSERT_EVENTUALLY(StatusOf("train"), "Running 2 0 0");
  ASSERT_EVENTUALLY(StatusOf("doomed"), "Running 1 0 0");

  Finish("train-0", "Succeeded");
  Kubectl({"delete", "pod", "doomed"});
  EXPECT_EVENTUALLY(StatusOf("train"), "Running 1 1 0");
  EXPECT_EVENTUALLY(StatusOf("doomed"), "Pending 0 0 0");
  Finish("train-1", "Succeeded");
  EXPECT_EVENTUALLY(StatusOf("train"), "Finished 0 2 0");

  for (const std::string& other :
       {plugins_.Named("foreign"), plugins_.Named("empty"), volcano_.Named("train")}) {
    EXPECT_EQ(Get(other, "{.status}"), "") << other;
  }
}

}  // namespace
}  // namespace berth::e2e
