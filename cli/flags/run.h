#pragma once

#include <csignal>
#include <variant>

#include "api/meta.h"
#include "api/quantity.h"
#include "cli/flags/commands.h"
#include "cli/journal_reports/options.h"
#include "cli/run.h"
#include "kube/http/ip_address.h"

namespace berth::cli {

inline std::string CheckAddress(const std::string& text) {
  const auto address = kube::HostPort::Parse(text);
  return address ? "" : address.error().message;
}

// It becomes the address of virtual nodes.
inline std::string CheckOwnAddress(const std::string& text) {
  const auto address = kube::HostPort::Parse(text);
  if (!address) return address.error().message;
  const auto ip = kube::IpAddress::Parse(address->host);
  const bool definite = ip && !ip->IsIn("0.0.0.0/32") && !ip->IsIn("::/128");
  return definite ? "" : "the host must be an IP address at which the API server reaches Berth";
}

inline std::string CheckSignerName(const std::string& text) {
  const size_t slash = text.find('/');
  const bool qualified = slash != std::string::npos && slash + 1 < text.size() &&
                         !api::CheckDnsSubdomain(text.substr(0, slash));
  return qualified ? "" : "must be a signer's name, such as kubernetes.io/kubelet-serving";
}

inline void AddKubeletFlags(CLI::App* run, RunOptions* options) {
  run->add_option("--kubelet-address", options->kubelet_address,
                  "Serve virtual nodes' logs, exec and metrics here; without it nothing does")
      ->check(CLI::Validator(CheckOwnAddress, "IP:PORT"));
  run->add_option("--kubelet-signer", options->kubelet_signer,
                  "Ask this signer for that address's certificate; otherwise it is self-signed")
      ->check(CLI::Validator(CheckSignerName, "DOMAIN/NAME"))
      ->needs("--kubelet-address");
  run->add_flag("--approve-kubelet-certificate", options->approve_kubelet_certificate,
                "Approve that request too, instead of waiting for somebody to")
      ->needs("--kubelet-signer");
}

inline void AddJournalFlags(CLI::App* run, journal::Options* options) {
  run->add_option("--journal", options->file, "Keep history and usage in this SQLite file")
      ->type_name("FILE");
  const auto set_address = [options](const std::string& text) {
    options->address = kube::HostPort::Parse(text).value();
  };
  run->add_option_function<std::string>(
         "--journal-address", set_address,
         "Serve it here, to `berth history`, `berth usage` and other replicas")
      ->check(CLI::Validator(CheckAddress, "HOST:PORT"))
      ->needs("--journal");
  const auto set_age = [options](const std::string& text) {
    const Result<Duration> age = ParseAge(text);
    if (!age) throw CLI::ValidationError("--journal-max-age", age.error().message);
    options->retention.age = *age;
  };
  run->add_option_function<std::string>("--journal-max-age", set_age, "Forget what is older (90d)")
      ->type_name("AGE")
      ->needs("--journal");
  const auto set_size = [options](const std::string& text) {
    options->retention.bytes = api::Quantity::Parse(text).value_or(api::Quantity()).Units();
    if (options->retention.bytes >= 1 << 20) return;
    throw CLI::ValidationError("--journal-max-size", "must be a quantity of at least 1Mi");
  };
  run->add_option_function<std::string>("--journal-max-size", set_size,
                                        "Forget the oldest beyond this size (256Mi)")
      ->type_name("SIZE")
      ->needs("--journal");
}

inline void AddRun(Commands& commands) {
  const auto [run, options] = commands.Add<RunOptions>(
      {"run", "Run the operator", {"berth run --context lab --leader-elect=false"}},
      [](const RunOptions& chosen, const Console& /*console*/) {
        // A journal or a log at its size limit is then a write that fails, which Berth outlives.
        std::signal(SIGXFSZ, SIG_IGN);
        return Run(chosen);
      });
  const CLI::Validator address(CheckAddress, "HOST:PORT");
  run->option_defaults()->always_capture_default();
  AddClusterFlags(run, *options);
  run->add_option("--config", options->config, "A KubeSchedulerConfiguration with more profiles")
      ->type_name("FILE");
  run->add_option("--namespace", options->ns, "Where Berth keeps its Lease and certificates");
  run->add_flag("--leader-elect", options->leader_elect,
                "Work only while holding the Lease (default; =false for a single replica)");
  run->add_option("--http-address", options->http_address, "For /healthz, /readyz and /metrics")
      ->check(address);
  run->add_option("--webhook-address", options->webhook_address,
                  "Serve the admission webhooks here; without it they are not served")
      ->check(address);
  run->add_option("--webhook-url", options->webhook_url,
                  "Outside a cluster: point the webhook configurations at this https URL")
      ->check(HttpsUrl())
      ->needs("--webhook-address");
  AddKubeletFlags(run, &*options);
  AddJournalFlags(run, &options->journal);
  run->add_flag("--shields", options->shields,
                "Show holds to other schedulers and autoscalers as pods (default; =false not to)");
  run->add_option("--shield-image", options->shield_image,
                  "A pause image for shields; otherwise they run that of Berth's Deployment");
  run->add_option("--startup-taints", options->startup_taints,
                  "Keys of more taints that go once a node has started; each may begin or end in *")
      ->delimiter(',');
  run->add_flag("--offers", options->offers,
                "Manage Advertisements and ResourceOffers (default; =false to leave them alone)");
  run->add_flag("--allow-loopback-peers", options->allow_loopback_peers,
                "Let a peer's API server be on this machine, as in a local lab");
  run->add_option("--log-level", options->log.level)
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}));
  run->add_option("--log-format", options->log.format)->check(CLI::IsMember({"text", "json"}));
}

// `berth pause`: what a shield runs, so that a cluster needs no second image.
inline ExitCode Pause() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  // A container's first process gets only the signals that it blocks or handles.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  int received = 0;
  return sigwait(&signals, &received) == 0 ? ExitCode::kSuccess : ExitCode::kFailure;
}

inline void AddPause(Commands& commands) {
  commands.Add<std::monostate>({"pause", "Do nothing until stopped, as a shield does"},
                               [](auto&&... /*unused*/) { return Pause(); });
}

}  // namespace berth::cli
