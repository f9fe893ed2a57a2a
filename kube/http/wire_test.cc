#include "kube/http/wire.h"

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <gmock/gmock.h>

#include "kube/http/testing.h"

namespace berth::kube {
namespace {

using testing::HasSubstr;

Result<Received<HttpResponse>> ReadInPieces(std::string_view bytes, size_t at_a_time) {
  Loop loop;
  Trickle source(bytes, at_a_time);
  return loop.Run(ReadResponse(&source, {}, nullptr));
}

TEST(Wire, TheHostHeaderLeavesOutTheUsualPort) {
  const auto head = [](std::string_view url) { return *FormatRequest({}, *Url::Parse(url)); };
  EXPECT_THAT(head("https://api.test"), HasSubstr("Host: api.test\r\n"));
  EXPECT_THAT(head("http://[::1]"), HasSubstr("Host: [::1]\r\n"));
  EXPECT_THAT(head("https://api.test:80"), HasSubstr("Host: api.test:80\r\n"));
}

// Once this fails, MessageReader needs no WouldAbortOn.
TEST(WireDeathTest, BeastAloneAbortsWhenABodyOfNoChunksIsSplit) {
  boost::beast::http::response_parser<boost::beast::http::empty_body> parser;
  boost::system::error_code error;
  const auto put = [&](std::string_view bytes) { parser.put(boost::asio::buffer(bytes), error); };
  put(kStreamHead);
  put("0\r\n");
  EXPECT_DEBUG_DEATH(put("0\r\n\r"), "n >= 5");
}

TEST(Wire, ChunksAreReadHoweverTheyAreSplit) {
  const std::vector<std::pair<std::string, std::string>> bodies = {
      {"0\r\n\r\n", ""},
      {"00\r\nTrailer: x\r\n\r\n", ""},
      {"1\r\n0\r\n02;a=b\r\n0\n\r\n0\r\n\r\n", "00\n"}};
  for (const auto& [chunks, body] : bodies) {
    const std::string bytes = kStreamHead + chunks;
    for (size_t at_a_time = 1; at_a_time <= bytes.size(); ++at_a_time) {
      const HttpResponse response = ReadInPieces(bytes, at_a_time).value().message;
      EXPECT_EQ(response.body, body);
      EXPECT_EQ(response.headers.size(), 3) << "a trailer is no header";
    }
  }
}

TEST(Wire, HeadersAreLimitedTogetherHoweverTheyAreSplit) {
  const auto head_of = [](size_t size) {
    std::string head = "HTTP/1.1 204 No Content\r\n";
    while (head.size() + 100 < size) head += "Some: header\r\n";
    head += "Last: ";
    return head + std::string(size - head.size() - 4, 'x') + "\r\n\r\n";
  };
  for (const size_t at_a_time : {1, 1000, 100'000}) {
    EXPECT_TRUE(ReadInPieces(head_of(64 << 10), at_a_time));
    EXPECT_THAT(ErrorOf(ReadInPieces(head_of((64 << 10) + 1), at_a_time)),
                HasSubstr("not valid HTTP: header limit"));
  }
}

}  // namespace
}  // namespace berth::kube
