#pragma once

// Loopback servers and other sources of bytes, for tests of the transport.

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "kube/http/connection.h"
#include "kube/http/http_server.h"
#include "kube/http/wire.h"

namespace berth::kube {

inline CertificateInfo ValidToday(std::string name, std::vector<std::string> hosts = {}) {
  return {std::move(name), std::move(hosts), Now() - std::chrono::days(1),
          Now() + std::chrono::days(1)};
}

inline Url LoopbackUrl(bool tls, uint16_t port) {
  return {.tls = tls, .address = {"127.0.0.1", port}};
}

template <typename T>
std::string ErrorOf(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

// A server's bytes, so many at a time.
class Trickle final : public ByteSource {
 public:
  Trickle(std::string_view bytes, size_t at_a_time) : rest_(bytes), at_a_time_(at_a_time) {}

  Task<Result<bool>> Read() override {
    const std::string_view piece = rest_.substr(0, at_a_time_);
    input_ += piece;
    rest_.remove_prefix(piece.size());
    co_return !piece.empty();
  }

  std::string& input() override { return input_; }

 private:
  std::string_view rest_;
  size_t at_a_time_;
  std::string input_;
};

// A CONNECT proxy that leads only to loopback. With a certificate it is an https one.
class TestProxy {
 public:
  explicit TestProxy(Loop& loop, const KeyPair& certificate = {})
      : loop_(loop),
        listener_(Listener::Open(loop, {"127.0.0.1", 0}).value()),
        tls_(TlsContext::ForServer(certificate).value_or(nullptr)),
        tasks_(loop) {
    tasks_.Spawn(Accept());
  }

  Url url() const { return LoopbackUrl(tls_ != nullptr, listener_->port()); }

  std::vector<HttpRequest> requests;
  bool refuse = false;

 private:
  Task<> Accept() {
    while (true) {
      auto client = co_await listener_->Accept();
      tasks_.Spawn(Tunnel(std::move(client.value())));
    }
  }

  Task<> Tunnel(std::unique_ptr<Connection> client) {
    if (tls_) co_await client->StartTls(tls_, "");
    const auto request = co_await ReadRequest(client.get(), 0);
    if (!request) co_return;
    requests.push_back(request->message);
    if (refuse) {
      co_await client->Write("HTTP/1.1 407 Who\r\nContent-Length: 3\r\n\r\nno!");
      co_return;
    }
    const HostPort target{"127.0.0.1", HostPort::Parse(request->message.target).value().port};
    const auto server = co_await Connection::Dial(target, nullptr, std::chrono::hours(1));
    co_await client->Write("HTTP/1.1 200 OK\r\n\r\n");
    TaskGroup directions(loop_);
    directions.Spawn(Copy(client.get(), server.value().get()));
    directions.Spawn(Copy(server->get(), client.get()));
    co_await directions.Join();
  }

  static Task<> Copy(Connection* from, Connection* to) {
    for (Result<bool> more = true; more.value_or(false); more = co_await from->Read()) {
      co_await to->Write(std::exchange(from->input(), {}));
    }
  }

  Loop& loop_;
  std::unique_ptr<Listener> listener_;
  std::shared_ptr<TlsContext> tls_;
  TaskGroup tasks_;
};

}  // namespace berth::kube
