#include "kube/http/http_client.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "kube/http/testing.h"

namespace berth::kube {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kChunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

// Our client against a server that answers with the given bytes, one at a time.
class RawReply : public testing::Test {
 protected:
  enum class Then { kClose, kHang, kCloseWhenAskedAgain };

  Result<HttpResponse> Exchange(std::string reply, Then then, LineHandler on_line = nullptr) {
    server_.Spawn(Answer(std::move(reply), then));
    return loop_.Run(client_->Send(&request_, limits_, std::move(on_line)));
  }

  Task<> Answer(std::string reply, Then then) {
    const auto connection = co_await listener_->Accept();
    co_await ReadRequest(connection.value().get(), 0);
    for (const char byte : reply) co_await (*connection)->Write(std::string(1, byte));
    if (then == Then::kHang) co_await Sleep(Duration::max());
    if (then == Then::kCloseWhenAskedAgain) co_await ReadRequest(connection.value().get(), 0);
  }

  LineHandler Collect() {
    return [this](std::string_view line) { return lines_.emplace_back(line) != "stop"; };
  }

  HttpRequest request_{.target = "/"};
  HttpLimits limits_;
  std::vector<std::string> lines_;
  Loop loop_;
  std::unique_ptr<Listener> listener_ = Listener::Open(loop_, {"127.0.0.1", 0}).value();
  std::unique_ptr<HttpClient> client_ =
      HttpClient::Create({LoopbackUrl(false, listener_->port())}).value();
  TaskGroup server_{loop_};
};

TEST_F(RawReply, LinesNeedNotAlignWithChunks) {
  const std::string chunks = "5\r\none\nt\r\n8\r\nwo\nthree\r\n0\r\n\r\n";
  EXPECT_TRUE(Exchange(std::string(kChunked) + chunks, Then::kHang, Collect()));
  EXPECT_THAT(lines_, ElementsAre("one", "two", "three"));
}

TEST_F(RawReply, AHandlerCanEndAStream) {
  EXPECT_TRUE(Exchange(std::string(kChunked) + "7\r\nstop\nx\n\r\n", Then::kHang, Collect()));
  EXPECT_THAT(lines_, ElementsAre("stop"));
}

TEST_F(RawReply, AStreamThatBreaksOffFailsAndItsLastPieceIsNoLine) {
  EXPECT_FALSE(Exchange(std::string(kChunked) + "6\r\none\ntw\r\n", Then::kClose, Collect()));
  EXPECT_THAT(lines_, ElementsAre("one"));
}

TEST_F(RawReply, ARefusalIsNotStreamed) {
  const auto reply =
      Exchange("HTTP/1.1 403 No\r\nContent-Length: 3\r\n\r\nno\n", Then::kClose, Collect());
  EXPECT_EQ(reply.value().body, "no\n");
  EXPECT_THAT(lines_, ElementsAre());
}

TEST_F(RawReply, TheSizeLimitIsForEachLineOfAStreamAndForAWholeBody) {
  limits_.max_bytes = 4;
  const std::string reply = std::string(kChunked) + "8\r\none\ntwo\n\r\n0\r\n\r\n";
  EXPECT_THAT(ErrorOf(Exchange(reply, Then::kHang)), HasSubstr("larger than 4 bytes"));
  EXPECT_THAT(ErrorOf(Exchange(std::string(kChunked) + "5\r\nlarge", Then::kHang, Collect())),
              HasSubstr("larger than 4 bytes"));
  EXPECT_TRUE(Exchange(reply, Then::kHang, Collect()));
}

TEST_F(RawReply, ABodyMayEndWithTheConnectionAndFollowAnInterimResponse) {
  EXPECT_EQ(
      Exchange("HTTP/1.1 100 Go\r\n\r\nHTTP/1.0 200 OK\r\n\r\nall", Then::kClose).value().body,
      "all");
}

TEST_F(RawReply, AnIdleConnectionThatTheServerClosedIsNotUsed) {
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(Exchange("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", Then::kClose));
    loop_.Run(server_.Join());
  }
}

TEST_F(RawReply, OnlyAReadIsRepeatedWhenAnIdleConnectionClosesUnderIt) {
  const std::string ok = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
  EXPECT_TRUE(Exchange(ok, Then::kCloseWhenAskedAgain));
  EXPECT_TRUE(Exchange(ok, Then::kCloseWhenAskedAgain));
  request_.method = "POST";
  EXPECT_FALSE(Exchange(ok, Then::kClose));
}

TEST_F(RawReply, SilenceTimesOut) {
  limits_.timeout = std::chrono::milliseconds(20);
  EXPECT_THAT(ErrorOf(Exchange("", Then::kHang)), HasSubstr("timed out"));
}

TEST_F(RawReply, AnotherProtocolIsAnError) {
  EXPECT_THAT(ErrorOf(Exchange("SSH-2.0-OpenSSH\r\n\r\n", Then::kHang)),
              HasSubstr("not valid HTTP"));
}

TEST_F(RawReply, AHeaderWithALineBreakIsNeitherSentNorShown) {
  request_.headers = {{"Authorization", "secret\r\nX: y"}};
  EXPECT_THAT(ErrorOf(Exchange("", Then::kClose)),
              AllOf(HasSubstr("control character"), Not(HasSubstr("secret"))));
}

TEST_F(RawReply, AStreamOfBytesKeepsItsLineEndsAndGainsNone) {
  limits_ = {.max_bytes = 1, .whole_lines = false};
  EXPECT_TRUE(
      Exchange(std::string(kChunked) + "6\r\none\ntw\r\n0\r\n\r\n", Then::kHang, Collect()));
  EXPECT_EQ(Join(lines_, ""), "one\ntw");
}

TEST_F(RawReply, BadChunksAreErrorsAndOddOnesAreNot) {
  for (const std::string& chunks : {std::string("x\r\n"), std::string("1\r\nab\r\n0"),
                                    std::string(17, 'f') + "\r\n", std::string(4096, '0')}) {
    EXPECT_THAT(ErrorOf(Exchange(std::string(kChunked) + chunks, Then::kHang)),
                HasSubstr("not valid HTTP"));
  }
  const std::string odd = "A;name=value\r\n0123456789\r\n00\r\nTrailer: x\r\n\r\n";
  EXPECT_EQ(Exchange(std::string(kChunked) + odd, Then::kHang).value().body, "0123456789");
}

}  // namespace
}  // namespace berth::kube
