#include "kube/http/wire.h"

#include <algorithm>
#include <cctype>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

namespace berth::kube {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;
using Text = boost::beast::string_view;

constexpr size_t kMaxHeaderBytes = 64 << 10;
constexpr size_t kMaxBytesBetweenChunks = 4 << 10;  // As in Go.

// Reads one message. Its body is kept, or goes to `on_line` if that is set and the reply is good.
// Beast's parser is fed by hand, as its asynchronous operations take half a minute to compile.
template <typename Message, bool kIsRequest = std::is_same_v<Message, HttpRequest>>
class MessageReader final : public http::basic_parser<kIsRequest> {
 public:
  MessageReader(HttpLimits limits, LineHandler on_line)
      : limits_(limits), on_line_(std::move(on_line)) {
    this->header_limit(kMaxHeaderBytes);
    this->body_limit(boost::none);  // It would also end a long watch.
  }

  Task<Result<Received<Message>>> Read(ByteSource* source) {
    while (true) {
      if (const error_code error = Parse(source->input())) co_return Fail(Explain(error));
      if (this->is_done() || stopped_) break;
      const Result<bool> more = co_await source->Read();
      if (!more) co_return Fail(more.error());
      if (*more) continue;
      if (!this->need_eof()) co_return Fail("the connection was closed");
      break;
    }
    // A last line needs no end.
    if (on_line_ && !stopped_ && !message_.body.empty()) PassOnLine();
    Received<Message> received{std::move(message_), this->keep_alive() && !stopped_};
    co_return received;
  }

 private:
  // Beast bounds neither the sum of the headers nor what stands between chunks, so it is shown no
  // more than they may take.
  error_code Parse(std::string& input) {
    std::string_view rest = input;
    error_code error;
    while (!error && !rest.empty() && !this->is_done() && !stopped_ && !WouldAbortOn(rest)) {
      const bool in_head = !this->is_header_done();
      const size_t most = in_head ? header_bytes_left_ : kMaxBytesBetweenChunks;
      const size_t used = this->put(boost::asio::buffer(rest, most), error);
      if (error == http::error::need_more && rest.size() >= most) {
        return in_head ? http::error::header_limit : http::error::bad_chunk;
      }
      if (in_head) header_bytes_left_ -= used;
      rest.remove_prefix(used);
    }
    input.erase(0, input.size() - rest.size());
    return error == http::error::need_more ? error_code() : error;
  }

  // Beast 1.81 fails an assertion if a body of no chunks arrives in pieces.
  bool WouldAbortOn(std::string_view bytes) const {
    return this->is_header_done() && this->chunked() && !has_chunks_ && bytes.starts_with('0') &&
           bytes.size() < std::string_view("0\r\n\r\n").size();
  }

  Error Explain(error_code error) const {
    if (error != http::error::body_limit) {
      return {"not valid HTTP: " + error.message(), kIsRequest ? 400 : 0};
    }
    return {fmt::format("the message is larger than {} bytes", limits_.max_bytes),
            kIsRequest ? 413 : 0};
  }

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
    if constexpr (!kIsRequest) {
      message_.status = status;
      if (!message_.ok()) on_line_ = nullptr;
    }
  }

  void on_field_impl(http::field /*field*/, Text name, Text value, error_code& /*error*/) override {
    if (this->is_header_done()) return;  // A trailer.
    std::string& key = message_.headers.emplace_back(name, value).first;
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::tolower(c); });
  }

  void on_header_impl(error_code& error) override {
    if (on_line_) {
      stopped_ = !limits_.whole_lines && !on_line_({});
    } else if (!this->is_done() && this->content_length().value_or(0) > limits_.max_bytes) {
      error = http::error::body_limit;
    }
  }

  size_t on_body_impl(Text bytes, error_code& error) override {
    if (!Deliver(bytes)) error = http::error::body_limit;
    return bytes.size();
  }

  size_t on_chunk_body_impl(uint64_t /*left*/, Text bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/,
                            error_code& /*error*/) override {
    has_chunks_ = true;
  }

  void on_body_init_impl(const boost::optional<uint64_t>& /*size*/,
                         error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}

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

  HttpLimits limits_;
  LineHandler on_line_;
  Message message_;  // In a stream, its body is the line that has yet to end.
  size_t header_bytes_left_ = kMaxHeaderBytes;
  bool has_chunks_ = false;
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

std::string FormatSwitch(const HttpHeaders& headers) {
  std::string text = "HTTP/1.1 101 Switching Protocols\r\n";
  AppendHeadersAndBody(text, headers, "");
  return text;
}

std::string FormatChunk(std::string_view text) {
  return fmt::format("{:x}\r\n{}\r\n", text.size(), text);
}

Task<Result<Received<HttpRequest>>> ReadRequest(ByteSource* source, size_t max_body_bytes) {
  MessageReader<HttpRequest> reader({.max_bytes = max_body_bytes}, nullptr);
  co_return co_await reader.Read(source);
}

Task<Result<Received<HttpResponse>>> ReadResponse(ByteSource* source, HttpLimits limits,
                                                  LineHandler on_line) {
  while (true) {
    MessageReader<HttpResponse> reader(limits, on_line);
    Result<Received<HttpResponse>> received = co_await reader.Read(source);
    const bool interim = received && received->message.status < 200;
    if (!interim) co_return received;
  }
}

Task<Result<Received<HttpResponse>>> ReadUpgradeResponse(ByteSource* source, HttpLimits limits) {
  MessageReader<HttpResponse> reader(limits, nullptr);
  co_return co_await reader.Read(source);
}

Task<Result<int>> ReadTunnelStatus(ByteSource* source) {
  MessageReader<HttpResponse> reader({}, nullptr);
  reader.skip(true);  // What follows the headers belongs to the tunnel.
  const Result<Received<HttpResponse>> received = co_await reader.Read(source);
  if (!received) co_return Fail(received.error());
  co_return received->message.status;
}

}  // namespace berth::kube
