#include "kube/http/connection.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <ranges>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include "kube/http/loop.h"
#include "kube/http/resolver.h"

namespace berth::kube {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

struct Connection::Socket {
  explicit Socket(const asio::any_io_executor& executor) : stream(executor), deadline(executor) {}

  // Keep-alive probes find a dead link under a silent watch within a minute.
  void Tune() {
    const int descriptor = stream.native_handle();
    const auto set = [descriptor](int level, int option, int value) {
      setsockopt(descriptor, level, option, &value, sizeof value);
    };
    set(IPPROTO_TCP, TCP_NODELAY, 1);
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
    set(IPPROTO_TCP, TCP_KEEPINTVL, 10);
    set(IPPROTO_TCP, TCP_KEEPCNT, 3);
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }

  void Expire() {
    expired = true;
    error_code ignored;
    (void)stream.close(ignored);
  }

  tl::unexpected<Error> Failure(error_code error) const {
    return Fail("{}", expired ? "timed out" : error.message());
  }

  tcp::socket stream;
  asio::steady_timer deadline;
  bool expired = false;
  error_code write_error;  // After one, Asio would have the next write wait for ever.
  std::array<char, 16 << 10> buffer;
};

Connection::Connection(const asio::any_io_executor& executor)
    : socket_(std::make_shared<Socket>(executor)) {}

Connection::~Connection() = default;

Task<Result<std::unique_ptr<Connection>>> Connection::Dial(HostPort server, AddressCheck check,
                                                           Duration patience) {
  const auto addresses = co_await Resolve(server.host, patience);
  if (!addresses) co_return Fail(addresses.error());

  const auto executor = co_await asio::this_coro::executor;
  Result<> outcome;
  for (const IpAddress& address : *addresses) {
    outcome = check ? check(address) : Result<>();
    if (!outcome) continue;
    std::unique_ptr<Connection> connection(new Connection(executor));
    connection->ExpireAfter(patience / std::ssize(*addresses));
    outcome = co_await connection->Connect(address, server.port);
    if (outcome) co_return connection;
  }
  co_return Fail(outcome.error());
}

Task<Result<>> Connection::Connect(IpAddress address, uint16_t port) {
  const tcp::endpoint peer(asio::ip::make_address(address.ToString()), port);
  error_code error;
  co_await socket_->stream.async_connect(peer, asio::redirect_error(asio::use_awaitable, error));
  co_await UnwindIfCancelled();
  if (error) co_return socket_->Failure(error);
  socket_->Tune();
  co_return Result<>();
}

void Connection::ExpireAfter(Duration patience) {
  socket_->deadline.expires_after(patience);
  socket_->deadline.async_wait([weak = std::weak_ptr(socket_)](error_code replaced) {
    const std::shared_ptr<Socket> socket = weak.lock();
    // The deadline may also have been replaced while this call was already queued.
    if (replaced || !socket || socket->deadline.expiry() > std::chrono::steady_clock::now()) return;
    socket->Expire();
  });
}

void Connection::Close() { socket_->Expire(); }

Task<Result<>> Connection::StartTls(std::shared_ptr<TlsContext> context, std::string server_name) {
  Result<TlsSession> created = TlsSession::Create(*context, server_name);
  if (!created) co_return Fail(created.error());
  TlsSession& session = layers_.emplace_back(std::move(*created));

  Result<> step = session.Open(std::exchange(input_, {}), input_);
  while (step) {
    step = co_await Write("");
    if (!step || session.established()) break;
    const Result<bool> more = co_await Read();
    if (!more) co_return Fail(more.error());
    if (!*more) co_return Fail("the connection was closed during the TLS handshake");
  }
  co_return step;
}

Task<Result<>> Connection::Write(std::string bytes) {
  for (TlsSession& layer : std::views::reverse(layers_)) {
    Result<std::string> sealed = layer.Seal(bytes);
    if (!sealed) co_return Fail(sealed.error());
    bytes = std::move(*sealed);
  }
  error_code& error = socket_->write_error;
  for (std::string_view rest = bytes; !rest.empty() && !error;) {
    rest.remove_prefix(co_await socket_->stream.async_write_some(
        asio::buffer(rest), asio::redirect_error(asio::use_awaitable, error)));
  }
  co_await UnwindIfCancelled();
  if (error) co_return socket_->Failure(error);
  co_return Result<>();
}

Task<> Connection::FinishWriting() {
  if (!layers_.empty()) layers_.back().Shutdown();
  (void)co_await Write("");
  error_code ignored;
  (void)socket_->stream.shutdown(tcp::socket::shutdown_send, ignored);
}

bool Connection::HasUndelivered() const {
  int bytes = 0;
  return ioctl(socket_->stream.native_handle(), SIOCOUTQ, &bytes) == 0 && bytes > 0;
}

Task<Result<bool>> Connection::Read() {
  if (!layers_.empty() && layers_.back().closed_by_peer()) co_return false;
  error_code error;
  const size_t size = co_await socket_->stream.async_read_some(
      asio::buffer(socket_->buffer), asio::redirect_error(asio::use_awaitable, error));
  co_await UnwindIfCancelled();
  if (error == asio::error::eof) co_return false;
  if (error) co_return socket_->Failure(error);
  co_return Unwrap({socket_->buffer.data(), size}).map([] { return true; });
}

Result<> Connection::Unwrap(std::string_view received) {
  if (layers_.empty()) {
    input_ += received;
    return {};
  }
  std::string tunnelled;
  for (size_t outer = 0; outer + 1 < layers_.size(); ++outer) {
    std::string opened;
    if (Result<> read = layers_[outer].Open(received, opened); !read) return read;
    tunnelled = std::move(opened);
    received = tunnelled;
  }
  return layers_.back().Open(received, input_);
}

bool Connection::IsQuiet() const {
  if (socket_->expired || !input_.empty()) return false;
  char byte = 0;
  return recv(socket_->stream.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 &&
         errno == EAGAIN;
}

struct Listener::Acceptor : tcp::acceptor {
  using tcp::acceptor::acceptor;

  error_code ListenAt(const tcp::endpoint& address) {
    error_code error;
    (void)close(error);
    (void)open(address.protocol(), error);
    if (!error) (void)set_option(reuse_address(true), error);
    if (!error) (void)bind(address, error);
    if (!error) (void)listen(max_listen_connections, error);
    if (!error) fcntl(native_handle(), F_SETFD, FD_CLOEXEC);
    return error;
  }
};

Result<std::unique_ptr<Listener>> Listener::Open(Loop& loop, const HostPort& address) {
  // "::" takes IPv4 connections too, but only where the machine has IPv6.
  Result<std::vector<IpAddress>> candidates =
      address.host.empty() ? std::vector{*IpAddress::Parse("::"), *IpAddress::Parse("0.0.0.0")}
                           : ResolveNow(address.host);
  if (!candidates) return Fail(candidates.error());

  auto acceptor = std::make_unique<Acceptor>(loop.executor());
  error_code error;
  for (const IpAddress& ip : *candidates) {
    error = acceptor->ListenAt({asio::ip::make_address(ip.ToString()), address.port});
    if (!error) return std::unique_ptr<Listener>(new Listener(std::move(acceptor)));
  }
  return Fail("cannot listen on {}: {}", address.ToString(), error.message());
}

Listener::Listener(std::unique_ptr<Acceptor> acceptor) : acceptor_(std::move(acceptor)) {}
Listener::~Listener() = default;

uint16_t Listener::port() const { return acceptor_->local_endpoint().port(); }

Task<Result<std::unique_ptr<Connection>>> Listener::Accept() {
  std::unique_ptr<Connection> connection(new Connection(acceptor_->get_executor()));
  error_code error;
  co_await acceptor_->async_accept(connection->socket_->stream,
                                   asio::redirect_error(asio::use_awaitable, error));
  co_await UnwindIfCancelled();
  if (error) co_return Fail("{}", error.message());
  connection->socket_->Tune();
  co_return connection;
}

}  // namespace berth::kube
