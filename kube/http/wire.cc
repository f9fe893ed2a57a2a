#include "kube/http/wire.h"

#include <algorithm>
#include <cctype>
#include <limits>

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

namespace berth::kube {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;
using Text = boost::beast::string_view;

constexpr size_t kMaxHeaderBytes = 64 << 10;

// Fills a message from a connection. Beast only parses here: its asynchronous operations would
// take half a minute to compile, and a body limit of its own would end a long watch.
template <typename Message, bool kIsRequest = std::is_same_v<Message, HttpRequest>>
class MessageReader final : public http::basic_parser<kIsRequest> {
 public:
  MessageReader(size_t max_bytes, LineHandler on_line)
      : max_bytes_(max_bytes), on_line_(std::move(on_line)) {
    this->eager(true);
    this->header_limit(kMaxHeaderBytes);
    this->body_limit(std::numeric_limits<uint64_t>::max());
  }

  Task<Result<Received<Message>>> ReadFrom(Connection* connection) {
    error_code error = Consume(connection->input());
    bool open = true;
    while (!error && !this->is_done()) {
      const Result<bool> more = co_await connection->Read();
      if (!more) co_return Fail(more.error());
      open = *more;
      if (open) {
        error = Consume(connection->input());
        continue;
      }
      if (this->got_some()) this->put_eof(error);
      if (error || !this->is_done()) co_return Fail("the connection was closed");
    }
    if (error == http::error::body_limit) {
      co_return Refuse(413, fmt::format("the message is larger than {} bytes", max_bytes_));
    }
    if (error && !stopped_) co_return Refuse(400, "not valid HTTP: " + error.message());
    Received<Message> received{std::move(message_), open && !stopped_ && this->keep_alive()};
    co_return received;
  }

 private:
  static tl::unexpected<Error> Refuse(int status, std::string message) {
    return Fail(Error{std::move(message), kIsRequest ? status : 0});
  }

  error_code Consume(std::string& input) {
    error_code error;
    size_t used = 0;
    while (used < input.size() && !error && !this->is_done()) {
      used += this->put(boost::asio::buffer(input) + used, error);
    }
    input.erase(0, used);
    // Beast would wait for ever for the end of a chunk's header.
    if (error == http::error::need_more && input.size() <= kMaxHeaderBytes) return {};
    return error;
  }

  size_t AddToBody(std::string_view bytes, error_code& error) {
    std::string& body = message_.body;
    size_t search_from = body.size();
    body += bytes;
    if (on_line_) {
      size_t start = 0;
      for (size_t end = 0;
           !stopped_ && (end = body.find('\n', search_from)) != std::string::npos;) {
        stopped_ = !on_line_(std::string_view(body).substr(start, end - start));
        search_from = start = end + 1;
      }
      body.erase(0, start);
    }
    if (body.size() > max_bytes_) error = http::error::body_limit;
    if (stopped_) error = http::error::end_of_stream;
    return bytes.size();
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
    std::string& key = message_.headers.emplace_back(name, value).first;
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::tolower(c); });
  }

  void on_body_init_impl(const boost::optional<uint64_t>& size, error_code& error) override {
    if (!on_line_ && size.value_or(0) > max_bytes_) error = http::error::body_limit;
  }

  size_t on_body_impl(Text bytes, error_code& error) override { return AddToBody(bytes, error); }

  size_t on_chunk_body_impl(uint64_t /*left*/, Text bytes, error_code& error) override {
    return AddToBody(bytes, error);
  }

  void on_finish_impl(error_code& error) override {
    if (on_line_ && !message_.body.empty()) AddToBody("\n", error);
  }

  void on_header_impl(error_code& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/,
                            error_code& /*error*/) override {}

  size_t max_bytes_;
  LineHandler on_line_;
  Message message_;
  bool stopped_ = false;
};

bool IsControl(unsigned char c) { return c < ' ' || c == 127; }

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
                                 request.target, base.address.ToString());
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

Task<Result<Received<HttpRequest>>> ReadRequest(Connection* connection, size_t max_body_bytes) {
  MessageReader<HttpRequest> reader(max_body_bytes, nullptr);
  co_return co_await reader.ReadFrom(connection);
}

Task<Result<Received<HttpResponse>>> ReadResponse(Connection* connection, size_t max_bytes,
                                                  LineHandler on_line) {
  while (true) {
    MessageReader<HttpResponse> reader(max_bytes, on_line);
    Result<Received<HttpResponse>> received = co_await reader.ReadFrom(connection);
    const bool interim = received && received->message.status < 200;
    if (!interim) co_return received;
  }
}

Task<Result<int>> ReadTunnelStatus(Connection* connection) {
  MessageReader<HttpResponse> reader(0, nullptr);
  reader.skip(true);  // What follows the headers belongs to the tunnel.
  const Result<Received<HttpResponse>> received = co_await reader.ReadFrom(connection);
  if (!received) co_return Fail(received.error());
  co_return received->message.status;
}

}  // namespace berth::kube
