#include "controllers/virtual_kubelet/log_relay.h"

#include <gtest/gtest.h>

#include "kube/http/testing.h"

namespace berth::virtual_kubelet {
namespace {

// A caller, a relay, and a source that streams one line.
class LogRelay : public testing::Test {
 protected:
  enum class Then { kEnd, kBreakOff, kWait };

  Result<kube::HttpResponse> Read(Then then) {
    then_ = then;
    const auto client = kube::HttpClient::Create(EndpointOf(*relay_)).value();
    const kube::HttpRequest request{.target = "/"};
    return loop_.Run(client->Send(&request, {}, [this](std::string_view line) {
      line_ = line;
      return then_ != Then::kWait;
    }));
  }

  kube::Task<> Speak(kube::Exchange* exchange) {
    co_await exchange->Stream("ahoy\n");
    if (then_ == Then::kEnd) co_await exchange->EndStream();
    if (then_ == Then::kWait) co_await exchange->WaitForHangUp();
    source_ended_.Notify();
  }

  std::unique_ptr<kube::HttpServer> Serve(kube::HttpServer::ExchangeHandler handler) {
    return kube::HttpServer::Listen(loop_,
                                    {.address = {"127.0.0.1", 0}, .request_timeout = kLongestLog},
                                    std::move(handler))
        .value();
  }

  static kube::Endpoint EndpointOf(const kube::HttpServer& server) {
    return {kube::LoopbackUrl(false, server.address().port)};
  }

  void SetUp() override {
    tasks_.Spawn(source_->Run());
    tasks_.Spawn(relay_->Run());
  }

  Then then_ = Then::kEnd;
  std::string line_;
  size_t unread_ = 0;
  kube::Loop loop_;
  kube::Signal source_ended_;
  std::unique_ptr<kube::HttpServer> source_ =
      Serve([this](kube::Exchange* it) { return Speak(it); });
  std::unique_ptr<kube::HttpServer> relay_ = Serve([this](kube::Exchange* it) {
    return RelayLog(&loop_, {EndpointOf(*source_)}, "twin", "", it, &unread_);
  });
  kube::TaskGroup tasks_{loop_};
};

TEST_F(LogRelay, AWholeLogEndsWell) {
  EXPECT_EQ(Read(Then::kEnd).value().status, 200);
  EXPECT_EQ(line_, "ahoy");
}

TEST_F(LogRelay, ALogThatBreaksOffDoesSoForTheCallerToo) {
  EXPECT_TRUE(kube::ErrorOf(Read(Then::kBreakOff)).ends_with("the connection was closed"));
  EXPECT_EQ(line_, "ahoy");
}

TEST_F(LogRelay, ACallerThatHangsUpReleasesASilentSource) {
  EXPECT_TRUE(Read(Then::kWait));
  EXPECT_TRUE(loop_.Run(source_ended_.WaitFor(std::chrono::minutes(1))));
}

}  // namespace
}  // namespace berth::virtual_kubelet
