#include "controllers/virtual_kubelet/stream_relay.h"

#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::virtual_kubelet {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Pair;

// A caller, a relay with room for one stream, and a peer whose every byte the test writes.
class StreamRelay : public testing::Test {
 protected:
  static constexpr Duration kLong = std::chrono::minutes(2);
  static constexpr const char* kSpdy = "POST / HTTP/1.1\r\nUpgrade: SPDY/3.1\r\n\r\n";
  static constexpr const char* kAgreed = "HTTP/1.1 101 OK\r\nUpgrade: SPDY/3.1\r\n\r\n";

  StreamRelay() { tasks_.Spawn(relay_->Run()); }

  std::unique_ptr<kube::Connection> Call(const std::string& bytes) {
    auto caller = loop_.Run(kube::Connection::Dial(relay_->address(), nullptr, kLong)).value();
    EXPECT_TRUE(loop_.Run(caller->Write(bytes)));
    return caller;
  }

  // Gives the request that the peer got.
  kube::HttpRequest AnswerAsThePeer(const std::string& bytes) {
    peer_ = loop_.Run(listener_->Accept()).value();
    peer_->ExpireAfter(kLong);
    kube::HttpRequest request = loop_.Run(kube::ReadRequest(peer_.get(), 0)).value().message;
    EXPECT_TRUE(loop_.Run(peer_->Write(bytes)));
    return request;
  }

  kube::HttpResponse ResponseTo(kube::Connection& caller) {
    return loop_.Run(kube::ReadUpgradeResponse(&caller, {})).value().message;
  }

  std::string Receive(kube::Connection& connection) {
    if (connection.input().empty()) loop_.Run(connection.Read()).value();
    return std::exchange(connection.input(), {});
  }

  kube::HttpResponse RefusedWith(std::string_view status_and_headers, std::string_view body) {
    const auto caller = Call(kSpdy);
    AnswerAsThePeer(fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\n\r\n{}", status_and_headers,
                                body.size(), body));
    return ResponseTo(*caller);
  }

  kube::Task<> Relay(kube::Exchange* exchange) {
    if (!exchange->Prolong(kLong)) co_return co_await exchange->Respond(503, "");
    const kube::ClientConfig peer{.endpoint = {kube::LoopbackUrl(false, listener_->port())},
                                  .user = {.token = "ours"},
                                  .ns = "twins"};
    const PodRequest request{.subresource = "exec", .query = "container=app"};
    co_await RelayStream(&loop_, peer, "twin", request, exchange);
    relayed_.Notify();
  }

  kube::Loop loop_;
  kube::Signal relayed_;
  std::unique_ptr<kube::Listener> listener_ = kube::Listener::Open(loop_, {"127.0.0.1", 0}).value();
  std::unique_ptr<kube::Connection> peer_;
  std::unique_ptr<kube::HttpServer> relay_ =
      kube::HttpServer::Listen(loop_, {.address = {"127.0.0.1", 0}, .max_streams = 1},
                               [this](kube::Exchange* it) { return Relay(it); })
          .value();
  kube::TaskGroup tasks_{loop_};
};

TEST_F(StreamRelay, OnlyTheHandshakeCrossesAndNoCredentialOfHome) {
  const auto caller = Call(
      "GET / HTTP/1.1\r\nConnection: Upgrade, Authorization\r\nUpgrade: websocket\r\n"
      "Authorization: Bearer theirs\r\nImpersonate-User: admin\r\nSec-WebSocket-Key: k\r\n"
      "Sec-WebSocket-Protocol: base64url.bearer.authorization.k8s.io.dGhlaXJz, "
      "v4.channel.k8s.io\r\n"
      "X-Stream-Protocol-Version: v5\r\nX-Stream-Protocol-Version: v4\r\n\r\n");
  const kube::HttpRequest request = AnswerAsThePeer(
      "HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nSet-Cookie: a=b\r\nSec-WebSocket-Accept: "
      "a\r\n\r\n");

  EXPECT_EQ(request.method + " " + request.target,
            "GET /api/v1/namespaces/twins/pods/twin/exec?container=app");
  EXPECT_THAT(
      request.headers,
      testing::ElementsAre(Pair("host", testing::_), Pair("user-agent", "berth"),
                           Pair("authorization", "Bearer ours"), Pair("connection", "Upgrade"),
                           Pair("upgrade", "websocket"), Pair("sec-websocket-key", "k"),
                           Pair("sec-websocket-protocol", "v4.channel.k8s.io"),
                           Pair("x-stream-protocol-version", "v5"),
                           Pair("x-stream-protocol-version", "v4")));
  EXPECT_THAT(ResponseTo(*caller).headers,
              testing::ElementsAre(Pair("connection", "Upgrade"), Pair("upgrade", "websocket"),
                                   Pair("sec-websocket-accept", "a")));
}

TEST_F(StreamRelay, BytesThatCameWithEitherSidesHeadersArePassedOn) {
  const auto caller = Call(std::string(kSpdy) + "eager");
  AnswerAsThePeer(std::string(kAgreed) + "prompt");
  EXPECT_EQ(ResponseTo(*caller).status, 101);
  EXPECT_EQ(Receive(*caller), "prompt");
  EXPECT_EQ(Receive(*peer_), "eager");
}

TEST_F(StreamRelay, AfterARefusalNothingMoreReachesThePeer) {
  const auto caller = Call(std::string(kSpdy) + "GET /api/v1/secrets HTTP/1.1\r\n\r\n");
  AnswerAsThePeer("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");
  EXPECT_EQ(ResponseTo(*caller).status, 400);
  EXPECT_EQ(loop_.Run(peer_->Read()), false);
  EXPECT_EQ(peer_->input(), "");
}

TEST_F(StreamRelay, AProvidersNoSaysWhatItMustDo) {
  const kube::HttpResponse response = RefusedWith("403 No", R"({"message": "not\u001b you"})");
  EXPECT_EQ(response.status, 403);
  EXPECT_THAT(response.body, AllOf(HasSubstr("switched that off"), HasSubstr("`berth peer` again"),
                                   HasSubstr(" you"), testing::Not(HasSubstr("\x1b"))));
}

TEST_F(StreamRelay, AKubeletsReasonIsShown) {
  EXPECT_EQ(RefusedWith("500 No\r\nContent-Type: text/plain", "container not found\n").body,
            "the peer answers with HTTP status 500: container not found");
}

TEST_F(StreamRelay, ARedirectIsNotPassedOn) {
  const kube::HttpResponse response = RefusedWith("302 Found\r\nLocation: /elsewhere", "");
  EXPECT_EQ(response.status, 400);
  EXPECT_EQ(kube::HeaderOf(response.headers, "location"), "");
}

TEST_F(StreamRelay, NoOtherProtocolOrMethodIsRelayed) {
  for (const char* request : {"POST / HTTP/1.1\r\n\r\n", "GET / HTTP/1.1\r\nUpgrade: h2c\r\n\r\n",
                              "DELETE / HTTP/1.1\r\nUpgrade: websocket\r\n\r\n"}) {
    EXPECT_THAT(ResponseTo(*Call(request)).body, HasSubstr("is required")) << request;
  }
}

TEST_F(StreamRelay, AStreamHoldsItsPlaceUntilItEnds) {
  auto first = Call(kSpdy);
  AnswerAsThePeer(kAgreed);
  ASSERT_EQ(ResponseTo(*first).status, 101);
  EXPECT_EQ(ResponseTo(*Call(kSpdy)).status, 503);

  peer_.reset();
  EXPECT_EQ(loop_.Run(first->Read()), false);
  first.reset();
  ASSERT_TRUE(loop_.Run(relayed_.WaitFor(kLong)));
  const auto second = Call(kSpdy);
  AnswerAsThePeer(kAgreed);
  EXPECT_EQ(ResponseTo(*second).status, 101);
}

}  // namespace
}  // namespace berth::virtual_kubelet
