#include "scheduler/driver/binding.h"

#include "api/codec/pod.h"
#include "kube/http/loop.h"
#include "scheduler/write_rules.h"

namespace berth::scheduler {
namespace {

using PodState = BindingRules::PodState;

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
  const api::ObjectMeta& pod = bind->pod->meta;
  const kube::Target target(api::Pod::kKind, pod, "binding");
  const std::string body = codec::EncodeBinding(pod, bind->node, bind->annotations);

  BindingRules rules;
  NextMove move;
  while (move.kind != NextMove::Kind::kEnd) {
    if (move.kind == NextMove::Kind::kSend) {
      const Result<std::string> reply =
          co_await client->Create(target, body, kube::Priority::kBind);
      move = rules.AfterReply(reply ? Result<>() : Fail(reply.error()), Now());
    } else {
      const Time asked = Now();
      const PodState state = co_await LookUp(client, &pod);
      move = rules.AfterLookUp(state, asked);
    }
    if (move.pause > Duration()) co_await kube::Sleep(move.pause);
  }
  co_return move.outcome;
}

kube::Task<bool> IsStillPending(kube::Client* client, const api::ObjectMeta* pod) {
  while (true) {
    const PodState state = co_await LookUp(client, pod);
    if (state != PodState::kUnknown) co_return state == PodState::kUnbound;
    co_await kube::Sleep(std::chrono::seconds(1));
  }
}

}  // namespace berth::scheduler
