#include "e2e/bench/write.h"

#include "kube/http/task_group.h"

namespace berth::bench {
namespace {

using Moment = std::chrono::steady_clock::time_point;

kube::Client::Reply Send(kube::Client& client, const Write& write) {
  constexpr kube::Priority kUrgent = kube::Priority::kBind;
  if (write.verb == Write::Verb::kDelete) return client.Delete(write.target, write.body, kUrgent);
  if (write.verb == Write::Verb::kCreate) return client.Create(write.target, write.body, kUrgent);
  return client.Patch(write.target, kube::PatchType::kStrategic, write.body, kUrgent);
}

kube::Task<> SendAt(kube::Client* client, Moment due, Write write, Receipt* receipt,
                    Result<>* outcome) {
  const auto wait = std::chrono::ceil<Duration>(due - std::chrono::steady_clock::now());
  if (wait > Duration::zero()) co_await kube::Sleep(wait);
  receipt->sent = std::chrono::steady_clock::now();
  const Result<std::string> reply = co_await Send(*client, write);
  codec::Document document;
  const Result<codec::Value> object =
      reply.and_then([&](const std::string& body) { return document.Parse(body); });
  if (object) {
    receipt->uid = (*object)["metadata"]["uid"].String();
  } else {
    *outcome = Fail(object.error());
  }
}

}  // namespace

Result<std::vector<Receipt>> SendAll(kube::Loop& loop, kube::Client& client,
                                     std::vector<Write> writes, Duration interval) {
  std::vector<Receipt> receipts(writes.size());
  Result<> outcome;
  kube::TaskGroup requests(loop);
  Moment due = std::chrono::steady_clock::now();
  for (size_t i = 0; i < writes.size(); ++i, due += interval) {
    requests.Spawn(SendAt(&client, due, std::move(writes[i]), &receipts[i], &outcome));
  }
  loop.Run(requests.Join());
  if (!outcome) return Fail(outcome.error());
  return receipts;
}

}  // namespace berth::bench
