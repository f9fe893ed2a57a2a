#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "kube/http/byte_source.h"
#include "kube/http/endpoint.h"
#include "kube/http/task.h"
#include "kube/http/tls.h"

namespace berth::kube {

// A TCP connection under any number of layers of TLS. One task may read while another writes. After
// a failure it is of no further use, except that a failed write leaves what has arrived readable.
class Connection final : public ByteSource {
 public:
  // Tries each of the host's addresses that `check`, if there is one, allows.
  static Task<Result<std::unique_ptr<Connection>>> Dial(HostPort server, AddressCheck check,
                                                        Duration patience);
  ~Connection() override;

  // Whatever is in progress after `patience`, or comes later, fails. Replaces the last deadline.
  void ExpireAfter(Duration patience);

  // As if the deadline had come.
  void Close();

  // Adds a layer. `server_name` is for clients.
  Task<Result<>> StartTls(std::shared_ptr<TlsContext> context, std::string server_name);

  // Of the innermost layer, which must exist.
  std::optional<Subject> PeerSubject() const { return layers_.back().PeerSubject(); }

  Task<Result<>> Write(std::string bytes);

  // Tells the peer that nothing more will be written. Reading goes on.
  Task<> FinishWriting();

  // Whether the peer's machine has yet to acknowledge some of what was written.
  bool HasUndelivered() const;

  Task<Result<bool>> Read() override;
  std::string& input() override { return input_; }

  // Whether it is open with nothing to read, as one must be to carry another request.
  bool IsQuiet() const;

 private:
  friend class Listener;
  struct Socket;

  explicit Connection(const boost::asio::any_io_executor& executor);
  Task<Result<>> Connect(IpAddress address, uint16_t port);
  Result<> Unwrap(std::string_view received);

  std::shared_ptr<Socket> socket_;  // Its deadline's handler has a weak pointer.
  std::vector<TlsSession> layers_;  // The first is next to the socket.
  std::string input_;
};

class Loop;

// A listening TCP socket.
class Listener {
 public:
  static Result<std::unique_ptr<Listener>> Open(Loop& loop, const HostPort& address);
  ~Listener();

  uint16_t port() const;
  Task<Result<std::unique_ptr<Connection>>> Accept();

 private:
  struct Acceptor;

  explicit Listener(std::unique_ptr<Acceptor> acceptor);

  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace berth::kube
