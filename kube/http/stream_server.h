#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/result.h"
#include "kube/http/guest_list.h"
#include "kube/http/message.h"
#include "kube/http/subject.h"
#include "kube/http/task_group.h"
#include "kube/http/url.h"
#include "kube/http/x509.h"

namespace berth::kube {

class Connection;
class Listener;
class TlsContext;

// One request, and the means to answer it: either at once, or with a stream of text.
class Exchange {
 public:
  Exchange(Connection* connection, HttpRequest request)
      : connection_(connection), request_(std::move(request)) {}

  const HttpRequest& request() const { return request_; }
  std::optional<Subject> Caller() const;  // Nothing if it showed no certificate.

  Task<> Respond(int status, std::string text);

  // The first text, even if it is empty, brings the status. A stream that is never ended tells the
  // caller that it was cut short.
  Task<Result<>> Stream(std::string text);
  Task<> EndStream();
  bool streaming() const { return streaming_; }

 private:
  Task<Result<>> WriteAfterHead(std::string_view bytes);

  Connection* connection_;
  HttpRequest request_;
  bool streaming_ = false;
};

// HTTP/1.1 over mutual TLS, for answers that take long. A connection carries one request.
class StreamServer {
 public:
  // It is cancelled if the caller hangs up.
  using Handler = std::function<Task<>(Exchange*)>;

  // Takes the port at once; answers once it runs and has credentials.
  static Result<std::unique_ptr<StreamServer>> Listen(Loop& loop, HostPort address,
                                                      Handler handler);
  ~StreamServer();

  const HostPort& address() const { return address_; }
  Result<> SetCredentials(const KeyPair& certificate, std::string_view client_authorities);

  // Serves until it is cancelled.
  Task<> Run();

 private:
  StreamServer(Loop& loop, HostPort address, Handler handler, std::unique_ptr<Listener> listener);
  Task<> Accept();
  Task<> Serve(std::unique_ptr<Connection> connection);
  Task<> Answer(Exchange* exchange, Connection* connection);

  Loop& loop_;
  HostPort address_;
  Handler handler_;
  std::unique_ptr<Listener> listener_;
  std::shared_ptr<TlsContext> tls_;
  GuestList guests_;    // Those that have yet to ask.
  size_t streams_ = 0;  // Those that are being answered.
  TaskGroup tasks_;
};

}  // namespace berth::kube
