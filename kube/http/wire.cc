#include "kube/http/wire.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include "kube/http/body_framing.h"

namespace berth::kube {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;
using Text = boost::beast::string_view;

constexpr size_t kMaxHeaderBytes = 64 << 10;

// Fills in a message's first line and headers. Beast does no more than that here: its asynchronous
// operations would take half a minute to compile.
template <typename Message, bool kIsRequest = std::is_same_v<Message, HttpRequest>>
class HeadParser final : public http::basic_parser<kIsRequest> {
 public:
  explicit HeadParser(Message& message) : message_(message) {
    this->header_limit(kMaxHeaderBytes);
    this->body_limit(boost::none);
  }

  BodyFraming framing() const {
    if (this->is_done()) return BodyFraming::OfLength(0);
    if (const auto length = this->content_length()) return BodyFraming::OfLength(*length);
    return this->chunked() ? BodyFraming::InChunks() : BodyFraming::UntilClosed();
  }

 private:
  void on_request_impl(http::verb /*verb*/, [[maybe_unused]] Text method,
                       [[maybe_unused]] Text target, int /*version*/,
                       error_code& /*error*/) override {
    if constexpr (kIsRequest) {
      message_.method = method;
      message_.target = target;
    }
  }

  void on_response_impl([[maybe_unused]] int status, Text /*reason*/, int /*version*/,
                        error_code& /*error*/) override {
    if constexpr (!kIsRequest) message_.status = status;
  }

  void on_field_impl(http::field /*field*/, Text name, Text value, error_code& /*error*/) override {
    std::string& key = message_.headers.emplace_back(name, value).first;
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::tolower(c); });
  }

  void on_header_impl(error_code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*size*/,
                         error_code& /*error*/) override {}
  size_t on_body_impl(Text /*bytes*/, error_code& /*error*/) override { return 0; }
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/,
                            error_code& /*error*/) override {}
  size_t on_chunk_body_impl(uint64_t /*left*/, Text /*bytes*/, error_code& /*error*/) override {
    return 0;
  }
  void on_finish_impl(error_code& /*error*/) override {}

  Message& message_;
};

// Reads one message. Its body is kept, or goes to `on_line` if that is set and the reply is good.
template <typename Message, bool kIsRequest = std::is_same_v<Message, HttpRequest>>
class MessageReader {
 public:
  MessageReader(ByteSource* source, HttpLimits limits, LineHandler on_line)
      : source_(source), limits_(limits), on_line_(std::move(on_line)) {}

  Task<Result<Received<Message>>> Read(bool head_only = false) {
    Result<> read = TakeInput(head_only);
    while (read && !stopped_ && !(body_ && (head_only || body_->done()))) {
      const Result<bool> more = co_await source_->Read();
      if (!more) co_return Fail(more.error());
      if (!*more && !(body_ && body_->ends_when_closed())) {
        co_return Fail("the connection was closed");
      }
      if (!*more) break;
      read = TakeInput(head_only);
    }
    if (!read) co_return Fail(read.error());
    // A last line needs no end.
    if (on_line_ && !stopped_ && !message_.body.empty()) PassOnLine();
    Received<Message> received{std::move(message_), keep_alive_ && !stopped_};
    co_return received;
  }

 private:
  static tl::unexpected<Error> NotHttp(const std::string& cause) {
    return Fail(Error{"not valid HTTP: " + cause, kIsRequest ? 400 : 0});
  }

  tl::unexpected<Error> TooLarge() const {
    return Fail(Error{fmt::format("the message is larger than {} bytes", limits_.max_bytes),
                      kIsRequest ? 413 : 0});
  }

  Result<> TakeInput(bool head_only) {
    if (Result<> head = body_ ? Result<>() : TakeHead(); !head) return head;
    return body_ && !head_only ? TakeBody() : Result<>();
  }

  // Beast gets the head whole, as its answer would otherwise depend on how that was split.
  Result<> TakeHead() {
    std::string& input = source_->input();
    if (input.empty()) return {};
    // The other side may be waiting for us in its own protocol, so don't wait for the rest.
    if (kIsRequest ? input[0] < 'A' : input[0] != 'H') return NotHttp("it is another protocol");
    const size_t end =
        std::string_view(input).substr(0, kMaxHeaderBytes).find("\r\n\r\n", searched_);
    if (end == std::string_view::npos) {
      searched_ = std::max<size_t>(input.size(), 3) - 3;
      return input.size() < kMaxHeaderBytes ? Result<>() : NotHttp("the headers are too long");
    }

    HeadParser<Message> head(message_);
    error_code error;
    input.erase(0, head.put(boost::asio::buffer(input.data(), end + 4), error));
    if (error) return NotHttp(error.message());
    body_ = head.framing();
    keep_alive_ = head.keep_alive();
    if constexpr (!kIsRequest) {
      if (!message_.ok()) on_line_ = nullptr;
      if (on_line_ && !limits_.whole_lines) stopped_ = !on_line_({});
    }
    const uint64_t announced = body_->done() ? 0 : head.content_length().value_or(0);
    return !on_line_ && announced > limits_.max_bytes ? TooLarge() : Result<>();
  }

  Result<> TakeBody() {
    std::string& input = source_->input();
    std::string_view rest = input;
    while (!stopped_) {
      const Result<std::string_view> piece = body_->Next(rest);
      if (!piece) return NotHttp(piece.error().message);
      if (piece->empty()) break;
      if (!Deliver(*piece)) return TooLarge();
    }
    input.erase(0, input.size() - rest.size());
    return {};
  }

  // False if the body, or a line of it, is too large.
  bool Deliver(std::string_view bytes) {
    if (!on_line_) return Keep(bytes);
    if (!limits_.whole_lines) {
      stopped_ = !on_line_(bytes);
      return true;
    }
    while (!stopped_) {
      const size_t end = bytes.find('\n');
      if (!Keep(bytes.substr(0, end))) return false;
      if (end == std::string_view::npos) break;
      PassOnLine();
      bytes.remove_prefix(end + 1);
    }
    return true;
  }

  bool Keep(std::string_view bytes) {
    if (message_.body.size() + bytes.size() > limits_.max_bytes) return false;
    message_.body += bytes;
    return true;
  }

  void PassOnLine() {
    stopped_ = !on_line_(message_.body);
    message_.body.clear();
  }

  ByteSource* source_;
  HttpLimits limits_;
  LineHandler on_line_;
  Message message_;                  // In a stream, its body is the line that has yet to end.
  size_t searched_ = 0;              // For the end of the head.
  std::optional<BodyFraming> body_;  // Set once the head has been read.
  bool keep_alive_ = false;
  bool stopped_ = false;
};

bool IsControl(unsigned char c) { return c < ' ' || c == 127; }

// Without the usual port, as from kubectl: a gateway may choose its route by the exact text.
std::string HostHeader(const Url& url) {
  const std::string text = url.address.ToString();
  return url.address.port == (url.tls ? 443 : 80) ? text.substr(0, text.rfind(':')) : text;
}

void AppendHeadersAndBody(std::string& text, const HttpHeaders& headers, const std::string& body) {
  for (const auto& [name, value] : headers) text.append(name).append(": ").append(value) += "\r\n";
  text.append("\r\n").append(body);
}

}  // namespace

Result<std::string> FormatRequest(const HttpRequest& request, const Url& base) {
  for (const auto& [name, value] : request.headers) {
    if (std::ranges::any_of(value, IsControl)) {
      return Fail("the value for the header {} holds a control character", name);
    }
  }
  std::string text = fmt::format("{} {}{} HTTP/1.1\r\nHost: {}\r\n", request.method, base.path,
                                 request.target, HostHeader(base));
  if (!request.body.empty()) text += fmt::format("Content-Length: {}\r\n", request.body.size());
  AppendHeadersAndBody(text, request.headers, request.body);
  return text;
}

std::string FormatResponse(const HttpResponse& response, bool keep_alive) {
  const std::string_view reason = http::obsolete_reason(http::int_to_status(response.status));
  std::string text =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Length: {}\r\nConnection: {}\r\n", response.status,
                  reason, response.body.size(), keep_alive ? "keep-alive" : "close");
  AppendHeadersAndBody(text, response.headers, response.body);
  return text;
}

Task<Result<Received<HttpRequest>>> ReadRequest(ByteSource* source, size_t max_body_bytes) {
  MessageReader<HttpRequest> reader(source, {.max_bytes = max_body_bytes}, nullptr);
  co_return co_await reader.Read();
}

Task<Result<Received<HttpResponse>>> ReadResponse(ByteSource* source, HttpLimits limits,
                                                  LineHandler on_line) {
  while (true) {
    MessageReader<HttpResponse> reader(source, limits, on_line);
    Result<Received<HttpResponse>> received = co_await reader.Read();
    const bool interim = received && received->message.status < 200;
    if (!interim) co_return received;
  }
}

Task<Result<int>> ReadTunnelStatus(ByteSource* source) {
  MessageReader<HttpResponse> reader(source, {}, nullptr);
  // What follows the headers belongs to the tunnel.
  const Result<Received<HttpResponse>> received = co_await reader.Read(/*head_only=*/true);
  if (!received) co_return Fail(received.error());
  co_return received->message.status;
}

}  // namespace berth::kube
