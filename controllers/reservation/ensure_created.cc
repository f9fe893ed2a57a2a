#include "controllers/reservation/ensure_created.h"

#include "kube/client/api.h"
#include "kube/http/loop.h"
#include "scheduler/write_rules.h"

namespace berth::reservation {
namespace {

std::string UidOf(codec::Value object) { return object["metadata"]["uid"].String(); }

}  // namespace

kube::Client::Reply EnsureCreated(kube::Client* client, kube::Target collection, std::string body,
                                  kube::Priority priority) {
  scheduler::CreationRules rules;
  scheduler::NextMove move;
  std::string uid;
  while (move.kind != scheduler::NextMove::Kind::kEnd) {
    const Result<std::string> reply = co_await client->Create(collection, body, priority);
    if (reply) uid = kube::Decoded(reply, &UidOf).value_or("");
    move = rules.AfterReply(reply ? Result<>() : Fail(reply.error()), Now());
    if (move.pause > Duration()) co_await kube::Sleep(move.pause);
  }
  if (!move.outcome) co_return Fail(move.outcome.error());
  co_return uid;
}

}  // namespace berth::reservation
