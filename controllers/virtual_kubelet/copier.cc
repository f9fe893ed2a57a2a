#include "controllers/virtual_kubelet/copier.h"

#include "api/offloading.h"

namespace berth::virtual_kubelet {
namespace {

std::string NameOf(const Source& source) {
  return fmt::format("{} {}", source.kind->name, source.name);
}

}  // namespace

Cause PeerFailure(std::string_view doing, const Error& error) {
  const bool refused =
      error.code == kube::kForbidden || error.code == kube::kInvalid || error.code == 400;
  if (refused)
    return {kPeerRefused, fmt::format("The peer refuses to {}: {}", doing, error.message)};
  const std::string symptom =
      error.code == 0 ? "it does not answer" : fmt::format("HTTP status {}", error.code);
  return {"PeerError", fmt::format("The peer failed to {}: {}", doing, symptom)};
}

kube::Task<std::optional<Cause>> Copier::Sync(kube::Client* peer, const HomePod* pod,
                                              const Twin* twin, std::vector<Source> sources) {
  std::optional<Cause> first;
  for (const Source& source : sources) {
    const Result<std::string> original = co_await Read(pod->meta.ns, &source, !pod->sent());
    const bool missing = !original && original.error().code == kube::kNotFound;
    const Result<std::string> copy = original.and_then(
        [&](const std::string& it) { return EncodeCopy(source, it, twin->meta); });
    std::optional<Cause> obstacle;
    if (copy || missing) obstacle = co_await Write(peer, twin, &source, copy.value_or(""));
    if (!copy && !(missing && source.optional)) {
      obstacle = {missing ? "SourceMissing" : "SourceUnusable",
                  fmt::format("{} cannot be copied: {}", NameOf(source), copy.error().message)};
    }
    if (!first) first = obstacle;
  }
  co_return first;
}

kube::Task<Result<>> Copier::Remove(kube::Client* peer, const Twin* twin,
                                    std::vector<Source> sources) {
  for (const Source& source : sources) {
    const std::optional<Cause> obstacle = co_await Write(peer, twin, &source, "");
    if (obstacle) co_return Fail("{}", obstacle->message);
  }
  co_return Result<>();
}

void Copier::DropOldReadings(Time now) {
  std::erase_if(readings_, [&](const auto& it) { return it.second.at + kCopyInterval / 2 < now; });
}

kube::Task<Result<std::string>> Copier::Read(std::string ns, const Source* source, bool afresh) {
  const std::string key = ns + " " + NameOf(*source);
  if (const Reading* known = api::Find(readings_, key); known != nullptr && !afresh) {
    co_return known->object;
  }
  const kube::Target target(*source->kind, ns, source->name);
  const Result<std::string> object = co_await home_.Get(target);
  readings_.insert_or_assign(key, Reading{Now(), object});
  co_return object;
}

// An empty body removes the copy: what has been deleted at home must not live on abroad.
kube::Task<std::optional<Cause>> Copier::Write(kube::Client* peer, const Twin* twin,
                                               const Source* source, std::string body) {
  const std::string digest = api::Digest(body);
  if (api::Get(written_[twin->meta.name], NameOf(*source)) == digest) co_return std::nullopt;

  const kube::Target target(*source->kind, peer->config().ns, source->copy_name);
  Result<std::string> reply;
  if (body.empty()) {
    reply = co_await peer->Delete(target);
  } else {
    reply = co_await peer->Patch(target, kube::PatchType::kApply, body);
  }
  if (reply || (body.empty() && reply.error().code == kube::kNotFound)) {
    written_[twin->meta.name][NameOf(*source)] = digest;
    co_return std::nullopt;
  }
  // A complaint about a Secret could quote it.
  Error error = reply.error();
  if (source->kind == &api::kSecretKind) error.message = fmt::format("HTTP status {}", error.code);
  co_return PeerFailure("store a copy of " + NameOf(*source), error);
}

}  // namespace berth::virtual_kubelet
