#include "cli/journal_reports/commands.h"

#include <filesystem>

#include <nlohmann/json.hpp>

#include "api/offloading.h"
#include "api/pod.h"
#include "cli/berth_namespace.h"
#include "cli/cluster.h"
#include "cli/journal_reports/printing.h"
#include "cli/output/structured.h"
#include "journal/contact.h"
#include "journal/reader.h"
#include "journal/report_codec.h"
#include "kube/http/base64.h"

namespace berth::cli {
namespace {

Result<journal::Report> ReportFromFile(const std::string& file, const journal::Query& query) {
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
    return Fail(
        "there is no file {}.\nName the one that Berth writes, or omit --journal to ask the "
        "leader.",
        file);
  }
  return journal::ReadReport(file, query, Now());
}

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

// Has the Berth that leads in namespace `ns` answer, through the API server's proxy to its pod.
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
    return Fail(
        "you may not read the journal.\n{}\nIf Berth runs elsewhere, give --berth-namespace.",
        AskForTheRole(ns));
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

// As with kubectl, a cluster's history is that of the context's namespace.
Result<journal::Report> ReportFromCluster(const JournalOptions& options, journal::Query& query) {
  kube::Loop loop;
  Result<Cluster> cluster = Cluster::Connect(loop, {options.kubeconfig, options.context});
  if (!cluster) return Fail("{}\nTo read a file, use --journal FILE.", cluster.error().message);
  if (query.ns.empty() && !options.all_namespaces && IsAboutOneNamespace(query)) {
    query.ns = cluster->ns();
  }
  const Result<std::string> ns =
      options.berth_namespace.empty() ? FindBerthNamespace(*cluster) : options.berth_namespace;
  return ns.and_then([&](const std::string& found) { return AskLeader(*cluster, found, query); });
}

}  // namespace

Result<ExitCode> ShowJournal(journal::Query::Topic topic, const JournalOptions& options,
                             const Console& console) {
  Result<journal::Query> query = QueryOf(topic, options, Now());
  if (!query) {
    console.Complain(query.error().message);
    return ExitCode::kWrongCall;
  }
  const Result<journal::Report> report = options.journal.empty()
                                             ? ReportFromCluster(options, *query)
                                             : ReportFromFile(options.journal, *query);
  if (!report) return Fail(report.error());

  if (IsStructured(options.output)) {
    PrintStructured(journal::ToJson(*report), options.output, console.out);
  } else if (options.output == "csv") {
    PrintJournalCsv(*report, console);
  } else if (topic == journal::Query::Topic::kHistory) {
    PrintHistory(*report, *query, options.output == "wide", console);
  } else {
    PrintUsage(*report, *query, options.output == "wide", console);
  }
  return ExitCode::kSuccess;
}

}  // namespace berth::cli
