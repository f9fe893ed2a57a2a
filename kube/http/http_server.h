#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/guest_list.h"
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

  // Takes the port at once; answers once Run does.
  static Result<std::unique_ptr<HttpServer>> Listen(Loop& loop, HttpServerOptions options,
                                                    AsyncHandler handler);
  static Result<std::unique_ptr<HttpServer>> Listen(Loop& loop, HttpServerOptions options,
                                                    Handler handler);
  ~HttpServer();

  const HostPort& address() const { return options_.address; }

  // For new connections. Those that are open carry on.
  Result<> SetCertificate(const KeyPair& certificate);

  // Serves until it is cancelled.
  Task<> Run();

 private:
  HttpServer(Loop& loop, HttpServerOptions options, AsyncHandler handler,
             std::unique_ptr<Listener> listener);
  Task<> Accept();
  Task<> Serve(std::unique_ptr<Connection> connection);
  Task<bool> AnswerOne(Connection* connection);

  HttpServerOptions options_;
  AsyncHandler handler_;
  std::unique_ptr<Listener> listener_;
  std::shared_ptr<TlsContext> tls_;
  GuestList guests_;
  size_t unfinished_bytes_ = 0;
  TaskGroup tasks_;
};

// A response of plain text.
HttpResponse TextResponse(int status, std::string text);

}  // namespace berth::kube
