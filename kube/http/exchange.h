#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/connection_limit.h"
#include "kube/http/message.h"
#include "kube/http/task.h"
#include "kube/http/x509.h"

namespace berth::kube {

// One request, and the means to answer it: at once, with a stream of text, or in another protocol.
// Nothing else uses the connection until its handler has ended.
class Exchange {
 public:
  Exchange(Connection& connection, ConnectionLimit::Entry& entry, Received<HttpRequest> request);

  HttpRequest& request() { return request_.message; }
  std::optional<Subject> Caller() const;  // Over TLS only. Nothing if it showed no certificate.

  // Replaces the request's timeout, and makes this the connection's last exchange. False if the
  // server has `max_streams` of those open.
  bool Prolong(Duration timeout);

  Task<> Respond(HttpResponse response);
  Task<> Respond(int status, std::string text);

  // The first text, even if it is empty, brings the status. A stream that is never ended tells the
  // caller that it was cut short.
  Task<Result<>> Stream(std::string text);
  Task<> EndStream();
  bool streaming() const { return streaming_; }

  // Answers with 101. The connection is then the handler's to use, until that ends.
  Task<Result<Connection*>> SwitchProtocols(HttpHeaders headers);

  // Discards whatever else the caller sends.
  Task<> WaitForHangUp();

  // Whether it has been answered so that the connection can carry another.
  bool reusable() const { return reusable_; }

 private:
  Task<Result<>> WriteToStream(const std::string& bytes);

  Connection& connection_;
  ConnectionLimit::Entry& entry_;
  Received<HttpRequest> request_;
  bool head_only_;
  bool streaming_ = false;
  bool reusable_ = false;
};

// A response of plain text.
HttpResponse TextResponse(int status, std::string text);

}  // namespace berth::kube
