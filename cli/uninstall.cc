#include "cli/uninstall.h"

#include <algorithm>
#include <array>
#include <set>

#include "api/capacity_share.h"
#include "api/codec/meta.h"
#include "api/codec/offer.h"
#include "api/codec/provisioning_request.h"
#include "api/offer.h"
#include "api/offloading.h"
#include "api/pod.h"
#include "api/quota.h"
#include "api/reservation.h"
#include "api/reservation_schedule.h"
#include "api/resource_claim.h"
#include "api/scheduler_profile.h"
#include "api/shield_pod.h"
#include "api/storage.h"
#include "api/workload.h"
#include "base/text.h"
#include "cli/berth_namespace.h"
#include "cli/definitions.h"
#include "cli/peering.h"
#include "cli/remover.h"
#include "controllers/offer/peer_secret.h"
#include "controllers/offer/virtual_node.h"
#include "journal/contact.h"
#include "kube/client/api.h"
#include "kube/client/peer_kubeconfig.h"
#include "webhooks/certificate_secret.h"

namespace berth::cli {
namespace {

// All that config/ and `berth peer` install has this label. A new kind there needs a line below.
Selection Installed(const api::Kind& kind, std::string_view ns = {}) {
  return {.kind = kind, .labels = "berth.dev/install", .ns = ns};
}

constexpr std::string_view kAdmissionVersion = "admissionregistration.k8s.io/v1";

Selections Webhooks() {
  return {
      Installed({kAdmissionVersion, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations",
                 false}),
      Installed({kAdmissionVersion, "ValidatingWebhookConfiguration",
                 "validatingwebhookconfigurations", false}),
  };
}

Selections KueuesCheck() {
  constexpr std::string_view kKueue = "kueue.x-k8s.io/v1beta2";
  return {Installed({kKueue, "ProvisioningRequestConfig", "provisioningrequestconfigs", false}),
          Installed({kKueue, "AdmissionCheck", "admissionchecks", false})};
}

// A tenant's pod may have the label too.
Selections Shields(std::string_view home) {
  return {{.kind = api::ShieldPod::kKind, .labels = api::ShieldPod::kShieldLabel, .ns = home},
          {.kind = api::ResourceClaim::kKind, .labels = api::ShieldPod::kShieldLabel, .ns = home}};
}

Selections LeaseAndKeys(std::string_view home) {
  return {
      {.kind = {"coordination.k8s.io/v1", "Lease", "leases"}, .ns = home, .name = "berth"},
      {.kind = api::kSecretKind, .ns = home, .name = webhooks::CertificateSecret::kName},
      {.kind = api::kSecretKind, .ns = home, .name = journal::kAccessSecret},
      {.kind = api::kSecretKind, .ns = home, .name = "berth-journal-replicas"},
      {.kind = api::kConfigMapKind, .ns = home, .name = "berth-held-devices"},
  };
}

// Their Leases go with them.
Selections VirtualNodes() {
  return {{.kind = offer::VirtualNode::kKind, .annotation = offer::kOfferUidKey}};
}

// A definition takes its objects along, and the namespace all that is in it.
Selections RestOfTheInstall() {
  constexpr std::string_view kRbac = "rbac.authorization.k8s.io/v1";
  constexpr std::string_view kMonitoring = "monitoring.coreos.com/v1";
  return {
      Installed(kDefinitionKind),
      Installed({"flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "flowschemas", false}),
      Installed({kRbac, "ClusterRoleBinding", "clusterrolebindings", false}),
      Installed({kRbac, "ClusterRole", "clusterroles", false}),
      Installed({kAdmissionVersion, "ValidatingAdmissionPolicyBinding",
                 "validatingadmissionpolicybindings", false}),
      Installed(
          {kAdmissionVersion, "ValidatingAdmissionPolicy", "validatingadmissionpolicies", false}),
      Installed({kRbac, "RoleBinding", "rolebindings"}),
      Installed({kRbac, "Role", "roles"}),
      Installed(api::PriorityClass::kKind),
      // Others may share a namespace of another name, so that is only emptied of Berth's parts.
      Installed(api::kConfigMapKind),
      Installed(api::kSecretKind),
      Installed(api::PersistentVolumeClaim::kKind),
      Installed(api::PodDisruptionBudget::kKind),
      Installed(api::ResourceQuota::kKind),
      Installed(api::Service::kKind),
      Installed({"v1", "ServiceAccount", "serviceaccounts"}),
      Installed({kMonitoring, "PrometheusRule", "prometheusrules"}),
      Installed({kMonitoring, "ServiceMonitor", "servicemonitors"}),
      // What a failed `helm uninstall` leaves.
      Installed(api::Job::kKind),
      {api::Namespace::kKind, "berth.dev/install,kubernetes.io/metadata.name=berth-system"},
      {api::Namespace::kKind, "berth.dev/install=peer"},
  };
}

constexpr std::array kKindsWithPods = {
    api::Deployment::kKind,
    api::StatefulSet::kKind,
    api::Kind{"apps/v1", "DaemonSet", "daemonsets"},
    api::ReplicaSet::kKind,
    api::Kind{"batch/v1", "CronJob", "cronjobs"},
    api::Job::kKind,
    api::Pod::kKind,
};

std::string SchedulerNameOf(codec::Value object) {
  codec::Value spec = object["spec"];
  if (spec["jobTemplate"]) spec = spec["jobTemplate"]["spec"];
  if (spec["template"]) spec = spec["template"]["spec"];
  return spec["schedulerName"].String();
}

// Then its owner stands for it. What other controllers own is listed itself.
bool HasListedOwner(const api::ObjectMeta& meta) {
  return meta.controller && std::ranges::find(kKindsWithPods, meta.controller->kind,
                                              &api::Kind::name) != kKindsWithPods.end();
}

// A line for each workload or bare pod whose schedulerName is `berth` or a SchedulerProfile's name.
Result<std::vector<std::string>> FindDependents(Remover& cluster) {
  std::set<std::string> schedulers = {"berth"};
  Result<> listed = cluster.ForEach({api::SchedulerProfile::kKind}, [&](codec::Value profile) {
    schedulers.insert(profile["metadata"]["name"].String());
  });

  std::vector<std::string> dependents;
  for (const api::Kind& kind : kKindsWithPods) {
    if (!listed) break;
    listed = cluster.ForEach({kind}, [&](codec::Value object) {
      const std::string scheduler = SchedulerNameOf(object);
      if (!schedulers.contains(scheduler)) return;
      const api::ObjectMeta meta = codec::DecodeMeta(object["metadata"]);
      // Admission may have handed Berth a pod whose owner doesn't name it.
      const bool is_pending = kind.name == api::Pod::kKind.name && !object["spec"]["nodeName"];
      if (HasListedOwner(meta) &&
          (!is_pending || meta.labels.contains(api::ShieldPod::kShieldLabel)))
        return;
      dependents.push_back(
          fmt::format("{} {} (schedulerName: {})", kind.name, meta.Key(), scheduler));
    });
  }
  if (!listed) return Fail(listed.error());
  return dependents;
}

Result<std::unique_ptr<kube::Client>> ConnectToPeerOf(kube::Loop& loop, kube::Client& home,
                                                      const api::Offer& offer,
                                                      kube::Loopback loopback) {
  // Only the namespace that the operator would read from.
  const api::Offer::Reference secret{
      offer.meta.ns.empty() ? offer.status.kubelet.ns : offer.meta.ns, offer.spec.kubeconfig.name};
  return loop.Run(offer::ReadPeerKubeconfig(&home, secret))
      .and_then([&](const std::string& text) { return kube::ParsePeerKubeconfig(text, loopback); })
      .and_then(kube::Client::For);
}

// Deletes the twins of an offer's node at its peer, as the operator would have.
Result<> DeleteTwins(kube::Loop& loop, kube::Client& home, const api::Offer& offer,
                     kube::Loopback loopback, bool dry_run, std::ostream& out) {
  const Result<std::string> home_uid =
      kube::Decoded(loop.Run(home.Get({api::Namespace::kKind, "", "kube-system"})),
                    [](codec::Value system) { return system["metadata"]["uid"].String(); });
  if (!home_uid) return Fail(home_uid.error());
  const auto peer = ConnectToPeerOf(loop, home, offer, loopback);
  if (!peer) return Fail(peer.error());

  const std::string ns = (*peer)->config().ns.empty() ? "default" : (*peer)->config().ns;
  const std::string origin = api::Origin(*home_uid, offer.spec.cluster_id);
  const auto twins = kube::Target(api::Pod::kKind, ns)
                         .With("labelSelector", fmt::format("{}={}", api::kOriginLabel, origin));
  std::vector<std::string> names;
  Result<std::string> reply = loop.Run((*peer)->List(
      twins, [&](codec::Value twin) { names.push_back(twin["metadata"]["name"].String()); }));
  if (!reply) return Fail(reply.error());
  for (const std::string& name : names) {
    if (!dry_run) reply = loop.Run((*peer)->Delete({api::Pod::kKind, ns, name}));
    if (!reply && reply.error().code != kube::kNotFound) return Fail(reply.error());
    out << fmt::format("{} twin {}/{} in cluster {}\n", dry_run ? "would delete" : "deleted", ns,
                       Printable(name), offer.spec.cluster_id);
  }
  return {};
}

class Uninstaller {
 public:
  Uninstaller(kube::Loop& loop, kube::Client& client, std::string home,
              const UninstallOptions& options, std::ostream& out, std::ostream& err)
      : loop_(loop),
        client_(client),
        home_(std::move(home)),
        remover_(loop, client, options.dry_run, out),
        options_(options),
        out_(out),
        err_(err) {}

  Result<> Run() {
    Result<> done = WarnOfDependents();
    if (done) done = FindOwnOfferKinds();
    if (options_.stop_only) return done ? StopTheOperator() : done;
    if (done) done = WithdrawOffers();
    if (done) done = EndRequests();
    if (done) done = EndHolds();
    if (done) done = StopTheOperator();
    if (done) done = Remove(RestOfTheInstall());
    return done;
  }

 private:
  Result<> StopTheOperator() {
    // Helm's hook has no rights in other namespaces.
    const std::string ns = options_.stop_only ? home_ : "";
    Result<> done = Remove(Webhooks());
    if (done) done = Remove({Installed(api::Deployment::kKind, ns)});
    if (done) done = FinishForTheOperator();
    return done;
  }

  Result<> WarnOfDependents() {
    return FindDependents(remover_).map([&](const std::vector<std::string>& dependents) {
      Warn("these still name Berth, and nothing will schedule their pending or new pods",
           dependents);
    });
  }

  // Offers under a definition that Berth did not install are Liqo's.
  Result<> FindOwnOfferKinds() {
    std::set<std::string> installed;
    Result<> listed = remover_.ForEach(Installed(kDefinitionKind), [&](codec::Value definition) {
      installed.insert(definition["metadata"]["name"].String());
    });
    for (const api::Kind& kind :
         {api::Advertisement::kKind, api::ResourceOffer::kKind, api::CapacityShare::kKind}) {
      if (installed.contains(DefinitionName(kind))) offers_.push_back({kind});
    }
    return listed;
  }

  // While the operator still runs, since it drains their nodes within disruption budgets.
  Result<> WithdrawOffers() {
    if (Result<> hurried = HurryDrains(); !hurried) return hurried;
    if (Result<> deleted = remover_.Delete(offers_); !deleted) return deleted;
    return remover_.AwaitGone(offers_, Patience()).map([&](const std::vector<std::string>& left) {
      Warn("these were not withdrawn in time, so their nodes go without a drain", left);
    });
  }

  // Otherwise their pods would get the OfferPolicy's drainTimeout to finish.
  Result<> HurryDrains() {
    if (options_.dry_run) return {};
    std::vector<kube::Target> offers;
    for (const Selection& selection : offers_) {
      if (selection.kind.name == api::CapacityShare::kKind.name) continue;
      Result<> listed = remover_.ForEach(selection, [&](codec::Value offer) {
        offers.emplace_back(selection.kind, codec::DecodeMeta(offer["metadata"]));
      });
      if (!listed) return listed;
    }
    std::vector<std::string> failures;
    for (const kube::Target& offer : offers) {
      const Result<> patched = kube::DoneOrStale(
          loop_.Run(client_.Patch(offer, kube::PatchType::kMerge, DrainNowPatch())));
      if (!patched)
        failures.push_back(offer.ToString().value_or("") + ": " + patched.error().message);
    }
    Warn("these could not be told to drain at once", failures);
    return {};
  }

  // Or the operator would make their Reservations again. Without its check, Kueue makes no more.
  Result<> EndRequests() {
    using Request = api::ProvisioningRequest;
    std::vector<api::ObjectMeta> ours;
    Result<> done = remover_.Delete(KueuesCheck());
    if (done) {
      done = remover_.ForEach({Request::kKind}, [&](codec::Value object) {
        const auto request = codec::Decode<Request>(object);
        if (request.class_name == api::kHoldClass) ours.push_back(request.meta);
      });
    }
    for (const api::ObjectMeta& it : ours) {
      if (done) done = remover_.Delete({{.kind = Request::kKind, .ns = it.ns, .name = it.name}});
    }
    if (!done) return done;
    // Kueue's finalizer stays for as long as a queue names the check, which must not stop us.
    return remover_
        .AwaitGone(KueuesCheck(), std::min<Duration>(Patience(), std::chrono::seconds(5)))
        .map([&](const std::vector<std::string>& left) {
          Warn("a ClusterQueue that still names this check admits nothing until you take it out",
               left);
        });
  }

  Result<> EndHolds() {
    // Schedules first, or they would make their windows again.
    Result<> deleted =
        remover_.Delete({{api::ReservationSchedule::kKind}, {api::Reservation::kKind}});
    if (!deleted) return deleted;
    // Those that stay are deleted once the operator has gone.
    return remover_.AwaitGone(Shields(home_), Patience()).map([](const auto& /*left*/) {});
  }

  // Does what it left undone, as it will have if it was down or an offer came late.
  Result<> FinishForTheOperator() {
    Result<> done = DeleteRemainingTwins();
    if (done) done = Remove(VirtualNodes());
    if (done) done = remover_.Release(offers_);
    if (done) done = Remove(LeaseAndKeys(home_));
    if (done) done = RemoveShields();
    return done;
  }

  // One on a node that is down must not stop the uninstall.
  Result<> RemoveShields() {
    if (Result<> deleted = remover_.Delete(Shields(home_)); !deleted) return deleted;
    return remover_.AwaitGone(Shields(home_), Patience())
        .map([&](const std::vector<std::string>& left) {
          Warn("these shields are deleted, but have not stopped yet", left);
        });
  }

  // A peer that is gone must not stop the uninstall.
  Result<> DeleteRemainingTwins() {
    std::vector<api::Offer> offers;
    for (const Selection& selection : offers_) {
      if (selection.kind.name == api::CapacityShare::kKind.name) continue;
      Result<> listed = remover_.ForEach(selection, [&](codec::Value object) {
        offers.push_back(codec::Decode<api::ResourceOffer>(object));
      });
      if (!listed) return listed;
    }
    const auto loopback =
        options_.allow_loopback_peers ? kube::Loopback::kAllow : kube::Loopback::kDeny;
    std::vector<std::string> failures;
    for (const api::Offer& offer : offers) {
      if (offer.status.node.empty()) continue;
      const Result<> deleted = DeleteTwins(loop_, client_, offer, loopback, options_.dry_run, out_);
      if (!deleted) failures.push_back(offer.spec.cluster_id + ": " + deleted.error().message);
    }
    Warn("these peers may still have twins, labelled berth.dev/twin", failures);
    return {};
  }

  Result<> Remove(const Selections& selections) {
    if (Result<> deleted = remover_.Delete(selections); !deleted) return deleted;
    const Result<std::vector<std::string>> left = remover_.AwaitGone(selections, Patience());
    if (!left) return Fail(left.error());
    if (left->empty()) return {};
    return Fail("still there after {}s: {}", options_.timeout_seconds, Join(*left, "; "));
  }

  void Warn(std::string_view heading, const std::vector<std::string>& lines) {
    if (!lines.empty()) err_ << "warning: " << heading << ":\n  " << Join(lines, "\n  ") << "\n";
  }

  Duration Patience() const { return std::chrono::seconds(options_.timeout_seconds); }

  kube::Loop& loop_;
  kube::Client& client_;
  std::string home_;  // Berth's namespace.
  Remover remover_;
  const UninstallOptions& options_;
  std::ostream& out_;
  std::ostream& err_;
  Selections offers_;  // Those made to this cluster, and those that it makes.
};

}  // namespace

Result<> Uninstall(const UninstallOptions& options, std::ostream& out, std::ostream& err) {
  kube::Loop loop;
  Result<Cluster> cluster = Cluster::Connect(loop, {options.kubeconfig, options.context});
  const Result<std::string> home = cluster.and_then(FindBerthNamespace);
  if (!home) return Fail(home.error());
  return Uninstaller(loop, cluster->client(), *home, options, out, err).Run();
}

}  // namespace berth::cli
