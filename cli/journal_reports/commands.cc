#include "cli/journal_reports/commands.h"

#include <filesystem>

#include <nlohmann/json.hpp>

#include "cli/journal_reports/leader.h"
#include "cli/journal_reports/printing.h"
#include "cli/output/structured.h"
#include "journal/reader.h"
#include "journal/report_codec.h"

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

// As with kubectl, a cluster's history is that of the context's namespace.
Result<journal::Report> ReportFromCluster(const JournalOptions& options, journal::Query& query) {
  kube::Loop loop;
  Result<Cluster> cluster = Cluster::Connect(loop, {options.kubeconfig, options.context});
  if (!cluster) return Fail("{}\nTo read a file, use --journal FILE.", cluster.error().message);
  if (query.ns.empty() && !options.all_namespaces && IsAboutOneNamespace(query)) {
    query.ns = cluster->ns();
  }
  return AskLeader(*cluster, options.berth_namespace, query);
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
