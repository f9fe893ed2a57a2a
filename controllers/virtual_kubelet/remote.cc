#include "controllers/virtual_kubelet/remote.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/offloading.h"

namespace berth::virtual_kubelet {

Remote::Remote(kube::Loop& loop, std::shared_ptr<kube::Client> client, const std::string& origin)
    : client_(std::move(client)),
      twins_(*client_, {.ns = client_->config().ns,
                        .labels = fmt::format("{}={}", api::kOriginLabel, origin)}),
      tasks_(loop) {
  constexpr size_t kMemoryForTwins = 256 << 20;  // Enough for some 100,000.
  twins_.LimitMemory(kMemoryForTwins, MemoryOf);
}

kube::Task<> Remote::Run(std::shared_ptr<Remote> self) {
  if (self->closed_) co_return;
  self->tasks_.Spawn(self->twins_.Run());
  co_await self->tasks_.Join();
}

void Remote::Close() {
  closed_ = true;
  tasks_.Cancel();
}

TwinPtr Remote::Cached(const std::string& name) const {
  return twins_.Find(client_->config().ns + "/" + name);
}

kube::Task<Result<TwinPtr>> Remote::Find(std::string name) {
  if (TwinPtr cached = Cached(name)) co_return cached;
  const Result<std::string> reply = co_await client_->Get(At(name));
  if (!reply && reply.error().code == kube::kNotFound) co_return TwinPtr();
  if (!reply) co_return Fail(reply.error());
  codec::Document document;
  co_return document.Parse(*reply).map([](codec::Value object) {
    return std::make_shared<const Twin>(codec::Decode<Twin>(object));
  });
}

Remote::Reply Remote::Create(std::string pod) { return client_->Create(At(""), std::move(pod)); }

Remote::Reply Remote::Rehearse(std::string pod) {
  return client_->Create(At("").With("dryRun", "All"), std::move(pod));
}

Remote::Reply Remote::Patch(const Twin& twin, std::string strategic_patch) {
  return client_->Patch(At(twin.meta.name), kube::PatchType::kStrategic,
                        std::move(strategic_patch));
}

// The peer's admission may have added gates of its own.
Remote::Reply Remote::Ungate(const Twin& twin) {
  return Patch(
      twin, fmt::format(R"({{"spec":{{"schedulingGates":[{{"$patch":"delete","name":"{}"}}]}}}})",
                        kTwinGate));
}

Remote::Reply Remote::Delete(const Twin& twin, std::optional<Duration> grace) {
  std::optional<int> seconds;
  if (grace) {
    seconds = static_cast<int>(
        std::clamp<int64_t>(std::chrono::ceil<std::chrono::seconds>(*grace).count(), 1,
                            std::numeric_limits<int>::max()));
  }
  return client_->Delete(At(twin.meta.name), kube::DeleteOnly(twin.meta.uid, seconds));
}

Remote::Reply Remote::DeleteIfUnchanged(const Twin& twin) {
  const nlohmann::json unchanged = {{"uid", twin.meta.uid},
                                    {"resourceVersion", twin.meta.resource_version}};
  return client_->Delete(At(twin.meta.name), codec::Dump({{"preconditions", unchanged}}));
}

}  // namespace berth::virtual_kubelet
