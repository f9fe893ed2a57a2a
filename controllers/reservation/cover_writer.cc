#include "controllers/reservation/cover_writer.h"

#include <spdlog/spdlog.h>

#include "api/codec/pod.h"
#include "api/time.h"
#include "controllers/reservation/ensure_created.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {

CoverWriter::CoverWriter(kube::Manager& manager, scheduler::Driver& driver,
                         const ShieldOptions& options)
    : client_(manager.client()),
      reservations_(driver.engine().Get<scheduler::Reservations>()),
      ns_(manager.options().ns),
      image_(options.image),
      covers_(client_, {.ns = ns_, .labels = std::string(api::Cover::kShieldLabel)}),
      berth_(client_, {.ns = ns_, .fields = "metadata.name=berth"}) {
  covers_.OnChange([this](const auto& old, const auto& now) {
    if (!now) markers_.erase(old->meta.Key());
    if (!old && now->role == api::Cover::Role::kMarker) markers_.emplace(now->meta.Key(), Now());
  });
  manager.AddCache(covers_);
  manager.AddCache(berth_);
  manager.WhileLeading(KeepMarkersKnown());
  reservations_.UseShields(ns_, options.enabled);
  driver.Feed(covers_);
  driver.Handle(this, &CoverWriter::Raise);
  driver.Handle(this, &CoverWriter::Seek);
  driver.Handle(this, &CoverWriter::Drop);
}

kube::Task<> CoverWriter::Raise(scheduler::RaiseCover raise) {
  const Result<std::string> uid = co_await Create(&raise);
  if (!uid) spdlog::warn("Reservation {}: {}", raise.cover.reservation, uid.error().message);
  reservations_.CoverRaised(raise.cover, uid, Now());
}

kube::Client::Reply CoverWriter::Create(const scheduler::RaiseCover* raise) {
  const api::Cover& cover = raise->cover;
  const auto berth = berth_.Find(ns_ + "/berth");
  if (image_.empty() && (!berth || berth->image.empty())) {
    co_return Fail("there is no Deployment {}/berth to take an image from; set --shield-image",
                   ns_);
  }
  // An owner waits for a marker, as it would for its Binding.
  const kube::Priority priority =
      cover.role == api::Cover::Role::kMarker ? kube::Priority::kBind : kube::Priority::kNormal;
  Result<std::string> created = co_await EnsureCreated(
      &client_, {api::Cover::kKind, ns_},
      codec::EncodeCover(cover, raise->placement, berth.get(), image_), priority);
  if (!created || cover.role == api::Cover::Role::kShield) co_return created;

  const Result<std::string> patched = co_await client_.Patch(
      {api::Cover::kKind, ns_, cover.meta.name, "status"}, kube::PatchType::kStrategic,
      codec::EncodeStandPatch(cover, raise->why_pending, Now()), priority);
  if (!patched) co_return Fail(patched.error());
  co_return created;
}

kube::Task<> CoverWriter::Seek(scheduler::SeekCover seek) {
  const Result<std::string> reply =
      co_await client_.Get({api::Cover::kKind, ns_, seek.cover.meta.name});
  if (!reply && reply.error().code == kube::kNotFound) reservations_.CoverMissing(seek.cover);
}

kube::Task<> CoverWriter::Drop(scheduler::DropCover drop) {
  const std::string options =
      kube::DeleteOnly(drop.cover.uid, drop.at_once ? std::optional(0) : std::nullopt);
  while (true) {
    const Result<std::string> reply =
        co_await client_.Delete({api::Cover::kKind, drop.cover}, options);
    if (reply || !scheduler::IsSetback(reply.error())) co_return;
    spdlog::warn("deleting pod {}: {}", drop.cover.Key(), reply.error().message);
    co_await kube::Sleep(std::chrono::seconds(2));
  }
}

// A restarted kube-scheduler forgets a marker until it changes. One write at a time, so that many
// markers only make each round longer.
kube::Task<> CoverWriter::KeepMarkersKnown() {
  constexpr Duration kInterval = std::chrono::seconds(1);
  while (true) {
    co_await kube::Sleep(kInterval);
    const std::map<std::string, Time> markers = markers_;
    for (const auto& [key, first_seen] : markers) {
      const auto marker = covers_.Find(key);
      if (!marker || Now() - first_seen < kInterval) continue;
      const api::StringMap touch = {{"berth.dev/touched", api::FormatMicroTime(Now())}};
      // The next round tries again.
      (void)co_await client_.Patch({api::Cover::kKind, marker->meta}, kube::PatchType::kMerge,
                                   codec::EncodeAnnotationsPatch(marker->meta, touch));
    }
  }
}

}  // namespace berth::reservation
