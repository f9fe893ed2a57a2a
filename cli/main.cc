#include <iostream>

#include <CLI/CLI.hpp>

#include "cli/pause.h"
#include "cli/peer_flags.h"
#include "cli/run.h"
#include "cli/uninstall.h"
#include "cli/validate.h"
#include "kube/http/ip_address.h"
#include "kube/http/url.h"

namespace berth::cli {
namespace {

std::string CheckAddress(const std::string& text) {
  const auto address = kube::HostPort::Parse(text);
  return address ? "" : address.error().message;
}

// It becomes the address of virtual nodes.
std::string CheckOwnAddress(const std::string& text) {
  const auto address = kube::HostPort::Parse(text);
  if (!address) return address.error().message;
  const auto ip = kube::IpAddress::Parse(address->host);
  const bool definite = ip && !ip->IsIn("0.0.0.0/32") && !ip->IsIn("::/128");
  return definite ? "" : "the host must be an IP address at which the API server reaches Berth";
}

std::string CheckHttpsUrl(const std::string& text) {
  if (!text.starts_with("https://")) return "must start with https://";
  const auto url = kube::Url::Parse(text);
  return url ? "" : url.error().message;
}

CLI::App* AddRun(CLI::App& app, RunOptions& options) {
  const CLI::Validator address(CheckAddress, "HOST:PORT");
  CLI::App* run = app.add_subcommand("run", "Run the operator");
  run->option_defaults()->always_capture_default();
  run->add_option("--kubeconfig", options.kubeconfig,
                  "Otherwise $KUBECONFIG, the pod's service account, or ~/.kube/config");
  run->add_option("--context", options.context, "The kubeconfig's context");
  run->add_option("--config", options.config, "A KubeSchedulerConfiguration with more profiles");
  run->add_option("--namespace", options.ns, "Where Berth keeps its Lease and certificates");
  run->add_flag("--leader-elect", options.leader_elect,
                "Work only while holding the Lease (default; =false for a single replica)");
  run->add_option("--http-address", options.http_address, "For /healthz, /readyz and /metrics")
      ->check(address);
  run->add_option("--webhook-address", options.webhook_address,
                  "Serve the admission webhooks here; without it they are not served")
      ->check(address);
  run->add_option("--webhook-url", options.webhook_url,
                  "Outside a cluster: point the webhook configurations at this https URL")
      ->check(CLI::Validator(CheckHttpsUrl, "URL"))
      ->needs("--webhook-address");
  run->add_option("--kubelet-address", options.kubelet_address,
                  "Answer `kubectl logs` for virtual nodes here; without it nothing does")
      ->check(CLI::Validator(CheckOwnAddress, "IP:PORT"));
  run->add_flag("--shields", options.shields,
                "Show holds to other schedulers and autoscalers as pods (default; =false not to)");
  run->add_option("--shield-image", options.shield_image,
                  "A pause image for shields; otherwise they run that of Berth's Deployment");
  run->add_flag("--offers", options.offers,
                "Manage Advertisements and ResourceOffers (default; =false to leave them alone)");
  run->add_flag("--allow-loopback-peers", options.allow_loopback_peers,
                "Let a peer's API server be on this machine, as in a local lab");
  run->add_option("--log-level", options.log.level)
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}));
  run->add_option("--log-format", options.log.format)->check(CLI::IsMember({"text", "json"}));
  return run;
}

CLI::App* AddValidate(CLI::App& app, ValidateOptions& options) {
  CLI::App* validate = app.add_subcommand("validate", "Check files as the webhooks would, offline");
  validate->add_option("-f,--filename", options.paths, "A file, a folder, or - for standard input")
      ->required();
  validate->add_option("-o,--output", options.output)->check(CLI::IsMember({"text", "json"}));
  validate->footer(
      "Exits with 0 if all is valid, 1 if anything is not, and 2 after a wrong call.\n"
      "Example: kubectl kustomize . | berth validate -f -");
  return validate;
}

CLI::App* AddUninstall(CLI::App& app, UninstallOptions& options) {
  CLI::App* uninstall =
      app.add_subcommand("uninstall", "Remove Berth, and all objects of its kinds, from a cluster");
  uninstall->add_option("--kubeconfig", options.kubeconfig,
                        "Otherwise $KUBECONFIG, the pod's service account, or ~/.kube/config");
  uninstall->add_option("--context", options.context, "The kubeconfig's context");
  uninstall->add_flag("--dry-run", options.dry_run, "Only say what would be removed");
  uninstall->add_flag("--allow-loopback-peers", options.allow_loopback_peers,
                      "Remove twins from a peer on this machine too");
  uninstall->add_option("--timeout", options.timeout_seconds, "Seconds to wait at each step")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
  return uninstall;
}

ExitCode Main(int argc, char** argv) {
  CLI::App app("Berth holds capacity for pods that don't exist yet.", "berth");
  app.set_version_flag("--version", "berth " BERTH_VERSION);
  app.require_subcommand(0, 1);  // Requiring one would hide the name of a misspelt one.
  RunOptions run;
  const CLI::App* run_command = AddRun(app, run);
  ValidateOptions validate;
  AddValidate(app, validate);
  UninstallOptions uninstall;
  const CLI::App* uninstall_command = AddUninstall(app, uninstall);
  PeerOptions peer;
  const CLI::App* peer_command = AddPeer(app, peer, CLI::Validator(CheckHttpsUrl, "URL"));
  const CLI::App* unpeer_command = AddUnpeer(app, peer);
  ApproveOptions approve;
  const CLI::App* approve_command =
      AddVerdict(app.add_subcommand("approve", "Let an offer be accepted"), approve);
  const CLI::App* refuse_command =
      AddVerdict(app.add_subcommand("refuse", "Refuse an offer, and drain its node"), approve);
  const CLI::App* pause_command =
      app.add_subcommand("pause", "Do nothing until stopped, as a shield does");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kSuccess : ExitCode::kWrongCall;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return ExitCode::kWrongCall;
  }
  if (pause_command->parsed()) return Pause();
  if (run_command->parsed()) return Run(run);
  if (peer_command->parsed()) return Peer(peer, std::cout, std::cerr);
  if (unpeer_command->parsed()) return Unpeer(peer, std::cout, std::cerr);
  approve.refuse = refuse_command->parsed();
  if (approve.refuse || approve_command->parsed()) return Approve(approve, std::cout, std::cerr);
  if (uninstall_command->parsed()) return Uninstall(uninstall, std::cout, std::cerr);
  return Validate(validate, std::cout, std::cerr);
}

}  // namespace
}  // namespace berth::cli

int main(int argc, char** argv) { return static_cast<int>(berth::cli::Main(argc, argv)); }
