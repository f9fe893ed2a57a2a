#include "cli/journal_reports/leader.h"

#include "api/offloading.h"
#include "api/pod.h"
#include "journal/contact.h"
#include "journal/report_codec.h"
#include "kube/http/base64.h"

namespace berth::cli {
namespace {

struct JournalAccess {
  std::string pod;
  std::string port;
  std::string file;
  std::string key;
};

Result<JournalAccess> ReadJournalAccess(Cluster& cluster, const std::string& ns) {
  JournalAccess access;
  const Result<> read =
      cluster.Read({api::kSecretKind, ns, journal::kAccessSecret}, [&](codec::Value secret) {
        const auto field = [&](std::string_view name) {
          return kube::DecodeBase64(secret["data"][name].View()).value_or("");
        };
        access = {field("pod"), field("port"), field("file"), field("key")};
      });
  return read.map([&] { return access; });
}

std::string AskForTheRole(const std::string& ns) {
  return fmt::format("An admin can bind the Role berth-journal-reader in {} to you.", ns);
}

}  // namespace

Result<journal::Report> AskLeader(Cluster& cluster, const std::string& ns,
                                  const journal::Query& query) {
  const Result<JournalAccess> access = ReadJournalAccess(cluster, ns);
  if (!access && access.error().code == kube::kNotFound) {
    return Fail(
        "no Berth in namespace {} serves a journal.\nRun it with --journal and --journal-address, "
        "or read a file with --journal FILE.",
        ns);
  }
  if (!access && access.error().code == kube::kForbidden) {
    return Fail("you may not read the journal.\n{}", AskForTheRole(ns));
  }
  if (!access) return Fail(access.error());

  const Result<std::string> proxy =
      kube::Target(api::Pod::kKind, ns, fmt::format("https:{}:{}", access->pod, access->port),
                   "proxy")
          .ToString();
  if (!proxy) return Fail(proxy.error());
  // The key goes in the body, as the API server logs paths and queries.
  const Result<std::string> reply = cluster.Post(kube::Target::Raw(*proxy + "/report"),
                                                 journal::EncodeRequest({access->key, query}));
  if (reply) return journal::DecodeReport(*reply);
  if (reply.error().code == kube::kNotFound) {
    return Fail(
        "the last leader, {}, is not a pod in {}.\nAfter a failover, try again. If Berth runs "
        "outside the cluster, use this there:\n  --journal {}",
        access->pod, ns, access->file);
  }
  if (reply.error().code == kube::kForbidden) {
    return Fail("{}\n{}", reply.error().message, AskForTheRole(ns));
  }
  return Fail("{}\nTry again, or see: kubectl -n {} logs {}", reply.error().message, ns,
              access->pod);
}

}  // namespace berth::cli
