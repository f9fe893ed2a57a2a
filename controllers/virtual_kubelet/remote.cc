#include "controllers/virtual_kubelet/remote.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/offloading.h"
#include "base/ambiguous_write.h"

namespace berth::virtual_kubelet {
namespace {

constexpr Duration kLongestWatchLag = std::chrono::seconds(5);
constexpr Duration kTimeToCatchUp = std::chrono::seconds(15);  // For a watch that is only slow.

constexpr Duration kPauseForARight = std::chrono::seconds(30);

kube::Selection OfOrigin(const kube::Client& client, const std::string& origin) {
  return {.ns = client.config().ns, .labels = fmt::format("{}={}", api::kOriginLabel, origin)};
}

size_t MemoryOfHold(const api::Reservation& hold) {
  size_t bytes = 4096 + 512 * hold.status.slots.size();
  for (const auto& [key, value] : hold.meta.annotations) bytes += key.size() + value.size();
  for (const api::Condition& it : hold.status.conditions) bytes += sizeof it + it.message.size();
  return bytes;
}

}  // namespace

Remote::Remote(kube::Loop& loop, std::shared_ptr<kube::Client> client, const std::string& origin,
               bool takes_holds)
    : client_(std::move(client)),
      origin_(origin),
      twins_(*client_, OfOrigin(*client_, origin)),
      events_(*client_,
              {.ns = client_->config().ns, .fields = "involvedObject.kind=Pod,reason!=Scheduled"}),
      holds_(*client_, OfOrigin(*client_, origin)),
      budgets_(*client_, origin),
      may_keep_holds_(takes_holds),
      tasks_(loop) {
  constexpr size_t kMemoryForTwins = 256 << 20;  // Enough for some 100,000.
  twins_.LimitMemory(kMemoryForTwins, MemoryOf);
  events_.LimitMemory(kMemoryForTwins / 4, MemoryOf);
  holds_.LimitMemory(kMemoryForTwins / 4, MemoryOfHold);
  twins_.OnChange([this](const TwinPtr& /*old*/, const TwinPtr& now) {
    if (now) pending_.Confirm(now->meta.name, Now());
  });
}

kube::Task<> Remote::Run(std::shared_ptr<Remote> self) {
  if (self->closed_) co_return;
  self->tasks_.Spawn(self->twins_.Run());
  self->tasks_.Spawn(self->FollowUpCreates());
  self->tasks_.Spawn(self->FollowOnceAllowed(&self->events_, &self->may_read_events_));
  if (self->may_keep_holds_)
    self->tasks_.Spawn(self->FollowOnceAllowed(&self->holds_, &self->may_keep_holds_));
  co_await self->tasks_.Join();
}

// A provider need not grant more than the rights to twins, so a refusal is nothing to warn of.
kube::Task<> Remote::FollowOnceAllowed(kube::Reflector* cache, bool* is_allowed) {
  const kube::Target one = kube::Target(cache->kind(), client_->config().ns).With("limit", "1");
  while (true) {
    const Result<std::string> reply = co_await client_->Get(one);
    *is_allowed = reply || reply.error().code != kube::kForbidden;
    if (*is_allowed) break;
    co_await kube::Sleep(kPauseForARight);
  }
  co_await cache->Run();
}

void Remote::Close() {
  closed_ = true;
  tasks_.Cancel();
}

TwinPtr Remote::Cached(const std::string& name) const {
  return twins_.Find(client_->config().ns + "/" + name);
}

std::shared_ptr<const api::Reservation> Remote::CachedHold(const std::string& name) const {
  return holds_.Find(client_->config().ns + "/" + name);
}

bool Remote::KnowsOfTwins() const {
  return !twins_.objects().empty() || creates_in_flight_ > 0 || !pending_.empty();
}

kube::Task<Result<TwinPtr>> Remote::Find(std::string name) {
  if (TwinPtr cached = Cached(name)) co_return cached;
  const auto found = co_await kube::Api<Twin>(*client_, client_->config().ns).Get(name);
  co_return found.map(
      [](const auto& twin) { return twin ? std::make_shared<const Twin>(*twin) : nullptr; });
}

Remote::Reply Remote::Create(std::string name, std::string pod) {
  ++creates_in_flight_;
  Result<std::string> reply = co_await client_->Create(At(""), std::move(pod));
  --creates_in_flight_;
  if (reply || reply.error().code == kube::kConflict) {
    if (!Cached(name)) pending_.Landed(name, Now());
  } else if (IsAmbiguous(reply.error())) {
    pending_.MayLand(name, Now());
  }
  co_return reply;
}

kube::Task<> Remote::FollowUpCreates() {
  while (true) {
    std::vector<std::string> names = pending_.Names();
    co_await kube::Sleep(kLongestWatchLag);
    const bool silent = co_await WatchMissesAny(std::move(names));
    if (!silent) continue;
    client_->DropConnections();
    co_await kube::Sleep(kTimeToCatchUp);
  }
}

kube::Task<bool> Remote::WatchMissesAny(std::vector<std::string> names) {
  for (const std::string& name : names) {
    if (!pending_.contains(name)) continue;
    const Time asked = Now();
    const Result<TwinPtr> twin = co_await Find(name);
    if (!twin) continue;
    // No watch of ours would show one whose label the peer has changed.
    const bool watched = *twin && api::Get((*twin)->meta.labels, api::kOriginLabel) == origin_;
    if (watched && !Cached(name)) co_return true;
    pending_.Confirm(name, asked);
  }
  co_return false;
}

kube::Task<Result<>> Remote::CheckNothingIsDropped(std::string pod) {
  if (fields_.Includes(pod)) co_return Result<>();
  const kube::Target dry_run = At("").With("dryRun", "All");
  const Result<std::string> answer = co_await client_->Create(dry_run, pod);
  if (!answer) co_return Fail(answer.error());
  const Result<> whole = fields_.Learn(pod, *answer);
  if (!whole) co_return Fail(Error{whole.error().message, kube::kInvalid});
  co_return whole;
}

Remote::Reply Remote::Patch(const Twin& twin, std::string strategic_patch,
                            std::string_view subresource) {
  return client_->Patch({Twin::kKind, client_->config().ns, twin.meta.name, subresource},
                        kube::PatchType::kStrategic, std::move(strategic_patch));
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
