#pragma once

#include <string>

#include "base/result.h"
#include "journal/report.h"

namespace berth::cli {

struct JournalOptions {
  std::string kubeconfig;
  std::string context;
  std::string berth_namespace;  // If empty, where Berth is installed.
  std::string journal;          // Instead of the cluster.
  std::string ns;
  bool all_namespaces = false;
  std::string since;
  std::string until;
  std::string output;

  std::string object;  // KIND or KIND/NAME
  int64_t limit = journal::Query().limit;
  std::string by = journal::Query().by;
};

Result<journal::Query> QueryOf(journal::Query::Topic topic, const JournalOptions& options,
                               Time now);

// Whether a query that names no namespace would be for the context's.
bool IsAboutOneNamespace(const journal::Query& query);

// A duration such as 12h or 30d, of more than zero.
Result<Duration> ParseAge(std::string_view text);

}  // namespace berth::cli
