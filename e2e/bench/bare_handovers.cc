#include "e2e/bench/bare_handovers.h"

#include <nlohmann/json.hpp>

#include "api/codec/pod.h"
#include "api/node.h"
#include "e2e/bench/admin.h"
#include "e2e/bench/manifests.h"
#include "e2e/lab/steps.h"

namespace berth::bench {
namespace {

class BareHandovers {
 public:
  BareHandovers(Admin& admin, int count, std::string cpu)
      : admin_(admin), count_(count), cpu_(std::move(cpu)) {}

  Result<> RaiseShields() {
    Result<> done = admin_.ForEach(api::Node::kKind, [&](codec::Value node) {
      nodes_.push_back(node["metadata"]["name"].String());
    });
    if (done) done = ForEach([&](int i) { return Pod("shield", i, {{"nodeName", NodeOf(i)}}); });
    return done.and_then([&] {
      return admin_.AwaitAll(pods_, "running", [](codec::Value it) {
        return it["status"]["phase"].View() == "Running";
      });
    });
  }

  // Events and the writes of the Reservation's status are left out.
  Result<> HandOver() {
    const nlohmann::json gated = {{"schedulingGates", {{{"name", "berth.dev/marker"}}}}};
    Result<> done = ForEach([&](int i) { return Pod("owner", i); });
    if (done) done = ForEach([&](int i) { return Pod("marker", i, gated); });
    if (done) {
      done = ForEach([&](int i) {
        const nlohmann::json patch = {{"status", {{"nominatedNodeName", NodeOf(i)}}}};
        return Write{PodNamed("marker", i, "status"), patch.dump(), Write::Verb::kPatch};
      });
    }
    if (done)
      done = ForEach([&](int i) { return Write{PodNamed("shield", i), "", Write::Verb::kDelete}; });
    if (done) done = admin_.AwaitCount(pods_, 2 * count_);
    if (done)
      done = ForEach([&](int i) {
        const api::ObjectMeta owner{.ns = "default", .name = fmt::format("owner-{}", i)};
        return Write{PodNamed("owner", i, "binding"), codec::EncodeBinding(owner, NodeOf(i), {})};
      });
    if (done) done = ForEach([&](int i) { return DeletionOf(PodNamed("marker", i)); });
    return done;
  }

  Result<> CleanUp() {
    const Result<> done = ForEach([&](int i) { return DeletionOf(PodNamed("owner", i)); });
    return done.and_then([&] { return admin_.AwaitCount(pods_, 0); });
  }

 private:
  Result<> ForEach(const std::function<Write(int)>& write) {
    std::vector<Write> writes;
    writes.reserve(count_);
    for (int i = 0; i < count_; ++i) writes.push_back(write(i));
    return lab::Succeeded(admin_.Send(std::move(writes)));
  }

  Write Pod(std::string_view role, int number,
            const nlohmann::json& more = nlohmann::json::object()) const {
    nlohmann::json pod = PlainPod(fmt::format("{}-{}", role, number), cpu_, "0");
    pod["spec"]["schedulerName"] = "none";
    pod["spec"].update(more);
    return {pods_, pod.dump()};
  }
  static kube::Target PodNamed(std::string_view role, int number,
                               std::string_view subresource = {}) {
    return {api::Pod::kKind, "default", fmt::format("{}-{}", role, number), subresource};
  }
  const std::string& NodeOf(int number) const { return nodes_[number % nodes_.size()]; }

  Admin& admin_;
  int count_;
  std::string cpu_;
  const kube::Target pods_{api::Pod::kKind, "default"};
  std::vector<std::string> nodes_;
};

}  // namespace

Result<double> TimeBareHandovers(const kube::ClientConfig& cluster, int owners,
                                 const std::string& cpu) {
  const auto admin = Admin::For(cluster);
  if (!admin) return Fail(admin.error());
  BareHandovers handovers(**admin, owners, cpu);
  Result<> done = handovers.RaiseShields();
  const auto started = std::chrono::steady_clock::now();
  if (done) done = handovers.HandOver();
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
  if (done) done = handovers.CleanUp();
  return done.map([&] { return took.count(); });
}

}  // namespace berth::bench
