#include "kube/http/exchange.h"

#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::kube {
namespace {

// A server whose streams say nothing and never end.
class EndlessStreams : public testing::Test {
 protected:
  static constexpr int kPlaces = 256;

  EndlessStreams() {
    EXPECT_TRUE(server_->SetCertificate(certificate_, authority_.certificate));
    tasks_.Spawn(server_->Run());
  }

  static Task<> Answer(Exchange* exchange) {
    if (!exchange->Prolong(std::chrono::hours(1))) co_return co_await exchange->Respond(503, "");
    co_await exchange->Stream("");
    co_await exchange->WaitForHangUp();
  }

  Connection& Dial() {
    return *open_.emplace_back(
        loop_.Run(Connection::Dial(server_->address(), nullptr, std::chrono::minutes(1))).value());
  }

  // The status, on a connection that stays open.
  int Ask() {
    Connection& connection = Dial();
    EXPECT_TRUE(loop_.Run(connection.StartTls(tls_, "127.0.0.1")));
    EXPECT_TRUE(loop_.Run(connection.Write("GET / HTTP/1.1\r\n\r\n")));
    const auto reply =
        loop_.Run(ReadResponse(&connection, {.whole_lines = false}, [](auto) { return false; }));
    return reply ? reply->message.status : 0;
  }

  const KeyPair authority_ = CreateAuthority(ValidToday("ours")).value();
  const KeyPair certificate_ =
      IssueCertificate(authority_, ValidToday("both", {"127.0.0.1"})).value();
  const std::shared_ptr<TlsContext> tls_ =
      TlsContext::ForClient(authority_.certificate, true, certificate_).value();
  Loop loop_;
  std::unique_ptr<HttpServer> server_ =
      HttpServer::Listen(
          loop_, {.address = {"127.0.0.1", 0}, .tls = true, .max_connections = kPlaces}, Answer)
          .value();
  std::vector<std::unique_ptr<Connection>> open_;
  TaskGroup tasks_{loop_};
};

TEST_F(EndlessStreams, SilentClientsCannotShutOutACaller) {
  for (int i = 0; i < kPlaces; ++i) Dial();
  EXPECT_EQ(Ask(), 200);
  EXPECT_EQ(loop_.Run(open_.front()->Read()), false);
}

TEST_F(EndlessStreams, SilentClientsCannotCloseAStream) {
  ASSERT_EQ(Ask(), 200);
  for (int i = 0; i < kPlaces; ++i) Dial();
  ASSERT_EQ(Ask(), 200);
  EXPECT_TRUE(open_.front()->IsQuiet());
}

TEST_F(EndlessStreams, OneTooManyIsRefusedUntilAnotherHangsUp) {
  for (int i = 0; i < kPlaces; ++i) ASSERT_EQ(Ask(), 200);
  EXPECT_EQ(Ask(), 503);
  open_.front().reset();
  EXPECT_EQ(Ask(), 200);
}

}  // namespace
}  // namespace berth::kube
