#include "controllers/virtual_kubelet/access.h"

#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::virtual_kubelet {
namespace {

kube::Task<> NoteRefusal(AccessReviewer* reviewer, std::string token, std::vector<int>* statuses) {
  const Result<Caller> caller = co_await reviewer->Authenticate(token);
  statuses->push_back(caller ? 0 : caller.error().code);
}

TEST(AccessReviewer, ChecksOnlyAFewTokensAtOnceAndLetsNobodyInUnchecked) {
  kube::Loop loop;
  auto closed = kube::Listener::Open(loop, {"127.0.0.1", 0}).value();
  const auto client = kube::Client::For({{kube::LoopbackUrl(false, closed->port())}}).value();
  closed.reset();
  AccessReviewer reviewer(*client);

  std::vector<int> statuses;
  kube::TaskGroup callers(loop);
  for (int i = 0; i < 6; ++i) callers.Spawn(NoteRefusal(&reviewer, "not \xff UTF-8", &statuses));
  loop.Run(callers.Join());
  loop.Run(NoteRefusal(&reviewer, "a later one", &statuses));
  EXPECT_THAT(statuses, testing::ElementsAre(429, 429, 500, 500, 500, 500, 500));
  EXPECT_EQ(loop.Run(reviewer.Authorize({.user = "me"}, "get", "proxy", "")).error().code, 500);
}

}  // namespace
}  // namespace berth::virtual_kubelet
