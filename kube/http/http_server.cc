#include "kube/http/http_server.h"

#include "kube/http/connection.h"
#include "kube/http/wire.h"

namespace berth::kube {
namespace {

// Closing with bytes unread would reset the connection, and the peer might never see our answer.
Task<> DiscardUntilClosed(Connection* connection) {
  while (true) {
    connection->input().clear();
    const Result<bool> more = co_await connection->Read();
    if (!more.value_or(false)) co_return;
  }
}

}  // namespace

HttpResponse TextResponse(int status, std::string text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text)};
}

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(Loop& loop, HttpServerOptions options,
                                                       Handler handler) {
  auto listener = Listener::Open(loop, options.address);
  if (!listener) return Fail(listener.error());
  options.address.port = (*listener)->port();
  return std::unique_ptr<HttpServer>(
      new HttpServer(loop, std::move(options), std::move(handler), std::move(*listener)));
}

HttpServer::HttpServer(Loop& loop, HttpServerOptions options, Handler handler,
                       std::unique_ptr<Listener> listener)
    : options_(std::move(options)),
      handler_(std::move(handler)),
      listener_(std::move(listener)),
      tasks_(loop) {}

HttpServer::~HttpServer() = default;

Result<> HttpServer::SetCertificate(const KeyPair& certificate) {
  return TlsContext::ForServer(certificate).map([this](const auto& tls) { tls_ = tls; });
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
    const size_t open_connections = tasks_.size() - 1;
    if (open_connections < options_.max_connections && (tls_ || !options_.tls)) {
      tasks_.Spawn(Serve(std::move(*connection)));
    }
  }
}

Task<> HttpServer::Serve(std::unique_ptr<Connection> connection) {
  connection->ExpireAfter(options_.request_timeout);
  if (options_.tls) {
    const Result<> secured = co_await connection->StartTls(tls_, "");
    if (!secured) co_return;
  }
  while (true) {
    const bool keep_alive = co_await AnswerOne(connection.get());
    if (!keep_alive) co_return;
    connection->ExpireAfter(options_.idle_timeout);
    if (connection->input().empty()) {
      const Result<bool> more = co_await connection->Read();
      if (!more.value_or(false)) co_return;
    }
    connection->ExpireAfter(options_.request_timeout);
  }
}

Task<bool> HttpServer::AnswerOne(Connection* connection) {
  const auto request = co_await ReadRequest(connection, options_.max_body_bytes);
  if (!request && request.error().code == 0) co_return false;

  const bool keep_alive = request && request->keep_alive && request->message.method != "HEAD";
  const HttpResponse response = request
                                    ? handler_(request->message)
                                    : TextResponse(request.error().code, request.error().message);
  const Result<> sent = co_await connection->Write(FormatResponse(response, keep_alive));
  if (sent && !request) co_await DiscardUntilClosed(connection);
  co_return sent&& keep_alive;
}

}  // namespace berth::kube
