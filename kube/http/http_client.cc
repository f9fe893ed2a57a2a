#include "kube/http/http_client.h"

#include <algorithm>

#include "kube/http/base64.h"
#include "kube/http/connection.h"
#include "kube/http/wire.h"

namespace berth::kube {
namespace {

constexpr Duration kConnectTimeout = std::chrono::seconds(10);
constexpr Duration kIdleTimeout = std::chrono::seconds(50);  // Load balancers often allow 60.
constexpr size_t kMostIdleConnections = 64;

Task<Result<>> OpenTunnel(Connection* connection, const Url* proxy, HostPort server) {
  std::string request = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", server.ToString());
  if (!proxy->user_info.empty()) {
    request += fmt::format("Proxy-Authorization: Basic {}\r\n", EncodeBase64(proxy->user_info));
  }
  const Result<> sent = co_await connection->Write(request + "\r\n");
  if (!sent) co_return sent;
  const Result<int> status = co_await ReadTunnelStatus(connection);
  if (!status) co_return Fail(status.error());
  if (*status != 200) co_return Fail("it refused a tunnel with status {}", *status);
  co_return Result<>();
}

}  // namespace

Result<std::unique_ptr<HttpClient>> HttpClient::Create(Endpoint endpoint) {
  std::unique_ptr<HttpClient> client(new HttpClient(std::move(endpoint)));
  if (const Result<> ready = client->SetCertificate({}); !ready) return Fail(ready.error());
  return client;
}

HttpClient::HttpClient(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}
HttpClient::~HttpClient() = default;

Result<> HttpClient::SetCertificate(const KeyPair& certificate) {
  if (!endpoint_.url.tls && !endpoint_.proxy) return {};
  auto tls =
      TlsContext::ForClient(endpoint_.authorities, !endpoint_.skip_verification, certificate);
  if (!tls) return Fail(tls.error());
  tls_ = std::move(*tls);
  idle_.clear();
  return {};
}

Task<Result<HttpResponse>> HttpClient::Send(const HttpRequest* request, HttpLimits limits,
                                            LineHandler on_line) {
  const auto start = std::chrono::steady_clock::now();
  const auto time_left = [&] {
    return limits.timeout - std::chrono::floor<Duration>(std::chrono::steady_clock::now() - start);
  };
  const auto fail = [&](const Error& error) {
    return Fail("{}: {}", endpoint_.url.ToString(), error.message);
  };
  Result<std::string> text = FormatRequest(*request, endpoint_.url);
  if (!text) co_return fail(text.error());

  const std::shared_ptr<TlsContext> tls = tls_;
  std::unique_ptr<Connection> connection = TakeIdle();
  const bool repeatable = connection && request->method == "GET" && !on_line;
  if (!connection) {
    auto connected = co_await Connect(std::min(limits.timeout, kConnectTimeout));
    if (!connected) co_return fail(connected.error());
    connection = std::move(*connected);
  }

  const auto release = [this](Connection* done) { std::erase(busy_, done); };
  if (on_line) busy_.push_back(connection.get());
  const std::unique_ptr<Connection, decltype(release)> in_use(connection.get(), release);
  connection->ExpireAfter(time_left());
  const Result<> sent = co_await connection->Write(std::move(*text));
  auto received = co_await ReadResponse(connection.get(), limits, std::move(on_line));
  if (!received) {
    // Whatever broke this connection has probably broken the others.
    idle_.clear();
    // A server may close an idle connection just as we use it. The next one is new.
    limits.timeout = time_left();
    if (repeatable && limits.timeout > Duration::zero()) co_return co_await Send(request, limits);
    co_return fail(sent ? received.error() : sent.error());
  }
  if (sent && received->keep_alive && tls == tls_) KeepIdle(std::move(connection));
  co_return std::move(received->message);
}

Task<Result<HttpClient::Upgraded>> HttpClient::Upgrade(const HttpRequest* request,
                                                       HttpLimits limits) {
  Result<std::string> text = FormatRequest(*request, endpoint_.url);
  if (!text) co_return Fail(text.error());
  auto connection = co_await Connect(std::min(limits.timeout, kConnectTimeout));
  if (!connection) co_return Fail(connection.error());

  (*connection)->ExpireAfter(limits.timeout);
  const Result<> sent = co_await (*connection)->Write(std::move(*text));
  auto received = co_await ReadUpgradeResponse(connection->get(), limits);
  if (!received) co_return Fail(sent ? received.error() : sent.error());
  Upgraded upgraded{.response = std::move(received->message)};
  if (upgraded.response.status == kSwitchingProtocols) upgraded.connection = std::move(*connection);
  co_return upgraded;
}

void HttpClient::DropConnections() {
  idle_.clear();
  for (Connection* connection : busy_) connection->ExpireAfter(Duration::zero());
}

Task<Result<std::unique_ptr<Connection>>> HttpClient::Connect(Duration patience) {
  const Url& server = endpoint_.url;
  const std::optional<Url>& proxy = endpoint_.proxy;
  const HostPort first_hop = proxy ? proxy->address : server.address;
  auto connection = co_await Connection::Dial(first_hop, endpoint_.check_address, patience);
  Result<> ready = connection.map([&](const auto& dialled) { dialled->ExpireAfter(patience); });

  if (proxy) {
    // As for kubectl, an https proxy is verified with the cluster's authorities.
    if (ready && proxy->tls) ready = co_await (*connection)->StartTls(tls_, first_hop.host);
    if (ready) ready = co_await OpenTunnel(connection->get(), &*proxy, server.address);
    if (!ready) co_return Fail("proxy {}: {}", proxy->ToString(), ready.error().message);
  }
  if (ready && server.tls) {
    const std::string name =
        endpoint_.server_name.empty() ? server.address.host : endpoint_.server_name;
    ready = co_await (*connection)->StartTls(tls_, name);
  }
  if (!ready) co_return Fail(ready.error());
  co_return connection;
}

std::unique_ptr<Connection> HttpClient::TakeIdle() {
  while (!idle_.empty()) {
    std::unique_ptr<Connection> connection = std::move(idle_.back());
    idle_.pop_back();
    if (connection->IsQuiet()) return connection;
  }
  return nullptr;
}

void HttpClient::KeepIdle(std::unique_ptr<Connection> connection) {
  if (idle_.size() == kMostIdleConnections) idle_.erase(idle_.begin());
  connection->ExpireAfter(kIdleTimeout);
  idle_.push_back(std::move(connection));
}

}  // namespace berth::kube
