#pragma once

#include <cstdlib>
#include <string>

#include "e2e/fixture/offer_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {

// For tests of Berth as users install it, on the cluster of e2e/node/run.sh. Each finds
// config/default deployed, whatever the one before did to it.
class InstallTest : public OfferTest {
 protected:
  InstallTest() : OfferTest({.peer_cluster = true}) {}

  void SetUp() override {
    ASSERT_NE(std::getenv("BERTH_SANDBOX_ADDRESS"), nullptr) << "run this with `make test-node`";
    ASSERT_EQ(Deploy().exit_code, 0);
    OfferTest::SetUp();
  }

  static lab::Output Execute(const lab::Arguments& command) {
    const Result<lab::Output> output = lab::RunCommand(command, {}, std::chrono::minutes(15));
    return output ? *output : lab::Output{.exit_code = -1, .err = output.error().message};
  }

  static lab::Output Deploy(const std::string& config = "default") {
    return Execute({lab::SourcePath("hack/deploy.sh"), "localhost/berth:dev", config});
  }

  // kubectl, in Berth's namespace.
  std::string AtHome(lab::Arguments arguments) const {
    arguments.emplace_back("--namespace=berth-system");
    return Kubectl(arguments);
  }

  std::string Leader() const {
    const std::string identity =
        AtHome({"get", "lease/berth", "--output=jsonpath={.spec.holderIdentity}"});
    return identity.substr(0, identity.find('_'));
  }

  std::string Replicas() const {
    return AtHome({"get", "pods", "--selector=app.kubernetes.io/name=berth",
                   "--output=jsonpath={.items[*].metadata.name}"});
  }

  // A pod that Berth places and the kubelet really runs.
  static std::string Sleeper(std::string_view name, std::string_view cpu,
                             std::string_view annotations = "") {
    return fmt::format(R"(
apiVersion: v1
kind: Pod
metadata: {{name: {0}, labels: {{app: {0}}}, annotations: {{{2}}}}}
spec:
  schedulerName: berth
  containers: [{{name: app, image: "localhost/busybox:lab", resources: {{requests: {{cpu: {1}}}}}}}])",
                       name, cpu, annotations);
  }

  // Room for the Sleeper of the same name.
  static std::string ReservationFor(std::string_view name, std::string_view cpu) {
    return fmt::format(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {{name: {0}}}
spec: {{resources: {{cpu: {1}}}, owners: [{{selector: {{matchLabels: {{app: {0}}}}}}}]}})",
                       name, cpu);
  }
};

}  // namespace berth::e2e
