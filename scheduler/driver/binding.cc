#include "scheduler/driver/binding.h"

#include <algorithm>

#include "api/codec/pod.h"
#include "api/codec/storage.h"
#include "kube/http/loop.h"

namespace berth::scheduler {
namespace {

enum class PodState { kUnknown, kBound, kUnbound, kGone };

kube::Task<PodState> LookUp(kube::Client* client, const api::ObjectMeta* pod) {
  const Result<std::string> reply = co_await client->Get({api::Pod::kKind, *pod});
  if (!reply)
    co_return reply.error().code == kube::kNotFound ? PodState::kGone : PodState::kUnknown;
  codec::Document document;
  const Result<codec::Value> object = document.Parse(*reply);
  if (!object) co_return PodState::kUnknown;
  if ((*object)["metadata"]["uid"].View() != pod->uid) co_return PodState::kGone;
  co_return (*object)["spec"]["nodeName"].View().empty() ? PodState::kUnbound : PodState::kBound;
}

}  // namespace

kube::Task<Result<>> PostBinding(kube::Client* client, const Bind* bind) {
  // An admission webhook that is down answers 500 for ever, and that must not pin the room.
  constexpr int kMostServerErrors = 3;
  const api::ObjectMeta& pod = bind->pod->meta;
  const kube::Target target(api::Pod::kKind, pod, "binding");
  const std::string body = codec::EncodeBinding(pod, bind->node, bind->annotations);

  bool may_have_landed = false;
  int server_errors = 0;
  for (Duration pause = std::chrono::milliseconds(100);;
       pause = std::min<Duration>(2 * pause, std::chrono::seconds(5))) {
    const Result<std::string> reply = co_await client->Create(target, body, kube::Priority::kBind);
    if (reply) co_return Result<>();
    const int code = reply.error().code;
    const bool unsure = code == 0 || code >= 500;
    may_have_landed |= unsure;
    if (!may_have_landed && code != kube::kConflict) co_return Fail(reply.error());

    const PodState state = co_await LookUp(client, &pod);
    if (state == PodState::kBound || (state == PodState::kGone && may_have_landed)) {
      co_return Result<>();
    }
    const bool try_again = unsure && (code == 0 || ++server_errors < kMostServerErrors);
    if (state != PodState::kUnknown && !try_again) co_return Fail(reply.error());
    co_await kube::Sleep(pause);
  }
}

kube::Task<Result<>> RequestVolumes(kube::Client* client, const BindVolumes* request) {
  for (const BindVolumes::Pair& pair : request->pairs) {
    const api::ObjectMeta& claim = pair.claim->meta;
    Result<std::string> reply;
    if (pair.volume && !pair.volume->IsFor(claim)) {
      reply = co_await client->Patch(
          {api::PersistentVolume::kKind, pair.volume->meta}, kube::PatchType::kMerge,
          codec::EncodeClaimRefPatch(pair.volume->meta, claim), kube::Priority::kBind);
    } else if (!pair.volume && !claim.annotations.contains(api::kSelectedNodeKey)) {
      reply = co_await client->Patch(
          {api::PersistentVolumeClaim::kKind, claim}, kube::PatchType::kMerge,
          codec::EncodeSelectedNodePatch(claim, request->node), kube::Priority::kBind);
    }
    // After a conflict the watch shows whether the winner asked for the same, as a pod that shares
    // the claim does.
    if (!reply && !kube::IsStale(reply.error()))
      co_return Fail("binding volumes: {}", reply.error().message);
  }
  co_return Result<>();
}

}  // namespace berth::scheduler
