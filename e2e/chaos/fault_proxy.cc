#include "e2e/chaos/fault_proxy.h"

#include "base/file.h"
#include "e2e/lab/port.h"
#include "e2e/lab/steps.h"
#include "kube/http/wire.h"

namespace berth::chaos {
namespace {

constexpr Duration kLongestSession = std::chrono::hours(1);
constexpr size_t kLargestRequest = 4 << 20;

}  // namespace

Result<std::unique_ptr<FaultProxy>> FaultProxy::Start(const lab::ControlPlane& cluster) {
  const auto read = [&](const char* file) { return ReadFile(cluster.files() / file).value_or(""); };
  const auto as_server = kube::TlsContext::ForServer(
      {.certificate = read("api-server.crt"), .key = read("api-server.key")});
  if (!as_server) return Fail(as_server.error());
  const auto as_client = kube::TlsContext::ForClient(read("ca.crt"), /*verify=*/true, {});
  if (!as_client) return Fail(as_client.error());

  std::unique_ptr<FaultProxy> proxy(new FaultProxy(cluster));
  proxy->server_ = kube::Url::Parse(cluster.server()).value();
  proxy->as_server_ = *as_server;
  proxy->as_client_ = *as_client;
  proxy->port_ = lab::FreePort();
  const Result<> listening =
      lab::Keep(kube::Listener::Open(proxy->loop_, {"127.0.0.1", proxy->port_}), proxy->listener_);
  if (!listening) return Fail(listening.error());
  proxy->thread_.emplace(proxy->loop_, proxy->Run());
  return proxy;
}

std::string FaultProxy::KubeconfigWith(std::string_view token, std::string_view ns) const {
  std::string text = cluster_.KubeconfigWith(token, ns);
  const std::string direct = cluster_.server();
  return text.replace(text.find(direct), direct.size(), fmt::format("https://127.0.0.1:{}", port_));
}

void FaultProxy::Cut() {
  ForEachSession([](Session& session) { session.client->ExpireAfter(Duration::zero()); });
}

void FaultProxy::Silence() {
  ForEachSession([](Session& session) { session.silent = true; });
}

void FaultProxy::ForEachSession(void (*spoil)(Session&)) {
  loop_.Post([this, spoil] {
    for (const std::weak_ptr<Session>& entry : sessions_) {
      const std::shared_ptr<Session> session = entry.lock();
      if (!session) continue;
      spoil(*session);
      ++spoilt_;
    }
  });
}

kube::Task<> FaultProxy::Run() {
  tasks_.Spawn(Accept());
  co_await tasks_.Join();
}

kube::Task<> FaultProxy::Accept() {
  while (true) {
    auto client = co_await listener_->Accept();
    if (client) tasks_.Spawn(Serve(std::move(*client)));
  }
}

kube::Task<> FaultProxy::Serve(std::unique_ptr<kube::Connection> client) {
  const auto session = std::make_shared<Session>();
  session->client = std::move(client);
  const Result<> opened = co_await Open(session.get());
  if (!opened) co_return;
  std::erase_if(sessions_, [](const auto& it) { return it.expired(); });
  sessions_.push_back(session);

  kube::TaskGroup both(loop_);
  both.Spawn(PassRequests(session, &both));
  both.Spawn(PassReplies(session, &both));
  co_await both.Join();
}

kube::Task<Result<>> FaultProxy::Open(Session* session) {
  const kube::HostPort address = server_.address;
  const kube::AddressCheck any;
  auto server = co_await kube::Connection::Dial(address, any, kLongestSession);
  if (!server) co_return Fail(server.error());
  session->server = std::move(*server);
  session->client->ExpireAfter(kLongestSession);
  const Result<> secured = co_await session->server->StartTls(as_client_, address.host);
  if (!secured) co_return secured;
  co_return co_await session->client->StartTls(as_server_, "");
}

kube::Task<> FaultProxy::PassRequests(std::shared_ptr<Session> session, kube::TaskGroup* both) {
  for (Result<> passed; passed;) {
    auto request = co_await kube::ReadRequest(session->client.get(), kLargestRequest);
    if (!request) break;
    if (!session->silent) passed = co_await Pass(session.get(), std::move(request->message));
  }
  both->Cancel();
}

kube::Task<Result<>> FaultProxy::Pass(Session* session, kube::HttpRequest request) {
  const Mishap mishap = random_() % 2 == 0 ? mishap_.load() : Mishap::kNone;
  if (mishap != Mishap::kNone) ++spoilt_;
  if (mishap == Mishap::kTooManyRequests || mishap == Mishap::kServerError) {
    kube::HttpResponse refusal{.status = 500, .body = "the proxy has failed on purpose"};
    if (mishap == Mishap::kTooManyRequests) refusal = {429, {{"Retry-After", "1"}}};
    co_return co_await session->client->Write(kube::FormatResponse(refusal, true));
  }

  session->loses_reply = mishap == Mishap::kLostReply;
  std::erase_if(request.headers, [](const auto& header) {
    return header.first == "host" || header.first == "content-length";
  });
  const Result<std::string> text = kube::FormatRequest(request, server_);
  if (!text) co_return Fail(text.error());
  co_return co_await session->server->Write(*text);
}

kube::Task<> FaultProxy::PassReplies(std::shared_ptr<Session> session, kube::TaskGroup* both) {
  for (Result<> passed; passed;) {
    const Result<bool> more = co_await session->server->Read();
    std::string bytes = std::exchange(session->server->input(), {});
    if (session->silent) co_return;  // Not even the server's end of the connection gets through.
    if (!more.value_or(false) || (session->loses_reply && !bytes.empty())) break;
    passed = co_await session->client->Write(std::move(bytes));
  }
  both->Cancel();
}

}  // namespace berth::chaos
