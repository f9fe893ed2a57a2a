#include "kube/runtime/manager.h"

#include <future>

#include "e2e/kube/fixture.h"
#include "e2e/lab/port.h"

namespace berth::e2e {
namespace {

using testing::HasSubstr;

class RealManager : public ApiServerTest {
 protected:
  ~RealManager() override { manager_->Stop(); }

  void Start() {
    outcome_ = std::async(std::launch::async, [this] { return manager_->Run(); });
  }

  // "STATUS BODY"
  std::string Probe(const std::string& path) {
    const auto http = kube::HttpClient::Create({kube::LoopbackUrl(false, port_)}).value();
    const kube::HttpRequest request{.target = path};
    const auto response = loop_.Run(http->Send(&request, {}));
    return response ? fmt::format("{} {}", response->status, response->body) : "no answer";
  }

  std::string Holder() const {
    return Kubectl(
        {"get", "lease/berth", "--ignore-not-found", "--output=jsonpath={.spec.holderIdentity}"});
  }

  kube::Task<> RecordEvents(kube::Informer<ConfigMap>* maps) {
    const api::ObjectMeta map = maps->Find(ns_ + "/subject")->meta;
    for (int i = 0; i < 3; ++i) {
      manager_->events().Record(ConfigMap::kKind, map, {.reason = "Repeated", .note = "again"});
    }
    manager_->events().Record(ConfigMap::kKind, map,
                              {.type = kube::Event::Type::kWarning,
                               .reason = "Long",
                               .note = std::string(1023, 'x') + "é",
                               .controller = "my-scheduler"});
    manager_->Stop();
    co_return;
  }

  uint16_t port_ = lab::FreePort();
  std::unique_ptr<kube::Manager> manager_ =
      kube::Manager::Create(AdminConfig(), {.ns = ns_, .http_address = {"127.0.0.1", port_}})
          .value();
  std::future<Result<>> outcome_;
};

TEST_F(RealManager, LeadsWithSyncedCachesAndOnStoppingWritesItsEventsAndFreesTheLease) {
  ASSERT_TRUE(CreateConfigMap("subject"));
  manager_->WhileLeading(RecordEvents(&manager_->Shared<ConfigMap>()));
  EXPECT_EQ(kube::ErrorOf(manager_->Run()), "no error");

  EXPECT_THAT(Kubectl({"version"}),
              HasSubstr(fmt::format("Server Version: v1.{}.", manager_->server_version().minor)));
  EXPECT_EQ(Kubectl({"get", "lease/berth", "--output=jsonpath=[{.spec.holderIdentity}]"}), "[]");
  EXPECT_THAT(Kubectl({"describe", "configmap/subject"}),
              AllOf(testing::ContainsRegex("Normal +Repeated .*x3 .* berth +again"),
                    testing::ContainsRegex("Warning +Long .* my-scheduler +xxx")));
}

TEST_F(RealManager, IsHealthyButNeitherReadyNorLeadingUntilItsCachesSync) {
  struct Unserved : kube::Reflector {
    using Reflector::Reflector;
    void Stage(codec::Value /*object*/) override {}
    void CommitStaged() override {}
    void DiscardStaged() override {}
    void Put(codec::Value /*object*/) override {}
    void Remove(codec::Value /*object*/) override {}
  } cache(manager_->client(), {"absent.k8s.io/v1", "Thing", "things"}, {});
  manager_->AddCache(cache);
  Start();
  EXPECT_TRUE(
      RunUntil([&] { return Probe("/metrics").find(R"(code="404")") != std::string::npos; }));
  EXPECT_EQ(Probe("/healthz"), "200 ok\n");
  EXPECT_EQ(Probe("/readyz"), "503 caches have not synced\n");
  EXPECT_EQ(Holder(), "");
  manager_->Stop();
  EXPECT_TRUE(outcome_.get());
}

TEST_F(RealManager, FailsWhenItLosesTheLease) {
  Start();
  ASSERT_TRUE(
      RunUntil([&] { return Probe("/metrics").find("\nberth_leader 1") != std::string::npos; }));
  EXPECT_EQ(Probe("/readyz"), "200 ok\n");
  Kubectl({"patch", "lease/berth", "--patch", R"({"spec": {"holderIdentity": "usurper"}})"});
  EXPECT_THAT(kube::ErrorOf(outcome_.get()), HasSubstr("lost the Lease"));
}

TEST_F(RealManager, FailsToStartOnAPortThatIsTaken) {
  const auto squatter = kube::Listener::Open(loop_, {"127.0.0.1", port_}).value();
  EXPECT_THAT(kube::ErrorOf(manager_->Run()), HasSubstr("Address already in use"));
}

}  // namespace
}  // namespace berth::e2e
