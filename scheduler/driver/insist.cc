#include "scheduler/driver/insist.h"

#include <algorithm>

#include "kube/http/loop.h"

namespace berth::scheduler {

kube::Task<Result<>> EnsureCreated(kube::Client* client, kube::Target collection, std::string body,
                                   kube::Priority priority) {
  // An admission webhook that is down answers 500 for ever.
  int server_errors_left = 5;
  for (Duration pause = std::chrono::milliseconds(100);;
       pause = std::min<Duration>(2 * pause, std::chrono::seconds(5))) {
    const Result<std::string> reply = co_await client->Create(collection, body, priority);
    if (reply || reply.error().code == kube::kConflict) co_return Result<>();
    const int code = reply.error().code;
    if (code != 0 && (code < 500 || --server_errors_left == 0)) co_return Fail(reply.error());
    co_await kube::Sleep(pause);
  }
}

}  // namespace berth::scheduler
