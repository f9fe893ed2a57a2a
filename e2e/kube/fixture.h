#pragma once

#include <memory>
#include <string>

#include <gmock/gmock.h>

#include "api/codec/meta.h"
#include "base/check.h"
#include "e2e/lab/control_plane.h"
#include "e2e/lab/wait.h"
#include "kube/client/client.h"
#include "kube/client/kubeconfig.h"
#include "kube/http/testing.h"

namespace berth::e2e {

struct ConfigMap {
  static constexpr api::Kind kKind{"v1", "ConfigMap", "configmaps"};
  api::ObjectMeta meta;
};

// The base of tests of Berth's parts, in this process, against one real API server. Each test has
// a namespace of its own and a client with an admin's rights.
class ApiServerTest : public testing::Test {
 protected:
  ApiServerTest() {
    static int tests_started = 0;
    ns_ = fmt::format("test-{}", ++tests_started);
    Kubectl({"create", "namespace", ns_});
  }

  static lab::ControlPlane& cluster() {
    static const auto plane = lab::ControlPlane::Start();
    Check(plane.has_value(), kube::ErrorOf(plane).c_str());
    return **plane;
  }

  static kube::ClientConfig ConfigFrom(const std::filesystem::path& kubeconfig) {
    return kube::LoadConfig({.kubeconfig = kubeconfig, .environment = {}}).value();
  }
  static kube::ClientConfig AdminConfig() { return ConfigFrom(cluster().kubeconfig()); }

  std::string Kubectl(const lab::Arguments& arguments) const {
    const Result<std::string> output = cluster().kubectl().In(ns_)(arguments);
    EXPECT_TRUE(output) << kube::ErrorOf(output);
    return output.value_or("");
  }

  Result<std::string> CreateConfigMap(std::string_view name) {
    const std::string body = fmt::format(R"({{"metadata": {{"name": "{}"}}}})", name);
    return loop_.Run(client_->Create({ConfigMap::kKind, ns_}, body));
  }

  // Runs the loop until `condition` holds, and says whether it came to.
  bool RunUntil(const std::function<bool()>& condition) {
    const Time deadline = Now() + lab::kPatience;
    while (!condition()) {
      if (Now() > deadline) return false;
      loop_.Run(kube::Sleep(std::chrono::milliseconds(20)));
    }
    return true;
  }

  std::string ns_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_ = kube::Client::For(AdminConfig()).value();
};

}  // namespace berth::e2e

template <>
inline berth::e2e::ConfigMap berth::codec::Decode(Value object) {
  return {DecodeMeta(object["metadata"])};
}
