#include "journal/access.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "kube/http/loop.h"

namespace berth::journal {
namespace {

std::string EncodeAccess(const Contact& leader, const std::string& key,
                         const std::filesystem::path& file) {
  std::error_code ignored;
  const nlohmann::json secret = {{"apiVersion", "v1"},
                                 {"kind", "Secret"},
                                 {"metadata", {{"name", kAccessSecret}}},
                                 {"stringData",
                                  {{"pod", leader.pod},
                                   {"port", std::to_string(leader.port)},
                                   {"file", absolute(file, ignored).string()},
                                   {"key", key}}}};
  return codec::Dump(secret);
}

}  // namespace

kube::Task<> KeepAccessPublished(kube::Client* client, std::string ns, Contact leader,
                                 ReaderKey* key, std::filesystem::path file) {
  const kube::Target target(kSecretKind, ns, kAccessSecret);
  while (true) {
    const std::string secret = EncodeAccess(leader, key->Rotate(), file);
    const Result<std::string> reply =
        co_await client->Patch(target, kube::PatchType::kApply, secret);
    if (!reply) spdlog::warn("cannot publish the journal's key: {}", reply.error().message);
    const Duration pause = std::chrono::seconds(reply ? 300 : 10);
    co_await kube::Sleep(pause);
  }
}

}  // namespace berth::journal
