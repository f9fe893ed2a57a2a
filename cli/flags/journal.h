#pragma once

#include "cli/flags/commands.h"
#include "cli/journal_reports/commands.h"

namespace berth::cli {

inline std::pair<CLI::App*, JournalOptions*> AddJournalCommand(Commands& commands,
                                                               journal::Query::Topic topic,
                                                               const Commands::Help& help) {
  const auto [command, options] = commands.Add<JournalOptions>(
      help, [topic](const JournalOptions& chosen, const Console& console) {
        return ShowJournal(topic, chosen, console);
      });
  command->add_option("--since", options->since, "An age (90m, 7d), a UTC date, or RFC 3339")
      ->type_name("TIME");
  command->add_option("--until", options->until, "The same; otherwise now")->type_name("TIME");
  command->add_option("-n,--namespace", options->ns, "Only this namespace");
  command->add_flag("-A,--all-namespaces", options->all_namespaces, "Every namespace");
  command->add_option("--journal", options->journal, "Read this file, not the leader's")
      ->type_name("FILE");
  AddClusterFlags(command, *options);
  command->add_option("--berth-namespace", options->berth_namespace,
                      "Where Berth runs; otherwise where it is installed");
  return {command, options};
}

inline void AddHistory(Commands& commands) {
  const auto [history, options] = AddJournalCommand(
      commands, journal::Query::Topic::kHistory,
      {"history",
       "Show what happened to pods, holds and offers",
       {"berth history pod/web -n shop", "berth history sts/db", "berth history -A --since 2h",
        "berth history node/worker-1 --journal journal.db -o json"},
       "KIND is pod, deploy, sts, job, cj, rs, ds, rc, rsv, offer, adv or node."});
  history->add_option("object", options->object, "Only this object, or this kind")
      ->type_name("KIND[/NAME]");
  history->add_option("--limit", options->limit, "Show the newest so many entries")
      ->capture_default_str()
      ->check(CLI::Range(int64_t{1}, journal::Query::kMostEntries));
  AddOutputFlag(history, options->output, {"json", "yaml", "wide"});
}

inline void AddUsage(Commands& commands) {
  const auto [usage, options] = AddJournalCommand(
      commands, journal::Query::Topic::kUsage,
      {"usage",
       "Count hours held, claimed and idle, and costs",
       {"berth usage --since 7d", "berth usage --by peer",
        "berth usage --since 2027-01-01 --until 2027-02-01 --by namespace -o csv"},
       "Without -n it counts every namespace."});
  usage->add_option("--by", options->by)
      ->capture_default_str()
      ->check(CLI::IsMember({"namespace", "reservation", "peer"}));
  AddOutputFlag(usage, options->output, {"csv", "json", "yaml", "wide"});
}

}  // namespace berth::cli
