#include "controllers/reservation/admission_probe.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "api/codec/pod.h"
#include "api/codec/shield_pod.h"
#include "api/codec/workload.h"
#include "kube/client/api.h"
#include "scheduler/reservations/terms.h"

namespace berth::reservation {
namespace {

constexpr Duration kPauseBetweenProbes = std::chrono::minutes(10);
constexpr Duration kPauseAfterAFailedProbe = std::chrono::seconds(30);

kube::Task<Result<bool>> AreResourcesTolerated(kube::Manager* manager,
                                               const codec::ShieldImage* image) {
  api::ShieldPod probe{.role = api::ShieldPod::Role::kMarker};
  probe.meta.name = "admission-probe";
  probe.size.Set("berth.dev/probe", 1);
  const Result<std::string> pod = codec::EncodeShieldPod(probe, {}, *image);
  if (!pod) co_return Fail(pod.error());
  const kube::Target dry_run =
      kube::Target(api::Pod::kKind, manager->options().ns).With("dryRun", "All");
  const Result<std::string> reply = co_await manager->client().Create(dry_run, *pod);
  const Result<api::Pod> admitted = kube::Decoded(reply, &codec::Decode<api::Pod>);
  if (!admitted) co_return Fail(admitted.error());
  co_return std::ranges::count(admitted->spec->placement.tolerations,
                               api::TolerationsForResources(probe.size).front()) != 0;
}

kube::Task<Result<>> ProbeAndRecord(kube::Manager* manager, const codec::ShieldImage* image) {
  const Result<bool> tolerated = co_await AreResourcesTolerated(manager, image);
  if (!tolerated) co_return Fail(tolerated.error());
  const auto record =
      manager->Shared<api::PriorityClass>().Find(std::string(api::ShieldPod::kPriorityClass));
  if (!record) co_return Fail("there is no PriorityClass {}", api::ShieldPod::kPriorityClass);
  if (scheduler::DoPodsTolerateTheirResources(record.get()) == *tolerated) co_return Result<>();

  api::StringMap annotation;
  annotation[std::string(api::kResourceTolerationKey)] = *tolerated ? "true" : "false";
  const Result<std::string> reply = co_await manager->client().Patch(
      {api::PriorityClass::kKind, record->meta}, kube::PatchType::kMerge,
      codec::EncodeAnnotationsPatch(record->meta, annotation));
  if (!reply) co_return Fail(reply.error());
  co_return Result<>();
}

}  // namespace

kube::Task<> LearnWhatPodsTolerate(kube::Manager* manager,
                                   std::function<codec::ShieldImage()> image_of_shields) {
  while (true) {
    // A policy may refuse any other. Without shields, there need be no image for them.
    codec::ShieldImage image = image_of_shields();
    if (image.berth == nullptr && image.chosen.empty()) image.chosen = "pause";
    const Result<> learnt = co_await ProbeAndRecord(manager, &image);
    if (!learnt) spdlog::warn("finding out what pods tolerate: {}", learnt.error().message);
    co_await kube::Sleep(learnt ? kPauseBetweenProbes : kPauseAfterAFailedProbe);
  }
}

}  // namespace berth::reservation
