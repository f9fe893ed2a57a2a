#pragma once

#include "api/offer_terms.h"
#include "api/reservation.h"
#include "api/selector_syntax.h"
#include "api/time.h"
#include "cli/explain/explain.h"
#include "cli/flags/commands.h"
#include "cli/planning/capacity.h"
#include "cli/planning/reserve.h"
#include "cli/planning/simulate.h"

namespace berth::cli {

inline void AddInputFlags(CLI::App* command, InputOptions& input, std::string& output) {
  command
      ->add_option("--config", input.config, "The KubeSchedulerConfiguration that Berth runs with")
      ->type_name("FILE");
  AddOutputFlag(command, output, {"json", "yaml", "wide"});
  AddClusterFlags(command, input);
}

inline void AddClockFlag(CLI::App* command, std::optional<Time>& at) {
  command
      ->add_option_function<std::string>(
          "--at", [&at](const std::string& text) { at = api::ParseTime(text).value(); },
          "As if it were this time, such as 2027-01-04T08:00:00Z")
      ->check(ParsedBy(api::ParseTime, "TIME"));
}

inline CLI::Option* AddFileFlags(CLI::App* command, InputOptions& input) {
  CLI::Option* files = command
                           ->add_option("-f,--filename", input.paths,
                                        "A dump, manifests, a folder, or - for standard input")
                           ->type_name("FILE");
  AddClockFlag(command, input.at);
  return files;
}

inline void AddExplain(Commands& commands) {
  const auto [explain, options] = commands.Add<ExplainOptions>(
      {"explain",
       "Say why a pod, workload, hold or offer is as it is",
       {"berth explain pod/web-0", "berth explain deploy/web",
        "berth explain rsv/launch -n shop -o wide", "berth explain offer/west"},
       "KIND is pod, deploy, sts, job, cj, rs, ds, rc, rsv, offer or adv."},
      Explain);
  explain->add_option("object", options->subject, "KIND/NAME, or a pod's name")
      ->required()
      ->expected(1, 2);
  explain->add_option("-n,--namespace", options->input.ns, "Otherwise the context's");
  explain->add_flag("-A,--all-namespaces", options->all_namespaces, "Look for it in all");
  AddInputFlags(explain, options->input, options->output);
}

inline void AddSimulate(Commands& commands) {
  const auto [simulate, options] = commands.Add<SimulateOptions>(
      {"simulate",
       "Show where pods would land, and what wouldn't fit",
       {"berth simulate -f deployment.yaml", "kubectl get nodes,pods,rsv -A -o json >cluster.json",
        "berth simulate -f cluster.json -f manifests/ -o wide"},
       "Without nodes in the files it reads the live cluster, and changes nothing there.\n"
       "Exits with 0 if all fits, 1 if not, and 2 if it could not tell."},
      Simulate);
  AddFileFlags(simulate, options->input)->required();
  simulate->add_option("-n,--namespace", options->input.ns, "For manifests that name none");
  AddInputFlags(simulate, options->input, options->output);
}

inline void AddCapacity(Commands& commands) {
  const auto [capacity, options] = commands.Add<CapacityOptions>(
      {"capacity",
       "Show what is used, held and free on each node",
       {"berth capacity", "berth capacity node-1 -o wide", "berth capacity -l pool=gpu",
        "berth capacity --placeholder web"}},
      Capacity);
  capacity->add_option("node", options->nodes, "Otherwise all");
  const auto select = [&selector = options->selector](const std::string& text) {
    selector = api::ParseSelector(text).value();
  };
  capacity
      ->add_option_function<std::string>("-l,--selector", select, "Only nodes with these labels")
      ->check(ParsedBy(api::ParseSelector, "SELECTOR"));
  CLI::Option* placeholder = capacity->add_option("--placeholder", options->placeholder,
                                                  "List the nodes with a free slot for this key");
  CLI::Option* ns = capacity->add_option("-n,--namespace", options->input.ns, "Of those slots")
                        ->needs(placeholder);
  capacity->add_flag("-A,--all-namespaces")->description("The default")->excludes(ns);
  AddFileFlags(capacity, options->input);
  AddInputFlags(capacity, options->input, options->output);
}

inline void AddReserve(Commands& commands) {
  const auto [reserve, options] = commands.Add<ReserveOptions>(
      {"reserve",
       "Hold or book room for more pods of a workload",
       {"berth reserve --for deploy/web --count 20 --ttl 2h --wait",
        "berth reserve --for job/train --firm --start earliest --for 12h",
        "berth reserve --name train --resources nvidia.com/gpu=8 --firm --for 2d --lend",
        "berth reserve --for job/train --dry-run -o yaml >reservation.yaml"},
       "With --firm it exits with 1 if the answer is no, and then leaves nothing behind."},
      Reserve);
  const CLI::Validator duration = ParsedBy(api::ParseDuration, "DURATION");
  reserve
      ->add_option("--for", options->purposes,
                   "A deploy, sts, job, cj, rs, rc, pod or podtemplate; and again, for how long")
      ->type_name("KIND/NAME|DURATION")
      ->allow_extra_args(false);
  reserve->add_option("--resources", options->resources, "A slot's size, in place of a workload")
      ->check(ParsedBy(api::ParseResourceList, "cpu=8,memory=32Gi"));
  reserve->add_option("--count", options->count, "More pods; otherwise as many as it has replicas")
      ->check(CLI::Range(int64_t{1}, api::Reservation::kMaxCount));
  reserve->add_option("--ttl", options->ttl, "How long to hold (24h); 0s is for ever")
      ->check(duration);
  reserve->add_option("--name", options->name, "Otherwise the workload's");
  reserve->add_option("--start,--start-at", options->start_at, "Such as 2027-01-04T08:00")
      ->type_name("TIME|{now,earliest}");
  reserve
      ->add_option("--lead-time", options->lead_time,
                   "Start this early, and gather room as pods end")
      ->check(duration);
  reserve->add_flag("--firm", options->firm, "Book it: get a yes or no now");
  reserve->add_option("--at-end", options->at_end, "Keep, but Evict with --firm and a length")
      ->transform(CLI::IsMember({"Keep", "Evict"}, CLI::ignore_case));
  reserve->add_flag("--offload", options->offload, "Hold at a peer what fits nowhere here");
  reserve->add_flag("--lend", options->lend, "Let other pods borrow the idle room");
  reserve
      ->add_option("--lend-grace", options->lend_grace_seconds,
                   "Seconds that a borrower may take to leave (30)")
      ->check(CLI::Range(0, 86400));
  reserve->add_flag("--pool", options->pool, "If false, a slot serves one new pod only");
  reserve->add_flag("--wait", options->wait, "Until every slot is held");
  reserve->add_option("--timeout", options->timeout_seconds, "Seconds to wait")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
  reserve->add_flag("--dry-run", options->dry_run, "Create nothing");
  reserve->add_option("-n,--namespace", options->ns, "Otherwise the context's");
  AddOutputFlag(reserve, options->output, {"json", "yaml"});
  AddClusterFlags(reserve, *options);
}

}  // namespace berth::cli
