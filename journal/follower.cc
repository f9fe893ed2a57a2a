#include "journal/follower.h"

#include <spdlog/spdlog.h>

#include "api/pod.h"
#include "journal/writer.h"
#include "kube/client/api.h"

namespace berth::journal {
namespace {

// The codes of a copy's failures, beside 0 for no answer.
constexpr int kTheirFileFails = 500;
constexpr int kOurFileFails = 507;

// A pod that is deleted stops answering a little before it has gone, which is worth no warning.
constexpr int kFailuresBeforeWarning = 10;

}  // namespace

Follower::Follower(kube::Loop& loop, kube::Client& client, kube::Metrics& metrics, std::string ns,
                   Options options, const Contact& own)
    : client_(client),
      ns_(std::move(ns)),
      options_(std::move(options)),
      failing_(metrics.Gauge("berth_journal_copy_failing",
                             "1 while another replica's journal cannot be copied.")),
      roster_(client, ns_, own),
      tasks_(loop) {}

kube::Task<> Follower::Run() {
  // Before anybody can find this replica, so that nobody meets a file that is being migrated.
  OpenStore();
  tasks_.Spawn(roster_.Watch());
  tasks_.Spawn(roster_.StayListed());
  tasks_.Spawn(FollowNewcomers());
  co_await tasks_.Join();
}

Result<> Follower::CaughtUp() const {
  const std::lock_guard lock(mutex_);
  return caught_up_;
}

kube::Task<> Follower::FollowNewcomers() {
  while (!roster_.Synced()) co_await kube::Sleep(kInterval / 10);
  while (true) {
    for (const auto& [name, contact] : roster_.Others()) {
      if (followed_.try_emplace(name).second) tasks_.Spawn(Follow(name, contact));
    }
    ShowProgress();
    co_await kube::Sleep(kInterval);
  }
}

kube::Task<> Follower::Follow(std::string name, Contact contact) {
  std::optional<Source> source;
  Progress& progress = followed_.at(name);
  while (roster_.Others()[name] == contact) {
    const Result<> copied = co_await Copy(&contact, &source);
    if (copied) {
      progress = {.awaited = false};
    } else {
      source.reset();
      progress.problem = copied.error().message;
      progress.awaited = co_await IsWorthWaitingFor(name, contact.pod, copied.error());
      if (++progress.failures == kFailuresBeforeWarning) {
        spdlog::warn("cannot copy the journal of {}: {}", contact.pod, progress.problem);
      }
    }
    ShowProgress();
    co_await kube::Sleep(kInterval);
  }
  followed_.erase(name);
}

kube::Task<Result<>> Follower::Copy(const Contact* contact, std::optional<Source>* source) {
  if (!*source) {
    Result<Source> found = co_await Locate(contact);
    if (!found) co_return Fail("{}", found.error().message);
    *source = std::move(*found);
  }
  const Result<std::vector<Period>> periods = co_await (*source)->Periods();
  if (!periods) co_return Fail(periods.error());

  for (const Period& period : *periods) {
    while (OpenStore()) {
      const std::optional<Bookmark> bookmark = store_->Lacks(period, Now());
      if (!bookmark) break;
      const Result<Excerpt> excerpt = co_await (*source)->ExcerptFrom(*bookmark);
      if (!excerpt) co_return Fail(excerpt.error());
      if (store_->Merge(*excerpt)) (void)store_->Prune(Now());
    }
  }
  if (store_->status()) co_return Result<>();
  Error error{
      fmt::format("cannot write {}: {}", options_.file.string(), store_->status().error().message),
      kOurFileFails};
  co_return Fail(std::move(error));
}

kube::Task<Result<Source>> Follower::Locate(const Contact* contact) {
  if (!contact->host.empty()) co_return Source::At(contact->host, *contact);
  const Result<PodState> pod = co_await LookUp(contact->pod);
  if (!pod) co_return Fail(pod.error());
  if (pod->address.empty()) co_return Fail("no pod of that name has an address");
  co_return Source::At(pod->address, *contact);
}

kube::Task<bool> Follower::IsWorthWaitingFor(std::string name, std::string pod, Error failure) {
  // Or the rollout that would replace its damaged file could never finish.
  if (failure.code == kTheirFileFails) co_return false;
  const Result<PodState> state = co_await LookUp(pod);
  if (!state) co_return true;
  if (state->gone && failure.code == 0) co_await roster_.StrikeOff(name);
  co_return state->ready;
}

kube::Task<Result<Follower::PodState>> Follower::LookUp(std::string pod) {
  const Result<std::string> reply = co_await client_.Get({api::Pod::kKind, ns_, pod});
  if (!reply && reply.error().code == kube::kNotFound) co_return PodState{.gone = true};
  co_return kube::Decoded(reply, [](codec::Value object) {
    const codec::Value status = object["status"];
    const std::string_view phase = status["phase"].View();
    if (phase == "Failed" || phase == "Succeeded") return PodState{.gone = true};
    const api::Conditions conditions = codec::DecodeConditions(status["conditions"]);
    const api::Condition* ready = api::FindCondition(conditions, "Ready");
    return PodState{.ready = ready != nullptr && ready->IsTrue(),
                    .address = status["podIP"].String()};
  });
}

// Opening checks the whole file, so it is not tried often.
bool Follower::OpenStore() {
  if (!store_ || (!store_->status() && Now() >= reopen_at_)) {
    store_.emplace(options_.file, options_.retention);
    reopen_at_ = Now() + Writer::kRetryInterval;
  }
  return store_->status().has_value();
}

void Follower::ShowProgress() {
  Result<> all_copied;
  bool failing = false;
  for (const auto& [name, progress] : followed_) {
    failing |= progress.failures >= kFailuresBeforeWarning;
    if (!progress.awaited) continue;
    all_copied = Fail("the journal of {} has not been copied: {}", name, progress.problem);
  }
  failing_.Set(failing ? 1 : 0);
  const std::lock_guard lock(mutex_);
  if (!caught_up_) caught_up_ = std::move(all_copied);
}

}  // namespace berth::journal
