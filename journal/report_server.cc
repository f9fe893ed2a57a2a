#include "journal/report_server.h"

#include <unistd.h>

#include <array>
#include <random>

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "journal/reader.h"
#include "journal/report_codec.h"

namespace berth::journal {
namespace {

std::string RandomKey() {
  std::random_device random("/dev/urandom");
  std::string key;
  while (key.size() < 64) key += fmt::format("{:08x}", random());
  return key;
}

// Takes as long wherever the first difference is.
bool IsSameKey(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

std::string OwnPodName() {
  std::array<char, 65> host{};
  gethostname(host.data(), host.size() - 1);
  return host.data();
}

std::string EncodeAccess(uint16_t port, const std::filesystem::path& file, const std::string& key) {
  std::error_code ignored;
  const nlohmann::json secret = {{"apiVersion", "v1"},
                                 {"kind", "Secret"},
                                 {"metadata", {{"name", kAccessSecret}}},
                                 {"stringData",
                                  {{"pod", OwnPodName()},
                                   {"port", std::to_string(port)},
                                   {"file", absolute(file, ignored).string()},
                                   {"key", key}}}};
  return codec::Dump(secret);
}

// In the shape of the API server's own, so that clients show the message.
kube::HttpResponse Decline(int status, const std::string& why) {
  return {status, {{"Content-Type", "application/json"}}, codec::Dump({{"message", why}})};
}

}  // namespace

ReportServer::ReportServer(kube::Manager& manager, std::filesystem::path path,
                           kube::HostPort address)
    : manager_(manager), path_(std::move(path)), address_(std::move(address)), key_(RandomKey()) {
  manager.AddService(*this);
  manager.WhileLeading(KeepAccessPublished());
}

Result<> ReportServer::Start() {
  return server_.Start(address_, std::bind_front(&ReportServer::Answer, this)).map([this] {
    spdlog::info("serving the journal on {}", server_.address().ToString());
  });
}

// Again and again, since somebody may delete the Secret.
kube::Task<> ReportServer::KeepAccessPublished() {
  const kube::Target target(kAccessSecretKind, manager_.options().ns, kAccessSecret);
  const std::string secret = EncodeAccess(server_.address().port, path_, key_);
  while (true) {
    const Result<std::string> reply =
        co_await manager_.client().Patch(target, kube::PatchType::kApply, secret);
    if (!reply) spdlog::warn("cannot publish the journal's key: {}", reply.error().message);
    const Duration pause = std::chrono::seconds(reply ? 300 : 10);
    co_await kube::Sleep(pause);
  }
}

kube::HttpResponse ReportServer::Answer(const kube::HttpRequest& http) const {
  if (http.method != "POST" || http.target != "/report") {
    return Decline(404, "this port is for `berth history` and `berth usage`");
  }
  const Result<Request> request = DecodeRequest(http.body);
  if (!request) return Decline(400, request.error().message);
  if (!IsSameKey(request->key, key_))
    return Decline(400, "the key is wrong, or from before a restart");
  const Result<Report> report = ReadReport(path_, request->query, Now());
  if (!report) return Decline(500, report.error().message);
  return {200, {{"Content-Type", "application/json"}}, EncodeReport(*report)};
}

}  // namespace berth::journal
