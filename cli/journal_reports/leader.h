#pragma once

#include <string>

#include "cli/cluster.h"
#include "journal/report.h"

namespace berth::cli {

// Has the Berth that leads in namespace `ns` answer, through the API server's proxy to its pod.
Result<journal::Report> AskLeader(Cluster& cluster, const std::string& ns,
                                  const journal::Query& query);

}  // namespace berth::cli
