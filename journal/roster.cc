#include "journal/roster.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "kube/http/base64.h"
#include "kube/http/loop.h"

template <>
berth::journal::RosterSecret berth::codec::Decode(Value object) {
  journal::RosterSecret secret{DecodeMeta(object["metadata"])};
  Document document;
  for (const auto& [name, encoded] : object["data"].Fields()) {
    const Result<Value> it = document.Parse(kube::DecodeBase64(encoded.View()).value_or(""));
    if (!it) continue;
    secret.contacts[std::string(name)] = {(*it)["pod"].String(), (*it)["host"].String(),
                                          static_cast<uint16_t>((*it)["port"].Integer()),
                                          (*it)["authority"].String(), (*it)["key"].String()};
  }
  return secret;
}

namespace berth::journal {
namespace {

constexpr std::string_view kRosterName = "berth-journal-replicas";
constexpr Duration kRelistInterval = std::chrono::seconds(2);

// Serves to create the Secret, and as a merge patch.
std::string SecretListing(const Contact& own) {
  const nlohmann::json contact = {{"pod", own.pod},
                                  {"host", own.host},
                                  {"port", own.port},
                                  {"authority", own.authority},
                                  {"key", own.key}};
  return codec::Dump({{"metadata", {{"name", kRosterName}}},
                      {"data", {{own.Name(), kube::EncodeBase64(codec::Dump(contact))}}}});
}

std::string PatchWithout(const std::string& name) {
  return codec::Dump({{"data", {{name, nullptr}}}});
}

}  // namespace

Roster::Roster(kube::Client& client, std::string ns, Contact own)
    : client_(client),
      ns_(std::move(ns)),
      own_(std::move(own)),
      secret_(client, {.ns = ns_, .fields = fmt::format("metadata.name={}", kRosterName)}) {
  secret_.OnChange([this](const auto& /*old*/, const auto& /*now*/) { changed_.Notify(); });
}

kube::Task<> Roster::StayListed() {
  while (true) {
    while (All()[own_.Name()] == own_) co_await changed_.Wait();
    const Result<std::string> reply = co_await List();
    if (!reply) {
      spdlog::warn("cannot tell other replicas where this journal is: {}", reply.error().message);
    }
    co_await kube::Sleep(kRelistInterval);
  }
}

std::map<std::string, Contact> Roster::Others() const {
  std::map<std::string, Contact> contacts = All();
  contacts.erase(own_.Name());
  return contacts;
}

kube::Task<> Roster::StrikeOff(std::string name) {
  const Result<std::string> reply = co_await client_.Patch(
      {api::kSecretKind, ns_, kRosterName}, kube::PatchType::kMerge, PatchWithout(name));
  if (!reply) spdlog::debug("cannot strike off the replica {}: {}", name, reply.error().message);
}

std::map<std::string, Contact> Roster::All() const {
  const auto secret = secret_.Find(fmt::format("{}/{}", ns_, kRosterName));
  return secret ? secret->contacts : std::map<std::string, Contact>();
}

kube::Task<Result<std::string>> Roster::List() {
  const std::string listing = SecretListing(own_);
  while (true) {
    Result<std::string> reply = co_await client_.Patch({api::kSecretKind, ns_, kRosterName},
                                                       kube::PatchType::kMerge, listing);
    if (reply || reply.error().code != kube::kNotFound) co_return reply;
    reply = co_await client_.Create({api::kSecretKind, ns_}, listing);
    if (reply || reply.error().code != kube::kConflict) co_return reply;
  }
}

}  // namespace berth::journal
