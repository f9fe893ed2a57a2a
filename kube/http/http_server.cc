#include "kube/http/http_server.h"

#include <optional>

#include "kube/http/connection.h"
#include "kube/http/wire.h"

namespace berth::kube {
namespace {

// Counts the bytes of one request among those that a server holds for all unfinished ones.
class BudgetedSource final : public ByteSource {
 public:
  BudgetedSource(ByteSource& source, size_t budget, size_t& spent)
      : source_(source), budget_(budget), spent_(spent) {}
  ~BudgetedSource() override { spent_ -= own_; }

  Task<Result<bool>> Read() override {
    constexpr size_t kAlwaysAllowed = 64 << 10;
    if (own_ > kAlwaysAllowed && spent_ > budget_) {
      Error busy{"too many large requests are in progress", 503};
      co_return Fail(std::move(busy));
    }
    const size_t before = input().size();
    const Result<bool> more = co_await source_.Read();
    own_ += input().size() - before;
    spent_ += input().size() - before;
    co_return more;
  }

  std::string& input() override { return source_.input(); }

 private:
  ByteSource& source_;
  size_t budget_;
  size_t& spent_;
  size_t own_ = 0;
};

Task<Result<Received<HttpRequest>>> ReadWithinBudget(Connection* connection,
                                                     const HttpServerOptions* options,
                                                     size_t* unfinished_bytes) {
  BudgetedSource source(*connection, options->max_unfinished_bytes, *unfinished_bytes);
  co_return co_await ReadRequest(&source, options->max_body_bytes);
}

Task<> RespondWith(Task<HttpResponse> answer, Exchange* exchange) {
  HttpResponse response = co_await std::move(answer);
  co_await exchange->Respond(std::move(response));
}

}  // namespace

// Both take the request away, so that a client which never reads the answer holds none of it.
Result<std::unique_ptr<HttpServer>> HttpServer::Listen(Loop& loop, HttpServerOptions options,
                                                       Handler handler) {
  return Listen(loop, std::move(options), [handler = std::move(handler)](Exchange* exchange) {
    return exchange->Respond(handler(std::exchange(exchange->request(), {})));
  });
}

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(Loop& loop, HttpServerOptions options,
                                                       AsyncHandler handler) {
  return Listen(loop, std::move(options), [handler = std::move(handler)](Exchange* exchange) {
    return RespondWith(handler(std::move(exchange->request())), exchange);
  });
}

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(Loop& loop, HttpServerOptions options,
                                                       ExchangeHandler handler) {
  auto listener = Listener::Open(loop, options.address);
  if (!listener) return Fail(listener.error());
  options.address.port = (*listener)->port();
  return std::unique_ptr<HttpServer>(
      new HttpServer(loop, std::move(options), std::move(handler), std::move(*listener)));
}

HttpServer::HttpServer(Loop& loop, HttpServerOptions options, ExchangeHandler handler,
                       std::unique_ptr<Listener> listener)
    : options_(std::move(options)),
      handler_(std::move(handler)),
      listener_(std::move(listener)),
      connections_(options_.max_connections, options_.max_streams),
      tasks_(loop) {}

HttpServer::~HttpServer() = default;

Result<> HttpServer::SetCertificate(const KeyPair& certificate) {
  return TlsContext::ForServer(certificate).map([this](const auto& tls) { tls_ = tls; });
}

Result<> HttpServer::SetCertificate(const KeyPair& certificate,
                                    std::string_view client_authorities) {
  return TlsContext::ForMutualServer(certificate, client_authorities).map([this](const auto& tls) {
    tls_ = tls;
  });
}

Task<> HttpServer::Run() {
  tasks_.Spawn(Accept());
  co_await tasks_.Join();
}

Task<> HttpServer::Accept() {
  while (true) {
    auto connection = co_await listener_->Accept();
    if (!connection) {
      co_await Sleep(std::chrono::milliseconds(100));  // Out of descriptors, most likely.
      continue;
    }
    if (tls_ || !options_.tls) tasks_.Spawn(Serve(std::move(*connection)));
  }
}

Task<> HttpServer::Serve(std::unique_ptr<Connection> connection) {
  std::optional<ConnectionLimit::Entry> entry(std::in_place, connections_, *connection);
  connection->ExpireAfter(options_.request_timeout);
  if (options_.tls) {
    const Result<> secured = co_await connection->StartTls(tls_, "");
    if (!secured) co_return;
  }
  while (true) {
    const bool keep_alive = co_await AnswerOne(connection.get(), &*entry);
    if (!keep_alive) co_return;
    entry.emplace(connections_, *connection);
    connection->ExpireAfter(options_.idle_timeout);
    if (connection->input().empty()) {
      const Result<bool> more = co_await connection->Read();
      if (!more.value_or(false)) co_return;
    }
    connection->ExpireAfter(options_.request_timeout);
  }
}

Task<bool> HttpServer::AnswerOne(Connection* connection, ConnectionLimit::Entry* entry) {
  auto request = co_await ReadWithinBudget(connection, &options_, &unfinished_bytes_);
  Exchange exchange(*connection, *entry, request ? std::move(*request) : Received<HttpRequest>());
  if (request) {
    co_await handler_(&exchange);
  } else if (request.error().code != 0) {
    co_await exchange.Respond(request.error().code, request.error().message);
    // Closing with bytes unread would reset the connection, and the answer might never be seen.
    co_await exchange.WaitForHangUp();
  }
  co_return exchange.reusable();
}

}  // namespace berth::kube
