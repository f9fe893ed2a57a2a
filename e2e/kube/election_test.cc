#include "e2e/kube/fixture.h"
#include "kube/runtime/leader_elector.h"

namespace berth::e2e {
namespace {

using std::chrono::hours;
using std::chrono::seconds;
using testing::HasSubstr;

class Election : public ApiServerTest {
 protected:
  kube::ElectionOptions Options(const std::string& identity, Duration lease) const {
    return {.ns = ns_,
            .name = "lock",
            .identity = identity,
            .lease_duration = lease,
            .renew_deadline = lease * 2 / 3,
            .retry_period = std::chrono::milliseconds(50)};
  }

  std::string Lease() const {
    return Kubectl(
        {"get", "lease/lock", "--output=jsonpath={.spec.holderIdentity} {.spec.leaseTransitions}"});
  }

  static kube::Task<> Lead(kube::LeaderElector* elector, std::string name,
                           std::vector<std::string>* history) {
    co_await elector->Acquire();
    history->push_back(name + " leads");
    const Error cause = co_await elector->Hold();
    history->push_back(name + " stops: " + cause.message);
  }

  std::vector<std::string> history_;
};

TEST_F(Election, OneOfTwoLeadsAndAReleaseHandsOverWithoutWaitingForExpiry) {
  kube::LeaderElector a(*client_, Options("a", hours(1)));
  kube::LeaderElector b(*client_, Options("b", hours(1)));
  int requests = 0;
  client_->Observe([&](std::string_view, int) { ++requests; });
  kube::TaskGroup a_tasks(loop_);
  kube::TaskGroup b_tasks(loop_);
  a_tasks.Spawn(Lead(&a, "a", &history_));
  b_tasks.Spawn(Lead(&b, "b", &history_));
  ASSERT_TRUE(RunUntil([&] { return requests > 20; }));
  ASSERT_EQ(history_.size(), 1);

  const bool a_won = history_[0] == "a leads";
  (a_won ? a_tasks : b_tasks).Cancel();
  // The last renewal may still be on its way, and win.
  ASSERT_TRUE(RunUntil([&] { return loop_.Run((a_won ? a : b).Release()).has_value(); }));
  ASSERT_TRUE(RunUntil([&] { return history_.size() == 2; }));
  EXPECT_EQ(Lease(), a_won ? "b 1" : "a 1");
}

TEST_F(Election, ALeaderThatStallsStopsBeforeAnotherTakesOver) {
  bool fit = true;
  kube::ElectionOptions options = Options("a", seconds(3));
  options.fit_to_lead = [&fit] { return fit; };
  kube::LeaderElector a(*client_, options);
  kube::LeaderElector b(*client_, Options("b", hours(1)));
  kube::TaskGroup tasks(loop_);
  tasks.Spawn(Lead(&a, "a", &history_));
  ASSERT_TRUE(RunUntil([&] { return !history_.empty(); }));

  tasks.Spawn(Lead(&b, "b", &history_));
  fit = false;
  ASSERT_TRUE(RunUntil([&] { return a.HasLapsed(); }));
  EXPECT_THAT(history_, testing::ElementsAre("a leads"));
  ASSERT_TRUE(RunUntil([&] { return history_.size() == 2; }));

  fit = true;
  ASSERT_TRUE(RunUntil([&] { return history_.size() == 3; }));
  EXPECT_THAT(history_, testing::ElementsAre("a leads", "b leads", R"(a stops: "b" has taken it)"));
  EXPECT_TRUE(a.HasLapsed());
}

TEST_F(Election, ALapsedLeaseIsRenewedOnlyIfNobodyCanHaveLedMeanwhile) {
  bool fit = true;
  kube::ElectionOptions options = Options("a", seconds(1));
  options.fit_to_lead = [&fit] { return fit; };
  kube::LeaderElector a(*client_, options);
  kube::TaskGroup tasks(loop_);
  tasks.Spawn(Lead(&a, "a", &history_));
  ASSERT_TRUE(RunUntil([&] { return !history_.empty(); }));
  fit = false;
  ASSERT_TRUE(RunUntil([&] { return a.HasLapsed(); }));
  fit = true;
  ASSERT_TRUE(RunUntil([&] { return !a.HasLapsed(); }));
  EXPECT_EQ(Lease(), "a 0");

  fit = false;
  ASSERT_TRUE(RunUntil([&] { return a.HasLapsed(); }));
  Kubectl({"delete", "lease/lock"});
  fit = true;
  ASSERT_TRUE(RunUntil([&] { return history_.size() == 2; }));
  EXPECT_EQ(history_[1], "a stops: it was deleted or released");
}

TEST_F(Election, ALeaderStopsWhenTheLeaseNamesAnother) {
  kube::LeaderElector a(*client_, Options("a", hours(1)));
  loop_.Run(a.Acquire());
  Kubectl({"patch", "lease/lock", "--patch", R"({"spec": {"holderIdentity": "usurper"}})"});
  EXPECT_THAT(loop_.Run(a.Hold()).message, HasSubstr("usurper"));
  EXPECT_TRUE(loop_.Run(a.Release()));
  EXPECT_EQ(Lease(), "usurper 0");
}

}  // namespace
}  // namespace berth::e2e
