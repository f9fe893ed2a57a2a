// Berth's selectors and allocator beside the real kube-scheduler's.
//
// DIFFERENTIAL_SELECTORS (600) and DIFFERENTIAL_SEED (1) pick a longer or another run.

#include <map>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/codec/device_class.h"
#include "api/codec/resource_claim.h"
#include "api/codec/resource_slice.h"
#include "api/codec/yaml.h"
#include "api/node.h"
#include "base/check.h"
#include "e2e/differential/oracle.h"
#include "e2e/differential/selector_generator.h"
#include "e2e/differential/setting.h"
#include "e2e/lab/version.h"
#include "e2e/lab/wait.h"
#include "kube/client/kubeconfig.h"
#include "scheduler/devices/allocator.h"

namespace berth::differential {
namespace {

class DevicesBesideKubeScheduler : public testing::Test {
 protected:
  void SetUp() override {
    if (lab::IsOlderKubernetes()) GTEST_SKIP() << "it has no resource.k8s.io/v1";
    plane_ = lab::ControlPlane::Start().value();
    client_ =
        kube::Client::For(kube::LoadConfig({.kubeconfig = plane_->kubeconfig()}).value()).value();
    Create(kube::Target::Raw("/api/v1/namespaces"),
           Json("{metadata: {name: test, labels: {resource.kubernetes.io/admin-access: 'true'}}}"));
  }

  static std::string Json(const std::string& yaml) {
    return codec::YamlToJson(yaml).value().at(0).json;
  }

  std::string Must(kube::Client::Reply request) {
    const Result<std::string> reply = loop_.Run(std::move(request));
    if (!reply) Die(reply.error().message.c_str());
    return *reply;
  }

  std::string Create(const kube::Target& target, const std::string& json) {
    return Must(client_->Create(target, json));
  }

  template <typename T>
  std::shared_ptr<const T> Store(const std::string& json) {
    return std::make_shared<const T>(
        Parsed<T>(Create({T::kKind, T::kKind.namespaced ? "test" : ""}, json)));
  }

  void AddNode(const std::string& name) {
    Create(api::Node::kKind, Json(fmt::format("{{metadata: {{name: {0}, labels: {{name: {0}}}}}, "
                                              "status: {{allocatable: {{pods: 1k}}}}}}",
                                              name)));
  }

  // It has the claim of its own name.
  void AddPod(const std::string& name, const std::string& node) {
    Create({api::Pod::kKind, "test"}, Json(fmt::format(R"({{metadata: {{name: {0}}}, spec: {{
        nodeSelector: {{name: {1}}}, containers: [{{name: app, image: app}}],
        resourceClaims: [{{name: devices, resourceClaimName: {0}}}]}}}})",
                                                       name, node)));
  }

  // Call it last, so that the scheduler has every slice before it sees a pod.
  void StartScheduler() {
    scheduler_ = plane_
                     ->Launch("kube-scheduler", {"--kubeconfig=" + plane_->kubeconfig().string(),
                                                 "--leader-elect=false", "--secure-port=0",
                                                 "--kube-api-qps=2000", "--kube-api-burst=2000"})
                     .value();
  }

  // By pod: "match", "no match", or "error" and the message. The pods are deleted afterwards.
  std::map<std::string, std::string> AwaitVerdicts(size_t pods) {
    std::map<std::string, std::string> verdicts;
    const auto read = [&](codec::Value pod) {
      const std::string name = pod["metadata"]["name"].String();
      if (pod["spec"]["nodeName"]) verdicts[name] = "match";
      for (const codec::Value condition : pod["status"]["conditions"].Items()) {
        const std::string message = condition["message"].String();
        if (message.find("cannot allocate all claims") != std::string::npos)
          verdicts[name] = "no match";
        if (message.find("CEL runtime error") != std::string::npos)
          verdicts[name] = "error: " + message;
      }
    };
    EXPECT_TRUE(lab::WaitUntil([&] {
      Must(client_->List({api::Pod::kKind, "test"}, read));
      return verdicts.size() == pods;
    }));
    for (const auto& [name, verdict] : verdicts)
      Must(client_->Delete({api::Pod::kKind, "test", name}, R"({"gracePeriodSeconds": 0})"));
    return verdicts;
  }

  struct Case {
    std::string selector;
    size_t slice;
  };

  // Returns whether the API server takes the selector. With admin access, no device becomes busy.
  bool Submit(const std::string& name, const std::string& selector, const std::string& node) {
    auto claim =
        nlohmann::json::parse(Json("{spec: {devices: {requests: [{name: r, exactly: "
                                   "{deviceClassName: any, adminAccess: true}}]}}}"));
    claim["metadata"]["name"] = name;
    claim["spec"]["devices"]["requests"][0]["exactly"]["selectors"][0]["cel"]["expression"] =
        selector;
    const auto stored =
        loop_.Run(client_->Create({api::ResourceClaim::kKind, "test"}, claim.dump()));
    if (stored) AddPod(name, node);
    Check(stored || stored.error().code == 422, "only an invalid claim is refused");
    return stored.has_value();
  }

  std::unique_ptr<lab::ControlPlane> plane_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::unique_ptr<lab::Process> scheduler_;
};

std::string VerdictOfBerth(const std::string& text, const api::ResourceSlice& slice) {
  const Result<cel::Selector> selector = cel::Selector::Compile(text);
  const Result<bool> matches =
      selector ? selector->Matches(slice.driver, slice.devices[0]) : Fail(selector.error());
  if (matches) return *matches ? "match" : "no match";
  const std::string& message = matches.error().message;
  if (message.ends_with("outside Berth's subset of CEL")) return "refused: " + message;
  return (selector ? "error: " : "does not compile: ") + message;
}

TEST_F(DevicesBesideKubeScheduler, SelectorsGiveTheSameVerdictOrAreRefused) {
  Dice dice(Setting("DIFFERENTIAL_SEED", 1));
  std::vector<std::string> slices;
  for (int i = 0; i < 24; ++i) {
    const std::string node = fmt::format("n{}", i);
    AddNode(node);
    slices.push_back(Create(api::ResourceSlice::kKind, GenerateSlice(dice, node)));
  }
  Store<api::DeviceClass>(Json("{metadata: {name: any}, spec: {}}"));
  StartScheduler();

  const int wanted = Setting("DIFFERENTIAL_SELECTORS", 600);
  std::map<std::string, int> counts;
  for (int accepted = 0; accepted < wanted;) {
    std::map<std::string, Case> batch;
    while (batch.size() < 100 && accepted < wanted) {
      const Case it{GenerateSelector(dice), static_cast<size_t>(dice.Between(0, 23))};
      const std::string name = fmt::format("case-{}", accepted);
      if (!Submit(name, it.selector, fmt::format("n{}", it.slice))) continue;
      batch[name] = it;
      ++accepted;
    }
    for (const auto& [name, theirs] : AwaitVerdicts(batch.size())) {
      const Case& it = batch.at(name);
      const std::string ours =
          VerdictOfBerth(it.selector, Parsed<api::ResourceSlice>(slices[it.slice]));
      const std::string kind = ours.substr(0, ours.find(':'));
      const bool is_right = kind == "refused" || theirs.starts_with(kind);
      ++counts[is_right ? kind : "DIFFERENT"];
      EXPECT_TRUE(is_right) << it.selector << "\n  Berth: " << ours << "\n  stock: " << theirs
                            << "\n  on "
                            << nlohmann::json::parse(slices[it.slice])["spec"]["devices"][0];
    }
  }
  for (const auto& [kind, count] : counts) fmt::print("{}: {}\n", kind, count);
  for (const char* kind : {"match", "no match", "error"})
    EXPECT_GT(counts[kind], wanted / 20) << kind;
  EXPECT_LT(counts["refused"], wanted / 10);
}

TEST_F(DevicesBesideKubeScheduler, AnAllocationIsTheSameAndTheApiServerStoresOurs) {
  scheduler::devices::Inventory inventory;
  AddNode("n1");
  inventory.Apply(Store<api::DeviceClass>(Json(R"({metadata: {name: gpu}, spec: {
      config: [{opaque: {driver: a.io, parameters: {from: class}}}]}})")));
  inventory.Apply(Store<api::ResourceSlice>(Json(R"({metadata: {name: n1}, spec: {
      driver: a.io, nodeName: n1, pool: {name: n1, generation: 1, resourceSliceCount: 1}, devices: [
        {name: d0, attributes: {numa: {int: 0}}}, {name: d1}, {name: d2, attributes: {numa: {int: 1}}},
        {name: d3, attributes: {a.io/numa: {int: 1}}}]}})")));
  const auto claim_named = [](const std::string& name) {
    return Json("{metadata: {name: " + name + R"(}, spec: {devices: {
        requests: [{name: r, firstAvailable: [{name: three, deviceClassName: gpu, count: 3},
                                              {name: two, deviceClassName: gpu, count: 2}]}],
        constraints: [{matchAttribute: a.io/numa}],
        config: [{requests: [r/three], opaque: {driver: a.io, parameters: {from: three}}},
                 {requests: [r/two], opaque: {driver: a.io, parameters: {from: two}}},
                 {opaque: {driver: a.io, parameters: {from: claim}}}]}}})");
  };
  const auto claim = Store<api::ResourceClaim>(claim_named("theirs"));
  AddPod("theirs", "n1");
  StartScheduler();
  ASSERT_EQ(AwaitVerdicts(1)["theirs"], "match");
  // The controller manager isn't running, so the allocation outlives the pod.
  const api::DeviceAllocation theirs =
      Parsed<api::ResourceClaim>(Must(client_->Get({api::ResourceClaim::kKind, claim->meta})))
          .allocation.value();

  const auto allocator = scheduler::devices::Allocator::Prepare(inventory, std::array{claim.get()});
  const api::DeviceAllocation ours =
      allocator.value().Allocate({.name = "n1"}, [](auto) { return false; }).value().claims.at(0);
  EXPECT_EQ(codec::Encode(ours), codec::Encode(theirs));

  Store<api::ResourceClaim>(claim_named("ours"));
  const std::string stored = Must(client_->Patch(
      kube::Target::Raw("/apis/resource.k8s.io/v1/namespaces/test/resourceclaims/ours/status"),
      kube::PatchType::kMerge,
      nlohmann::json{{"status", {{"allocation", codec::Encode(ours)}}}}.dump()));
  EXPECT_EQ(Parsed<api::ResourceClaim>(stored).allocation, ours);
}

}  // namespace
}  // namespace berth::differential
