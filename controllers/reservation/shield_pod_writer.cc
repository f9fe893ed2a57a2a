#include "controllers/reservation/shield_pod_writer.h"

#include <set>

#include <spdlog/spdlog.h>

#include "api/codec/pod.h"
#include "api/time.h"
#include "controllers/reservation/admission_probe.h"
#include "controllers/reservation/ensure_created.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {

ShieldPodWriter::ShieldPodWriter(kube::Manager& manager, scheduler::Driver& driver,
                                 const ShieldOptions& options)
    : client_(manager.client()),
      server_version_(manager.server_version()),
      reservations_(driver.engine().Get<scheduler::Reservations>()),
      ns_(manager.options().ns),
      image_(options.image),
      shield_pods_(client_, {.ns = ns_, .labels = std::string(api::ShieldPod::kShieldLabel)}),
      berth_(client_, {.ns = ns_, .fields = "metadata.name=berth"}),
      disruptions_(manager, shield_pods_),
      is_guarded_(options.is_guarded) {
  shield_pods_.OnChange([this](const auto& old, const auto& now) {
    reminders_.OnShieldPod(old.get(), now.get(), Now());
  });
  driver.pods().OnChange(
      [this](const auto& old, const auto& now) { reminders_.OnPod(old.get(), now.get()); });
  manager.AddCache(shield_pods_);
  manager.AddCache(berth_);
  manager.WhileLeading(KeepMarkersKnown());
  manager.WhileLeading(LearnWhatPodsTolerate(&manager, [this] { return ImageFor({}); }));
  reservations_.UseShields(ns_, options.enabled);
  reservations_.AddStartupTaints(options.startup_taints);
  driver.Feed(shield_pods_);
  driver.Handle(this, &ShieldPodWriter::Raise);
  driver.Handle(this, &ShieldPodWriter::Seek);
  driver.Handle(this, &ShieldPodWriter::Drop);
}

kube::Task<> ShieldPodWriter::Raise(scheduler::CreateShieldPod raise) {
  const Result<std::string> uid = co_await Create(&raise);
  if (!uid)
    spdlog::warn("creating a shield for {}{}: {}", raise.shield_pod.reservation,
                 raise.shield_pod.pod, uid.error().message);
  reservations_.ShieldPodCreated(raise.shield_pod, uid, Now());
}

codec::ShieldImage ShieldPodWriter::ImageFor(api::ShieldPod::Platform platform) const {
  return {berth_.Find(ns_ + "/berth").get(), image_, std::move(platform)};
}

kube::Client::Reply ShieldPodWriter::Create(const scheduler::CreateShieldPod* raise) {
  const api::ShieldPod& shield_pod = raise->shield_pod;
  const Result<std::string> pod =
      codec::EncodeShieldPod(shield_pod, raise->wants, ImageFor(raise->platform));
  if (!pod) co_return Fail(pod.error());
  // An owner waits for a marker.
  using kube::Priority;
  const bool is_marker = shield_pod.role == api::ShieldPod::Role::kMarker;
  const Priority priority = is_marker ? Priority::kFirstStep : Priority::kNormal;
  Result<std::string> created =
      co_await EnsureCreated(&client_, {api::ShieldPod::kKind, ns_}, *pod, priority);
  if (!created || shield_pod.role == api::ShieldPod::Role::kShield) co_return created;

  const Result<std::string> patched = co_await client_.Patch(
      {api::ShieldPod::kKind, ns_, shield_pod.meta.name, "status"}, kube::PatchType::kStrategic,
      codec::EncodeStandPatch(shield_pod, raise->why_pending, Now()),
      is_marker ? Priority::kBind : priority);
  if (!patched) co_return Fail(patched.error());
  co_return created;
}

kube::Task<> ShieldPodWriter::Seek(scheduler::FindShieldPod seek) {
  const Result<std::string> reply =
      co_await client_.Get({api::ShieldPod::kKind, ns_, seek.shield_pod.meta.name});
  if (!reply && reply.error().code == kube::kNotFound)
    reservations_.ShieldPodMissing(seek.shield_pod);
}

kube::Task<> ShieldPodWriter::Drop(scheduler::DeleteShieldPod drop) {
  const std::string options =
      kube::DeleteOnly(drop.shield_pod.uid, drop.at_once ? std::optional(0) : std::nullopt);
  const kube::Priority priority =
      drop.is_urgent ? kube::Priority::kFreeRoom : kube::Priority::kNormal;
  while (true) {
    const Result<std::string> reply =
        co_await client_.Delete({api::ShieldPod::kKind, drop.shield_pod}, options, priority);
    if (reply || !scheduler::IsSetback(reply.error())) co_return;
    spdlog::warn("deleting pod {}: {}", drop.shield_pod.Key(), reply.error().message);
    co_await kube::Sleep(std::chrono::seconds(2));
  }
}

// One write at a time, so that many markers only make each round longer.
kube::Task<> ShieldPodWriter::KeepMarkersKnown() {
  std::set<std::string> untouched;
  while (true) {
    co_await kube::Sleep(std::chrono::seconds(1));
    if (server_version_.SchedulerRecallsGatedNominations()) continue;
    for (std::string& key : reminders_.TakeDue(is_guarded_(), Now()))
      untouched.insert(std::move(key));
    const std::set<std::string> round = std::exchange(untouched, {});
    for (const std::string& key : round) {
      const auto marker = shield_pods_.Find(key);
      if (!marker) continue;
      const api::StringMap touch = {{"berth.dev/touched", api::FormatMicroTime(Now())}};
      const Result<std::string> reply =
          co_await client_.Patch({api::ShieldPod::kKind, marker->meta}, kube::PatchType::kMerge,
                                 codec::EncodeAnnotationsPatch(marker->meta, touch));
      if (!reply) untouched.insert(key);
    }
  }
}

}  // namespace berth::reservation
