#include "kube/client/client.h"

#include <sys/wait.h>

#include <deque>

#include <gmock/gmock.h>

#include "kube/client/exec_plugin.h"
#include "kube/http/testing.h"

namespace berth::kube {
namespace {

using testing::HasSubstr;

constexpr api::Kind kPods{"v1", "Pod", "pods"};

TEST(Target, NamesCollectionsObjectsAndSubresources) {
  EXPECT_EQ(Target(kPods).ToString(), "/api/v1/pods");
  EXPECT_EQ(Target(kPods, "a", "b", "binding").ToString(), "/api/v1/namespaces/a/pods/b/binding");
  EXPECT_EQ(Target({"x.dev/v1", "Y", "ys", false}, "ignored", "b?c").ToString(),
            "/apis/x.dev/v1/ys/b%3Fc");
  EXPECT_EQ(Target(kPods).With("a", "b=c").With("d", "").With("e", "&").ToString(),
            "/api/v1/pods?a=b%3Dc&e=%26");
}

TEST(Target, ANameCannotLeadElsewhere) {
  for (const char* name : {"..", ".", "a/b", "a%2Fb", ""}) {
    EXPECT_FALSE(Target(kPods, "a", name, "status").ToString()) << name;
  }
}

TEST(PriorityGate, QueuedBindsSlowOtherWritesButNeverLeases) {
  PriorityGate gate;
  std::deque<PriorityGate::Ticket> binds;
  std::deque<PriorityGate::Ticket> others;
  const auto admitted = [](const auto& tickets) {
    return std::ranges::count_if(tickets, &PriorityGate::Ticket::admitted);
  };
  for (int i = 0; i < 26; ++i) binds.emplace_back(gate, Priority::kBind);
  for (int i = 0; i < 20; ++i) others.emplace_back(gate, Priority::kNormal);
  EXPECT_EQ(admitted(binds), 24);
  EXPECT_EQ(admitted(others), 4);
  EXPECT_TRUE(PriorityGate::Ticket(gate, Priority::kLease).admitted());

  binds.pop_front();
  EXPECT_TRUE(binds[23].admitted());
  EXPECT_FALSE(binds[24].admitted());
  binds.pop_back();
  EXPECT_EQ(admitted(others), 16);
}

TEST(PriorityGate, RequestsThatHangHoldUpNoOtherKind) {
  constexpr std::array kKinds = {Priority::kBind, Priority::kFreeRoom, Priority::kFirstStep,
                                 Priority::kNormal, Priority::kEvent};
  for (const Priority hanging : kKinds) {
    PriorityGate gate;
    std::deque<PriorityGate::Ticket> stuck;
    for (int i = 0; i < 100; ++i) stuck.emplace_back(gate, hanging);
    for (const Priority other : kKinds)
      EXPECT_EQ(PriorityGate::Ticket(gate, other).admitted(), other != hanging);
  }
}

TEST(PriorityGate, GivingWayEndsWithTheLastBindOrThePatience) {
  Loop loop;
  PriorityGate gate;
  std::optional<PriorityGate::Ticket> bind(std::in_place, gate, Priority::kBind);
  TaskGroup patient(loop);
  patient.Spawn(gate.GiveWayToBinds(std::chrono::hours(1)));
  loop.Run(gate.GiveWayToBinds(std::chrono::milliseconds(1)));
  EXPECT_EQ(patient.size(), 1);
  bind.reset();
  EXPECT_TRUE(loop.Run(patient.JoinWithin(std::chrono::minutes(1))));
}

// A server, or a gateway before it, that is too busy for the first requests.
class BusyServer : public testing::Test {
 protected:
  Result<std::string> Call(int refusals, const HttpHeaders& headers, const Target& target) {
    Loop loop;
    attempts_ = 0;
    const auto server = HttpServer::Listen(loop, {.address = {"127.0.0.1", 0}}, [&](const auto&) {
                          if (++attempts_ > refusals) return TextResponse(200, "done");
                          return HttpResponse{kTooManyRequests, headers, "slow down\n"};
                        }).value();
    const auto client = Client::For({{LoopbackUrl(false, server->address().port)}}).value();
    TaskGroup tasks(loop);
    tasks.Spawn(server->Run());
    return loop.Run(client->Delete(target));
  }

  const Target pod_{kPods, "a", "b"};
  int attempts_ = 0;
};

TEST_F(BusyServer, RetryAfterIsObeyedTenTimes) {
  EXPECT_EQ(Call(10, {{"Retry-After", "0"}}, pod_), "done");
  EXPECT_EQ(Call(11, {{"Retry-After", "0"}}, pod_), Fail(Error{R"(status 429: "slow down")", 429}));
}

TEST_F(BusyServer, NothingIsRetriedUnaskedNorAfterTooLongNorForAnEviction) {
  EXPECT_FALSE(Call(1, {}, pod_));
  EXPECT_FALSE(Call(1, {{"Retry-After", "600"}}, pod_));
  EXPECT_FALSE(Call(1, {{"Retry-After", "0"}}, {kPods, "a", "b", "eviction"}));
}

TEST_F(BusyServer, ADeleteWithoutANameIsNotSent) {
  EXPECT_FALSE(Call(0, {}, {kPods, "a", ""}));
  EXPECT_EQ(attempts_, 0);
}

ExecPlugin ShellPlugin(const std::string& script) {
  return {.api_version = "client.authentication.k8s.io/v1",
          .command = "sh",
          .arguments = {"-c", script},
          .interactive = ExecPlugin::Interactive::kNever};
}

TEST(ExecPlugin, AFailureSaysWhyButNeverShowsTheOutput) {
  const auto failure = [](const ExecPlugin& plugin) {
    return ErrorOf(Loop().Run(RunExecPlugin(&plugin)));
  };
  EXPECT_THAT(failure(ShellPlugin("exit 3")), HasSubstr("exited with code 3"));
  EXPECT_THAT(failure(ShellPlugin("yes")), HasSubstr("more than 1 MiB"));
  EXPECT_THAT(failure(ShellPlugin("echo hush")), AllOf(HasSubstr("JSON"), Not(HasSubstr("hush"))));
  EXPECT_THAT(failure(ShellPlugin("echo {}")), HasSubstr("not an ExecCredential"));
  EXPECT_THAT(failure(ShellPlugin("echo $KUBERNETES_EXEC_INFO")), HasSubstr("neither a token"));
  EXPECT_THAT(failure({.command = "/no/such/plugin", .install_hint = "Install it"}),
              HasSubstr("No such file or directory. Install it"));
}

Task<> RunAndIgnore(const ExecPlugin* plugin) { co_await RunExecPlugin(plugin); }

TEST(ExecPlugin, OneThatHangsNeitherBlocksTheLoopNorOutlivesItsTask) {
  const ExecPlugin plugin = ShellPlugin("exec sleep 3600");
  Loop loop;
  TaskGroup tasks(loop);
  tasks.Spawn(RunAndIgnore(&plugin));
  EXPECT_FALSE(loop.Run(tasks.JoinWithin(std::chrono::milliseconds(20))));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child process is left";
}

}  // namespace
}  // namespace berth::kube
