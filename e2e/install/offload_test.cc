// The real node as another cluster's provider.

#include "e2e/install/fixture.h"
#include "e2e/playground/site.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

constexpr std::string_view kGreetingWorkloads = R"(
apiVersion: v1
kind: Secret
metadata: {name: greeting}
stringData: {word: "ahoy\n"}
---
apiVersion: batch/v1
kind: Job
metadata: {name: greet}
spec:
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: greeting, secret: {secretName: greeting}}]
      containers:
      - name: app
        image: localhost/busybox:lab
        command: [/bin/busybox, sh, -c, 'busybox cat /greeting/word; echo "from $HOME_NAMESPACE"']
        env: [{name: HOME_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
        volumeMounts: [{name: greeting, mountPath: /greeting}]
---
apiVersion: v1
kind: Pod
metadata: {name: restless}
spec:
  terminationGracePeriodSeconds: 1
  volumes: [{name: state, emptyDir: {}}]
  containers:
  - {name: quiet, image: "localhost/busybox:lab"}
  - name: twice
    image: localhost/busybox:lab
    command: [/bin/busybox, sh, -c]
    args: ['if [ -e /state/ran ]; then echo second; busybox sleep inf; fi; : >/state/ran; echo first']
    volumeMounts: [{name: state, mountPath: /state}])";

class RealProvider : public InstallTest {};

TEST_F(RealProvider, AJobRunsThereItsLogShowsAtHomeAndUninstallingRemovesTheTwins) {
  const auto site =
      lab::Site::Start({.control_plane = {.controller_manager = true,
                                          .sandbox_address = std::getenv("BERTH_SANDBOX_ADDRESS"),
                                          .name = "home"},
                        .berth = true});
  ASSERT_TRUE(site) << site.error().message;
  const lab::ControlPlane& cluster = *(*site)->cluster;
  const auto home = [&](const lab::Arguments& arguments, std::string_view input = {}) {
    const Result<std::string> output = cluster.kubectl()(arguments, input);
    return output ? *output : output.error().message;
  };
  const auto run_berth = [&](lab::Arguments arguments) {
    const std::string both =
        fmt::format("KUBECONFIG={}:{}", cluster.kubeconfig().string(), std::getenv("KUBECONFIG"));
    arguments.insert(arguments.begin(), {"env", both, lab::BerthBinary()});
    return Execute(arguments);
  };
  const lab::Output peered = run_berth({"peer", "--consumer=home", "--provider=lab"});
  ASSERT_EQ(peered.exit_code, 0) << peered.err;
  home({"label", "namespace", "default", "berth.dev/offload=true"});
  home({"apply", "--filename=-"}, kGreetingWorkloads);

  EXPECT_EQ(home({"wait", "job/greet", "--for=condition=Complete", "--timeout=90s"}),
            "job.batch/greet condition met\n");
  EXPECT_EQ(home({"logs", "job/greet"}), "ahoy\nfrom default\n");
  EXPECT_EQ(home({"logs", "job/greet", "--tail=1", "--follow"}), "from default\n");
  EXPECT_EVENTUALLY(home({"logs", "restless", "--container=twice"}), "second\n");
  EXPECT_EQ(home({"logs", "restless", "--container=twice", "--previous"}), "first\n");
  EXPECT_THAT(home({"logs", "restless", "--container=quiet", "--previous"}),
              HasSubstr("previous terminated container"));
  EXPECT_EQ(home({"logs", "restless", "--container=twice", "--follow", "--limit-bytes=3"}), "sec");

  (*site)->berth.reset();
  Kubectl({"delete", "share/home-on-lab"});
  EXPECT_THAT(run_berth({"uninstall", "--timeout=1"}).out, HasSubstr("deleted twin"));
  EXPECT_EVENTUALLY(Kubectl({"get", "pods,secrets", "--all-namespaces",
                             "--selector=berth.dev/origin", "--output=name"}),
                    "");
  run_berth({"unpeer", "--consumer=home", "--provider=lab"});
  EXPECT_EVENTUALLY(Exists("namespace/berth-home-on-lab"), false);
}

}  // namespace
}  // namespace berth::e2e
