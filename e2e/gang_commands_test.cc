// What `berth explain` and `berth simulate` say of gangs and groups.

#include "e2e/fixture/gang_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class CommandsOnGangs : public GangTest {
 protected:
  // Its output on one line.
  std::string Says(lab::Arguments arguments, const std::string& kubeconfig,
                   std::string_view input = {}) const {
    arguments.insert(arguments.begin(), lab::BerthBinary());
    arguments.insert(arguments.end(), {"--namespace=" + ns(), "--kubeconfig=" + kubeconfig});
    const lab::Output output = lab::RunCommand(arguments, input).value();
    std::string text = output.out + output.err;
    std::ranges::replace(text, '\n', ' ');
    const auto doubled =
        std::ranges::unique(text, [](char a, char b) { return a == ' ' && b == a; });
    text.erase(doubled.begin(), doubled.end());
    return text;
  }
  std::string Explain(const std::string& object) const {
    return Says({"explain", object}, cluster().kubeconfig());
  }

  std::string KubeconfigOfAViewer() const {
    Kubectl({"create", "rolebinding", "view", "--clusterrole=view",
             "--serviceaccount=" + ns() + ":default"});
    const std::string token = cluster().ServiceAccountToken(ns(), "default").value();
    return cluster().files().Write("viewer", cluster().KubeconfigWith(token)).value();
  }

  void AddWaitingGang(const std::string& name, int size) const {
    Apply(Gang(name, size, {.requests = "cpu: 2"}));
    ASSERT_EVENTUALLY(WhyPending(name + "-0"), HasSubstr("placed together"));
  }
};

TEST_F(CommandsOnGangs, TheyFollowAGangFromWaitingToGathering) {
  AddNode("n1", {.cpu = "2"});
  AddNode("n2", {.cpu = "2"});
  GatherAfter(3600);
  Apply(Pod("resident", {.requests = "cpu: 1", .spec = "activeDeadlineSeconds: 7200"}));
  ASSERT_EVENTUALLY(PhaseOf("pod/resident"), "Running");
  Apply(Pod("orphan", {.labels = "scheduling.x-k8s.io/pod-group: lost"}) +
        Pod("stray", {.annotations = "scheduling.k8s.io/group-name: lost"}));
  EXPECT_THAT(Explain("pod/orphan"), HasSubstr(R"(PodGroup "lost" (scheduling.x-k8s.io/)"));
  EXPECT_THAT(Explain("pod/stray"), HasSubstr(R"(PodGroup "lost" (scheduling.volcano.sh/)"));

  AddWaitingGang("train", 2);
  AddWaitingGang("huge", 3);
  EXPECT_THAT(Explain("pod/train-0"),
              AllOf(HasSubstr("fits alone, but is pending: its gang train needs 2 pods"),
                    HasSubstr("have ended, which they are due to by "),
                    HasSubstr("once a gang has waited 1h")));

  GatherAfter(1);
  ASSERT_EVENTUALLY(GangHolds(), GatheringFor("train"));
  const auto tells_of_the_gathering =
      AllOf(HasSubstr("waits while Berth gathers room for its gang train"),
            HasSubstr("are due to stop by"), Not(HasSubstr("To make it fit")));
  EXPECT_THAT(Explain("pod/train-0"), tells_of_the_gathering);
  const std::string viewer = KubeconfigOfAViewer();
  EXPECT_EVENTUALLY(Says({"explain", "pod/train-0"}, viewer),
                    AllOf(tells_of_the_gathering, HasSubstr("You may not list")));
  EXPECT_THAT(Explain("pod/huge-0"), HasSubstr("Its gang can never fit"));
  EXPECT_THAT(Explain("rsv/" + Get("reservations", "{.items[0].metadata.name}")),
              AllOf(HasSubstr("Berth made it to gather room for gang train"),
                    Not(HasSubstr("One more fits"))));

  Apply(R"(
apiVersion: batch/v1
kind: Job
metadata: {name: later}
spec:
  parallelism: 2
  template:
    metadata:
      labels:
        pod-group.scheduling.sigs.k8s.io/name: later
        pod-group.scheduling.sigs.k8s.io/min-available: "2"
    spec:
      schedulerName: batch
      restartPolicy: Never
      containers: [{name: app, image: app, resources: {requests: {cpu: 2}}}])");
  EXPECT_EVENTUALLY(Explain("job/later"),
                    AllOf(HasSubstr("Another gang or group goes first"),
                          HasSubstr("gathering for gang " + ns() + "/train (until about ")));

  // The nodes stand almost empty, but their room is the gang's.
  EXPECT_THAT(Says({"simulate", "--filename=-"}, cluster().kubeconfig(),
                   Pod("small", {.requests = "cpu: 1"})),
              AllOf(HasSubstr("0 of 1 pod would fit"), Not(HasSubstr("Reservation/"))));
}

TEST_F(CommandsOnGangs, AReservationsExplanationIsAboutItsGroup) {
  AddNode("n1", {.cpu = "2"});
  const std::string spec = "resources: {cpu: 2}, owners: [{pod: x}], group: {name: job, size: 2}";
  Apply(Reservation("driver", spec));
  EXPECT_EVENTUALLY(Explain("rsv/driver"),
                    AllOf(HasSubstr("group job has 1 of its 2"), HasSubstr("No other exists yet")));
  Apply(Reservation("worker", spec));
  EXPECT_EVENTUALLY(Explain("rsv/driver"), AllOf(HasSubstr("group job needs all its slots at once"),
                                                 HasSubstr("The group also has worker")));
}

}  // namespace
}  // namespace berth::e2e
