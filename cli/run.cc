#include "cli/run.h"

#include <optional>

#include <spdlog/spdlog.h>

#include "cli/configuration_file.h"
#include "cli/definitions.h"
#include "controllers/offer/controller.h"
#include "controllers/pod_group/controller.h"
#include "controllers/profile/controller.h"
#include "controllers/provisioning/controller.h"
#include "controllers/reservation/controller.h"
#include "controllers/schedule/controller.h"
#include "controllers/share/controller.h"
#include "journal/journal.h"
#include "kube/client/kubeconfig.h"
#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"
#include "scheduler/devices/devices.h"
#include "scheduler/driver/driver.h"
#include "webhooks/guard_switch.h"
#include "webhooks/server.h"

namespace berth::cli {
namespace {

// The flags were checked when they were parsed.
webhooks::ServerOptions WebhookOptions(const RunOptions& options,
                                       const scheduler::Configuration& scheduling) {
  webhooks::ServerOptions server{.address = kube::HostPort::Parse(options.webhook_address).value(),
                                 .certificates = {.ns = options.ns},
                                 .profiles = scheduling.ProfileNames()};
  server.profiles.emplace(scheduler::kBuiltInProfile);
  if (!options.webhook_url.empty())
    server.certificates.url = kube::Url::Parse(options.webhook_url).value();
  return server;
}

Result<> Operate(const RunOptions& options) {
  const Result<scheduler::Configuration> scheduling = LoadConfigurationFile(options.config);
  if (!scheduling) return Fail(scheduling.error());
  Result<kube::ClientConfig> config =
      kube::LoadConfig({.kubeconfig = options.kubeconfig, .context = options.context});
  if (!config) return Fail(config.error());
  const auto created = kube::Manager::Create(
      *config, {.ns = options.ns,
                .leader_elect = options.leader_elect,
                .http_address = kube::HostPort::Parse(options.http_address).value()});
  if (!created) return Fail(created.error());
  kube::Manager& manager = **created;
  if (options.offers) {
    Result<> compatible = CheckResourceOfferSchema(manager.loop(), manager.client());
    if (!compatible) return compatible;
  }

  const scheduler::Registry& plugins = scheduler::ProgramPlugins();
  scheduler::Engine engine(plugins, scheduler::BuiltInProfile(), scheduling->backoff);
  for (const scheduler::ProfilePtr& profile : scheduling->profiles) engine.Apply(profile, Now());
  const auto extenders =
      scheduler::ExtenderClient::Create(manager, engine.cluster(), scheduling->extenders);
  if (!extenders) return Fail("--config: {}", extenders.error().message);
  journal::Journal journal(manager, options.journal);
  scheduler::Driver driver(manager, engine, plugins.Watches(), **extenders, journal.sink());
  profile::ProfileController profiles(manager, driver, scheduling->ProfileNames());
  pod_group::PodGroupController pod_groups(manager, engine.cluster().scheduler_names);
  std::optional<webhooks::GuardSwitch> guard_switch;
  reservation::ReservationController reservations(
      manager, driver, journal.sink(),
      {options.shields, options.shield_image, options.startup_taints,
       [&] { return guard_switch && guard_switch->is_on(); }});
  schedule::ScheduleController schedules(manager);
  provisioning::ProvisioningController requests(manager);

  auto& holds = engine.Get<scheduler::Reservations>();
  auto& devices = engine.Get<scheduler::devices::Devices>();
  webhooks::GuardHook guard(manager.loop(), manager.metrics(), [&](const api::GuardReview& review) {
    driver.Wake();  // What it admits takes room.
    const auto* allocation = std::get_if<api::AllocationReview>(&review);
    return allocation != nullptr ? devices.Judge(*allocation, Now()) : holds.Judge(review, Now());
  });
  std::optional<webhooks::Server> webhooks;
  if (!options.webhook_address.empty()) {
    manager.AddService(
        webhooks.emplace(*config, manager.metrics(), guard, WebhookOptions(options, *scheduling)));
    guard_switch.emplace(manager, [&] { return holds.NeedsGuard(Now()) || devices.NeedsGuard(); });
  }

  std::optional<offer::OfferController> offers;
  std::optional<share::ShareController> shares;
  if (options.offers) {
    const auto loopback =
        options.allow_loopback_peers ? kube::Loopback::kAllow : kube::Loopback::kDeny;
    offers.emplace(manager, loopback, journal.sink());
    shares.emplace(manager, loopback);
  }
  if (offers && !options.kubelet_address.empty()) {
    Result<> serving = offers->kubelets().Listen(
        kube::HostPort::Parse(options.kubelet_address).value(),
        {.name = options.kubelet_signer, .self_approve = options.approve_kubelet_certificate});
    if (!serving) return serving;
  }
  return manager.Run();
}

}  // namespace

ExitCode Run(const RunOptions& options) {
  StartLogging(options.log);
  const Result<> outcome = Operate(options);
  if (!outcome) spdlog::error("{}", outcome.error().message);
  return outcome ? ExitCode::kSuccess : ExitCode::kFailure;
}

}  // namespace berth::cli
