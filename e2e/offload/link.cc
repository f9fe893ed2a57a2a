#include "e2e/offload/link.h"

#include "e2e/lab/port.h"
#include "kube/http/connection.h"

namespace berth::e2e {
namespace {

constexpr Duration kLongestRelay = std::chrono::hours(1);

}  // namespace

Link::Link(uint16_t target_port) : port_(lab::FreePort()), target_port_(target_port) { Mend(); }
Link::~Link() = default;

std::string Link::url() const { return fmt::format("https://127.0.0.1:{}", port_); }

void Link::Cut() {
  thread_.reset();
  listener_.reset();
}

void Link::Mend() {
  lag_ = Duration::zero();
  if (thread_) return;
  listener_ = kube::Listener::Open(loop_, {"127.0.0.1", port_}).value();
  thread_.emplace(loop_, Run());
}

kube::Task<> Link::Run() {
  kube::TaskGroup tasks(loop_);
  tasks.Spawn(Accept(&tasks));
  co_await tasks.Join();
}

kube::Task<> Link::Accept(kube::TaskGroup* relays) {
  while (true) {
    auto client = co_await listener_->Accept();
    if (client) relays->Spawn(Relay(std::move(*client)));
  }
}

kube::Task<> Link::Relay(std::unique_ptr<kube::Connection> client) {
  const kube::HostPort target{"127.0.0.1", target_port_};
  const kube::AddressCheck any;
  const auto server = co_await kube::Connection::Dial(target, any, kLongestRelay);
  if (!server) co_return;
  kube::TaskGroup both(loop_);
  both.Spawn(Pump(Direction::kToServer, client.get(), server->get(), &both));
  both.Spawn(Pump(Direction::kToClient, server->get(), client.get(), &both));
  co_await both.Join();
}

kube::Task<> Link::Pump(Direction direction, kube::Connection* from, kube::Connection* to,
                        kube::TaskGroup* both) {
  const int era = era_;
  from->ExpireAfter(kLongestRelay);
  for (bool open = true; open;) {
    const Result<bool> more = co_await from->Read();
    co_await kube::Sleep(lag_.load());
    std::string bytes = std::exchange(from->input(), {});
    if (era != era_ && direction == Direction::kToClient) co_return;
    if (era != era_) break;
    const Result<> sent = co_await to->Write(std::move(bytes));
    open = more.value_or(false) && sent;
  }
  both->Cancel();
}

}  // namespace berth::e2e
