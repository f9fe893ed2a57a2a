#include "e2e/bench/rival.h"

#include "e2e/lab/process.h"
#include "e2e/lab/steps.h"

namespace berth::bench {
namespace {

constexpr std::string_view kRival = R"(
apiVersion: v1
kind: Pod
metadata: {{name: rival}}
spec:
  containers: [{{name: app, image: "localhost/busybox:lab", resources: {{requests: {{cpu: {}}}}}}}])";

}  // namespace

Result<> AddRival(std::string_view cpu) {
  auto done = lab::OutputOf({"kubectl", "apply", "--filename=-"}, fmt::format(kRival, cpu));
  if (done)
    done = lab::OutputOf({"kubectl", "wait", "pod/rival", "--for=condition=PodScheduled=false"});
  return lab::Succeeded(done);
}

Result<> CheckThatTheRivalWaits() {
  if (lab::OutputOf({"kubectl", "get", "pod/rival", "--output=jsonpath={.spec.nodeName}"}) != "")
    return Fail("the rival got in");
  return {};
}

}  // namespace berth::bench
