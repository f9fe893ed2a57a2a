#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/endpoint.h"
#include "kube/http/message.h"
#include "kube/http/task.h"
#include "kube/http/x509.h"

namespace berth::kube {

class Connection;
class TlsContext;

// Gets each line of a stream without its end, and says whether to go on.
using LineHandler = std::function<bool(std::string_view line)>;

struct HttpLimits {
  Duration timeout = std::chrono::seconds(30);  // For the whole exchange, connecting included.
  size_t max_bytes = 256 << 20;                 // Of a body, or of one line of a stream.
  // If not, a stream's handler gets no bytes when it begins, and then the bytes as they come.
  bool whole_lines = true;
};

// HTTP/1.1 to one server, on one Loop. Every request in flight has a connection to itself, so none
// waits behind another; idle ones are reused. Redirects are not followed.
class HttpClient {
 public:
  // Fails if the endpoint's authorities can't be read.
  static Result<std::unique_ptr<HttpClient>> Create(Endpoint endpoint);
  ~HttpClient();

  // Presents this certificate in all later requests; an empty one means none.
  Result<> SetCertificate(const KeyPair& certificate);

  // Fails only if no whole response came, in which case the server may still have acted. With
  // `on_line`, the body of a successful response goes there as it arrives. The request's target
  // follows the path of the endpoint's URL.
  Task<Result<HttpResponse>> Send(const HttpRequest* request, HttpLimits limits,
                                  LineHandler on_line = nullptr);

  // Asks for another protocol, on a new connection. The timeout runs on until it is replaced.
  struct Upgraded {
    HttpResponse response;
    std::shared_ptr<Connection> connection;  // Null unless the status is 101.
  };
  Task<Result<Upgraded>> Upgrade(const HttpRequest* request, HttpLimits limits);

  // Closes those that are idle or carry a stream. Other requests have their timeouts.
  void DropConnections();

 private:
  explicit HttpClient(Endpoint endpoint);
  Task<Result<std::unique_ptr<Connection>>> Connect(Duration patience);
  std::unique_ptr<Connection> TakeIdle();
  void KeepIdle(std::unique_ptr<Connection> connection);

  Endpoint endpoint_;
  std::shared_ptr<TlsContext> tls_;
  std::vector<std::unique_ptr<Connection>> idle_;  // The most recently used is last.
  std::vector<Connection*> busy_;
};

}  // namespace berth::kube
