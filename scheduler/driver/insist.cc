#include "scheduler/driver/insist.h"

#include "kube/http/loop.h"
#include "scheduler/write_rules.h"

namespace berth::scheduler {

kube::Task<Result<>> EnsureCreated(kube::Client* client, kube::Target collection, std::string body,
                                   kube::Priority priority) {
  CreationRules rules;
  NextMove move;
  while (move.kind != NextMove::Kind::kEnd) {
    const Result<std::string> reply = co_await client->Create(collection, body, priority);
    move = rules.AfterReply(reply ? Result<>() : Fail(reply.error()), Now());
    if (move.pause > Duration()) co_await kube::Sleep(move.pause);
  }
  co_return move.outcome;
}

}  // namespace berth::scheduler
