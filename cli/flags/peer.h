#pragma once

#include "api/time.h"
#include "cli/approve.h"
#include "cli/flags/commands.h"
#include "cli/peer.h"
#include "controllers/offer/peer_token.h"

namespace berth::cli {

inline void AddBothSides(CLI::App* command, PeerOptions& options) {
  command
      ->add_option("--kubeconfig", options.kubeconfig,
                   "With both contexts. Otherwise $KUBECONFIG or ~/.kube/config")
      ->type_name("FILE");
  command->add_option("--consumer", options.consumer.context, "The context that sends pods")
      ->required();
  command->add_option("--provider", options.provider.context, "The context that runs them")
      ->required();
  command->add_option("--consumer-id", options.consumer.id, "Otherwise from the context's name");
  command->add_option("--provider-id", options.provider.id,
                      "Otherwise from the context's name. The virtual node is liqo-ID");
  command->add_option("--timeout", options.timeout_seconds, "Seconds to wait at each step")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
}

inline Result<Duration> ParseTokenLife(std::string_view text) {
  Result<Duration> life = api::ParseDuration(text);
  if (life && (*life < offer::kShortestTokenLife || *life > offer::kLongestTokenLife)) {
    return Fail("must be from 10m to 365d");
  }
  return life;
}

// CLI11 would set an optional to false even if its flag is left out.
inline void AddChoice(CLI::App* command, const std::string& name, std::optional<bool>& choice,
                      const std::string& help) {
  command->add_flag_function(name, [&choice](int64_t count) { choice = count > 0; }, help);
}

inline void AddPeer(Commands& commands) {
  const auto [peer, options] = commands.Add<PeerOptions>(
      {"peer",
       "Have one cluster offer its spare room to another",
       {"berth peer --consumer home --provider west --percentage 50 --prices cpu=0.04"}},
      OnStreams(Peer));
  AddBothSides(peer, *options);
  peer->add_option("--consumer-server", options->consumer.server,
                   "Where the provider reaches the consumer, if not where you do")
      ->check(HttpsUrl());
  peer->add_option("--provider-server", options->provider.server,
                   "Where the consumer reaches the provider, if not where you do")
      ->check(HttpsUrl());
  peer->add_option("--percentage", options->percentage, "Of what is free (30)")
      ->check(CLI::Range(0, 100));
  peer->add_option("--resources", options->resources, "Fixed amounts, such as cpu=8,memory=32Gi")
      ->delimiter(',');
  peer->add_option("--reservation", options->reservation, "Offer exactly this Pool Reservation")
      ->excludes("--percentage", "--resources");
  peer->add_option("--node-selector", options->node_selector,
                   "Offer only nodes with KEY=VALUE, or none")
      ->delimiter(',');
  peer->add_option("--prices", options->prices, "Per hour, such as cpu=0.04,memory=0.005, or none")
      ->delimiter(',');
  peer->add_option("--pod-security", options->pod_security, "What the provider enforces (baseline)")
      ->check(CLI::IsMember({"restricted", "baseline", "privileged"}));
  peer->add_option("--tolerate", options->tolerated_taints,
                   "Also offer nodes with taints of these keys, or none")
      ->delimiter(',');
  peer->add_option("--priority-class", options->priority_class,
                   "The provider's PriorityClass for the consumer's pods, or none");
  AddChoice(peer, "--exec", options->exec,
            "Allow exec, attach, port-forward and debug (default; =false not to)");
  AddChoice(peer, "--holds", options->holds,
            "Allow the consumer's Reservations (default; =false not to)");
  peer->add_option("--max-objects", options->max_objects,
                   "Of each kind in the twins' namespace (0: four for each pod, at least 1000)")
      ->check(CLI::Range(0, 1'000'000));
  peer->add_option_function<std::string>(
          "--token-life",
          [&life = options->token_life](const std::string& text) { life = *ParseTokenLife(text); },
          "How long each token lasts; they renew themselves (24h)")
      ->check(ParsedBy(ParseTokenLife, "DURATION"));
  peer->add_flag("--rotate", options->rotate, "Replace both sides' tokens; alone, nothing else");
  peer->add_flag("--wait", options->wait, "Until the node is Ready (default; =false not to)");
}

inline void AddUnpeer(Commands& commands) {
  const auto [unpeer, options] =
      commands.Add<PeerOptions>({"unpeer",
                                 "Drain and remove what `berth peer` set up",
                                 {"berth unpeer --consumer home --provider west"}},
                                OnStreams(Unpeer));
  AddBothSides(unpeer, *options);
  unpeer->add_flag("--now", options->now, "Stop the pods that still run, rather than wait");
}

inline void AddVerdict(Commands& commands, const Commands::Help& help, bool refuse) {
  const auto [command, options] = commands.Add<ApproveOptions>(help, OnStreams(Approve));
  options->refuse = refuse;
  command->add_option("offer", options->offer, "NAME, adv/NAME or offer/NAME")->required();
  command->add_option("-n,--namespace", options->ns, "A ResourceOffer's; otherwise any");
  AddClusterFlags(command, *options);
}

inline void AddApprove(Commands& commands) {
  AddVerdict(commands, {"approve", "Let an offer be accepted", {"berth approve west"}}, false);
}

inline void AddRefuse(Commands& commands) {
  AddVerdict(commands, {"refuse", "Refuse an offer, and drain its node", {"berth refuse adv/west"}},
             true);
}

}  // namespace berth::cli
