#include "kube/http/http_server.h"

#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::kube {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Pair;

// Our client against our server, which echoes.
class Https : public testing::Test {
 protected:
  void Serve(HttpServerOptions options = {}) {
    options.address = {"127.0.0.1", 0};
    options.tls = true;
    server_ = HttpServer::Listen(loop_, options, [this](const HttpRequest& request) {
                ++served_;
                return TextResponse(200, request.target + request.body);
              }).value();
    ASSERT_TRUE(server_->SetCertificate(Issue(authority_)));
    endpoint_ = {LoopbackUrl(true, server_->address().port), authority_.certificate};
    tasks_.Spawn(server_->Run());
  }

  static KeyPair Issue(const KeyPair& authority) {
    return IssueCertificate(authority, ValidToday("server", {"127.0.0.1", "api.test"})).value();
  }

  Result<HttpResponse> Send(HttpClient& client, const std::string& body = {}) {
    const HttpRequest request{.method = "POST", .target = "/echo", .body = body};
    return loop_.Run(client.Send(&request, {}));
  }
  Result<HttpResponse> Send(const std::string& body = {}) {
    return Send(*HttpClient::Create(endpoint_).value(), body);
  }

  std::unique_ptr<Connection> Dial() {
    return loop_.Run(Connection::Dial(server_->address(), nullptr, std::chrono::minutes(1)))
        .value();
  }
  std::unique_ptr<Connection> DialSecurely() {
    std::unique_ptr<Connection> connection = Dial();
    const auto tls = TlsContext::ForClient(authority_.certificate, true, {}).value();
    (void)loop_.Run(connection->StartTls(tls, "api.test"));
    return connection;
  }

  const KeyPair authority_ = CreateAuthority(ValidToday("ours")).value();
  const KeyPair stranger_ = CreateAuthority(ValidToday("theirs")).value();
  Endpoint endpoint_;
  int served_ = 0;
  Loop loop_;
  std::unique_ptr<HttpServer> server_;
  TaskGroup tasks_{loop_};
};

TEST_F(Https, CarriesLargeBodiesBothWaysUnderAPathPrefix) {
  Serve({.max_body_bytes = 16 << 20});
  endpoint_.url.path = "/prefix";
  const std::string body(9 << 20, 'x');
  EXPECT_TRUE(Send(body).value().body == "/prefix/echo" + body);
}

TEST_F(Https, AServerOfAnotherAuthorityGetsNoRequest) {
  Serve();
  endpoint_.authorities = stranger_.certificate;
  EXPECT_THAT(ErrorOf(Send()), HasSubstr("certificate verify failed"));
  EXPECT_EQ(served_, 0);
  endpoint_.skip_verification = true;
  EXPECT_TRUE(Send());
}

TEST_F(Https, TheCertificateMustNameTheHostOrTheGivenServerName) {
  Serve();
  endpoint_.url.address.host = "localhost";
  EXPECT_THAT(ErrorOf(Send()), HasSubstr("hostname mismatch"));
  endpoint_.server_name = "127.0.0.2";
  EXPECT_THAT(ErrorOf(Send()), HasSubstr("IP address mismatch"));
  endpoint_.server_name = "api.test";
  EXPECT_TRUE(Send());
}

TEST_F(Https, AnExpiredCertificateIsRefused) {
  Serve();
  CertificateInfo info = ValidToday("server", {"127.0.0.1"});
  info.not_after = Now() - std::chrono::hours(1);
  ASSERT_TRUE(server_->SetCertificate(IssueCertificate(authority_, info).value()));
  EXPECT_THAT(ErrorOf(Send()), HasSubstr("expired"));
}

TEST_F(Https, ANewCertificateServesNewConnectionsWhileOpenOnesAreReused) {
  Serve();
  const auto client = HttpClient::Create(endpoint_).value();
  ASSERT_TRUE(Send(*client));
  ASSERT_TRUE(server_->SetCertificate(Issue(stranger_)));
  EXPECT_TRUE(Send(*client));
  EXPECT_FALSE(Send());
  endpoint_.authorities += stranger_.certificate;
  EXPECT_TRUE(Send());
}

TEST_F(Https, TheAddressCheckSeesWhatANameResolvesTo) {
  Serve();
  endpoint_.url.address.host = "localhost";
  endpoint_.server_name = "api.test";
  endpoint_.check_address = [](const IpAddress& address) -> Result<> {
    if (address.IsLoopback()) return Fail("too close");
    return {};
  };
  EXPECT_THAT(ErrorOf(Send()), HasSubstr("too close"));
  EXPECT_EQ(served_, 0);
}

TEST_F(Https, ABodyOverTheLimitIsAnsweredWith413) {
  Serve({.max_body_bytes = 1000});
  EXPECT_EQ(Send(std::string(1000, 'x')).value().status, 200);
  EXPECT_EQ(Send(std::string(1 << 20, 'x')).value().status, 413);
}

TEST_F(Https, PastTheLimitOnConnectionsTheLongestSilentMakesRoom) {
  Serve({.max_connections = 2, .request_timeout = std::chrono::hours(1)});
  const auto first = Dial();
  const auto second = Dial();
  EXPECT_TRUE(Send());
  EXPECT_EQ(loop_.Run(first->Read()), false);
  EXPECT_TRUE(second->IsQuiet());
}

TEST_F(Https, PastTheBudgetForUnfinishedRequestsALargeOneIsRefusedAndItsShareFreed) {
  Serve({.max_body_bytes = 4 << 20, .max_unfinished_bytes = 1 << 20});
  EXPECT_EQ(Send(std::string(2 << 20, 'x')).value().status, 503);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(Send(std::string(900 << 10, 'x')).value().status, 200);
}

TEST_F(Https, ARequestThatIsNeverFinishedIsDropped) {
  Serve({.request_timeout = std::chrono::milliseconds(200)});
  const auto slow = DialSecurely();
  (void)loop_.Run(slow->Write("POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nx"));
  EXPECT_FALSE(loop_.Run(ReadResponse(slow.get(), {}, nullptr)));
  EXPECT_EQ(served_, 0);
}

TEST_F(Https, EndlessHeadersAreRefused) {
  Serve();
  const auto connection = DialSecurely();
  ASSERT_TRUE(loop_.Run(connection->Write("GET / HTTP/1.1\r\nX: " + std::string(100'000, 'x'))));
  EXPECT_EQ(loop_.Run(ReadResponse(connection.get(), {}, nullptr)).value().message.status, 400);
}

TEST_F(Https, TheAnswerToHeadHasNoBody) {
  Serve();
  const auto connection = DialSecurely();
  ASSERT_TRUE(loop_.Run(connection->Write("HEAD /a HTTP/1.1\r\nConnection: close\r\n\r\n")));
  while (loop_.Run(connection->Read()).value_or(false)) continue;
  EXPECT_THAT(connection->input(),
              AllOf(HasSubstr("Content-Length: 2"), testing::EndsWith("\r\n\r\n")));
}

TEST_F(Https, AClientThatSaysNothingIsDropped) {
  Serve({.request_timeout = std::chrono::milliseconds(1)});
  const auto silent = Dial();
  EXPECT_EQ(loop_.Run(silent->Read()), false);
}

TEST_F(Https, TunnelsThroughAProxyWithAPassword) {
  Serve();
  TestProxy proxy(loop_);
  endpoint_.proxy = proxy.url();
  endpoint_.proxy->user_info = "me:secret";
  EXPECT_EQ(Send("!").value().body, "/echo!");
  EXPECT_EQ(proxy.requests.at(0).target, server_->address().ToString());
  EXPECT_THAT(proxy.requests[0].headers,
              Contains(Pair("proxy-authorization", "Basic bWU6c2VjcmV0")));

  proxy.refuse = true;
  EXPECT_THAT(ErrorOf(Send()), AllOf(HasSubstr("status 407"), Not(HasSubstr("secret"))));
}

TEST_F(Https, TunnelsThroughAnHttpsProxy) {
  Serve();
  TestProxy proxy(loop_, Issue(authority_));
  endpoint_.proxy = proxy.url();
  const std::string body(60'000, 'x');
  EXPECT_TRUE(Send(body).value().body == "/echo" + body);
  EXPECT_EQ(proxy.requests.size(), 1);
}

}  // namespace
}  // namespace berth::kube
