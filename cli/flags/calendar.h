#pragma once

#include "cli/calendar/calendar.h"
#include "cli/flags/planning.h"

namespace berth::cli {

inline void AddCalendar(Commands& commands) {
  const auto [calendar, options] = commands.Add<CalendarOptions>(
      {"calendar",
       "Show who has booked or holds what, and when",
       {"berth calendar", "berth calendar -n vision --from 2027-02-01 --for 14d -o wide",
        "berth calendar --resource cpu --time-zone Europe/Berlin -o svg >calendar.svg"},
       "Without -n it shows every namespace, or if you may not list all, the context's."},
      ShowCalendar);
  CLI::Option* ns = calendar->add_option("-n,--namespace", options->ns, "Only this namespace");
  calendar->add_flag("-A,--all-namespaces", options->all_namespaces, "Every namespace, or fail")
      ->excludes(ns);
  calendar->add_option("--from", options->from, "Such as 2027-02-01T08:00; otherwise this hour")
      ->type_name("TIME");
  calendar->add_option("--for", options->span, "Such as 12h or 30d; otherwise up to 7d")
      ->type_name("DURATION");
  calendar->add_option("--time-zone", options->zone, "Such as Europe/Berlin; otherwise yours")
      ->type_name("ZONE");
  calendar->add_option("--resource", options->resource, "Otherwise the most common device, or cpu");
  calendar->add_option("--node", options->node, "Only the slots on this node");
  calendar->add_option("--rows", options->rows, "Beyond so many, Reservations share rows")
      ->capture_default_str()
      ->check(CLI::Range(2, 100'000));
  calendar->add_option("-f,--filename", options->paths, "A dump, to read instead of the cluster")
      ->type_name("FILE");
  AddClockFlag(calendar, options->at);
  AddOutputFlag(calendar, options->output, {"json", "yaml", "svg", "wide"});
  AddClusterFlags(calendar, *options);
}

}  // namespace berth::cli
