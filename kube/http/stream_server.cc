#include "kube/http/stream_server.h"

#include "kube/http/connection.h"
#include "kube/http/http_server.h"
#include "kube/http/wire.h"

namespace berth::kube {
namespace {

constexpr size_t kMostAskers = 256;
constexpr size_t kMostStreams = 256;
constexpr size_t kMostStreamRequestBytes = 4 << 10;
constexpr Duration kTimeToAsk = std::chrono::seconds(10);
constexpr Duration kLongestStream = std::chrono::hours(4);
constexpr Duration kTimeToHangUp = std::chrono::seconds(2);

Task<> CancelOnHangUp(Connection* connection, TaskGroup* group) {
  for (bool open = true; open;) {
    connection->input().clear();
    const Result<bool> more = co_await connection->Read();
    open = more.value_or(false);
  }
  group->Cancel();
}

}  // namespace

std::optional<Subject> Exchange::Caller() const { return connection_->PeerSubject(); }

Task<> Exchange::Respond(int status, std::string text) {
  std::string bytes = FormatResponse(TextResponse(status, std::move(text)), /*keep_alive=*/false);
  (void)co_await connection_->Write(std::move(bytes));
}

Task<Result<>> Exchange::Stream(std::string text) {
  if (text.empty() && streaming_) co_return Result<>();
  const std::string chunk = text.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", text.size(), text);
  co_return co_await WriteAfterHead(chunk);
}

Task<> Exchange::EndStream() { (void)co_await WriteAfterHead("0\r\n\r\n"); }

Task<Result<>> Exchange::WriteAfterHead(std::string_view bytes) {
  const char* head = std::exchange(streaming_, true)
                         ? ""
                         : "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
                           "Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n";
  return connection_->Write(fmt::format("{}{}", head, bytes));
}

Result<std::unique_ptr<StreamServer>> StreamServer::Listen(Loop& loop, HostPort address,
                                                           Handler handler) {
  auto listener = Listener::Open(loop, address);
  if (!listener) return Fail(listener.error());
  address.port = (*listener)->port();
  return std::unique_ptr<StreamServer>(
      new StreamServer(loop, std::move(address), std::move(handler), std::move(*listener)));
}

StreamServer::StreamServer(Loop& loop, HostPort address, Handler handler,
                           std::unique_ptr<Listener> listener)
    : loop_(loop),
      address_(std::move(address)),
      handler_(std::move(handler)),
      listener_(std::move(listener)),
      guests_(kMostAskers),
      tasks_(loop) {}

StreamServer::~StreamServer() = default;

Result<> StreamServer::SetCredentials(const KeyPair& certificate,
                                      std::string_view client_authorities) {
  return TlsContext::ForMutualServer(certificate, client_authorities).map([this](const auto& tls) {
    tls_ = tls;
  });
}

Task<> StreamServer::Run() {
  tasks_.Spawn(Accept());
  co_await tasks_.Join();
}

Task<> StreamServer::Accept() {
  while (true) {
    auto connection = co_await listener_->Accept();
    if (!connection) {
      co_await Sleep(std::chrono::milliseconds(100));  // Out of descriptors, most likely.
    } else if (tls_) {
      tasks_.Spawn(Serve(std::move(*connection)));
    }
  }
}

Task<> StreamServer::Serve(std::unique_ptr<Connection> connection) {
  std::optional<GuestList::Entry> entry(std::in_place, guests_, *connection);
  connection->ExpireAfter(kTimeToAsk);
  const Result<> secured = co_await connection->StartTls(tls_, "");
  if (!secured) co_return;
  auto request = co_await ReadRequest(connection.get(), kMostStreamRequestBytes);
  if (!request) co_return;
  Exchange exchange(connection.get(), std::move(request->message));
  if (streams_ >= kMostStreams) {
    co_return co_await exchange.Respond(503, "too many streams are open");
  }

  // Whoever has no certificate is only going to be refused, and must not hold a place for long.
  if (exchange.Caller()) {
    entry.reset();
    connection->ExpireAfter(kLongestStream);
  }
  TaskGroup both(loop_);
  both.Spawn(Answer(&exchange, connection.get()));
  both.Spawn(CancelOnHangUp(connection.get(), &both));
  co_await both.Join();
}

Task<> StreamServer::Answer(Exchange* exchange, Connection* connection) {
  const auto release = [](size_t* streams) { --*streams; };
  const std::unique_ptr<size_t, decltype(release)> place(&++streams_, release);
  co_await handler_(exchange);
  connection->ExpireAfter(kTimeToHangUp);
}

}  // namespace berth::kube
