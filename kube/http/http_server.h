#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/connection_limit.h"
#include "kube/http/exchange.h"
#include "kube/http/message.h"
#include "kube/http/task_group.h"
#include "kube/http/url.h"
#include "kube/http/x509.h"

namespace berth::kube {

class Connection;
class Listener;
class TlsContext;

struct HttpServerOptions {
  HostPort address;  // Port 0 picks a free one.
  bool tls = false;  // If so, connections are turned away until there is a certificate.
  size_t max_body_bytes = 64 << 10;
  size_t max_connections = 512;  // Past it, the one that has been silent longest is closed.
  size_t max_streams = 256;      // Prolonged exchanges, which don't count among those connections.
  // Of all unfinished requests together. Past it, those over 64 KiB are answered with 503.
  size_t max_unfinished_bytes = 64 << 20;
  Duration request_timeout = std::chrono::seconds(10);
  // Longer than Go's clients keep theirs, so that they never send on one that is being closed.
  Duration idle_timeout = std::chrono::seconds(120);
};

// HTTP/1.1 on one Loop.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;
  using AsyncHandler = std::function<Task<HttpResponse>(HttpRequest)>;
  using ExchangeHandler = std::function<Task<>(Exchange*)>;  // To stream, or to know the caller.

  // Takes the port at once; answers once Run does.
  static Result<std::unique_ptr<HttpServer>> Listen(Loop& loop, HttpServerOptions options,
                                                    ExchangeHandler handler);
  static Result<std::unique_ptr<HttpServer>> Listen(Loop& loop, HttpServerOptions options,
                                                    AsyncHandler handler);
  static Result<std::unique_ptr<HttpServer>> Listen(Loop& loop, HttpServerOptions options,
                                                    Handler handler);
  ~HttpServer();

  const HostPort& address() const { return options_.address; }

  // For new connections. Those that are open carry on.
  Result<> SetCertificate(const KeyPair& certificate);

  // The same, but clients are asked for a certificate, and one that others signed is refused.
  Result<> SetCertificate(const KeyPair& certificate, std::string_view client_authorities);

  // Serves until it is cancelled.
  Task<> Run();

 private:
  HttpServer(Loop& loop, HttpServerOptions options, ExchangeHandler handler,
             std::unique_ptr<Listener> listener);
  Task<> Accept();
  Task<> Serve(std::unique_ptr<Connection> connection);
  Task<bool> AnswerOne(Connection* connection, ConnectionLimit::Entry* entry);

  HttpServerOptions options_;
  ExchangeHandler handler_;
  std::unique_ptr<Listener> listener_;
  std::shared_ptr<TlsContext> tls_;
  ConnectionLimit connections_;
  size_t unfinished_bytes_ = 0;
  TaskGroup tasks_;
};

}  // namespace berth::kube
