#include "api/capacity_share.h"
#include "api/codec/meta.h"
#include "api/offloading.h"
#include "api/pod.h"
#include "api/workload.h"
#include "cli/berth_namespace.h"
#include "cli/cluster.h"
#include "cli/peer.h"
#include "cli/peer_account.h"
#include "cli/peer_policies.h"
#include "cli/peering.h"
#include "kube/http/loop.h"

namespace berth::cli {
namespace {

// Those that have yet to finish, and have not been told to stop. A drain ignores a DaemonSet's.
Result<int> CountRunning(Cluster& cluster, const std::string& ns, const std::string& fields) {
  const auto pods =
      kube::Target(api::Pod::kKind, ns)
          .With("fieldSelector", fields + "status.phase!=Succeeded,status.phase!=Failed");
  int count = 0;
  const auto note = [&](codec::Value pod) {
    const api::ObjectMeta meta = codec::DecodeMeta(pod["metadata"]);
    if (!meta.deleted && !(meta.controller && meta.controller->kind == "DaemonSet")) ++count;
  };
  return cluster.ForEach(pods, note).map([&] { return count; });
}

std::string PodsStillRun(int count) {
  return count == 1 ? "1 pod still runs" : fmt::format("{} pods still run", count);
}

// A cluster that can't be reached is an error at each step that needs it, and stops no other.
class PeeringRemover {
 public:
  PeeringRemover(const PeerOptions& options, PeeringNames names, std::ostream& out,
                 std::ostream& err)
      : options_(options),
        names_(std::move(names)),
        consumer_(Cluster::Connect(loop_, {options.kubeconfig, options.consumer.context})),
        provider_(Cluster::Connect(loop_, {options.kubeconfig, options.provider.context})),
        offer_(api::ResourceOffer::kKind, names_.OfferNamespace(), names_.provider),
        out_(out),
        err_(err) {}

  ExitCode Run() {
    const Result<std::string> berth_namespace = provider_.and_then(FindBerthNamespace);
    if (!berth_namespace) provider_ = Fail(berth_namespace.error());
    names_.providers_berth = berth_namespace.value_or(kUsualNamespace);

    if (options_.now)
      Check("hurry the drain", consumer_.and_then([&](Cluster& it) { return HurryDrain(it); }));
    Report("CapacityShare " + names_.Share(),
           provider_.and_then([&](Cluster& it) { return RemoveShare(it); }));
    const bool drained = Report("ResourceOffer " + names_.provider,
                                consumer_.and_then([&](Cluster& it) { return RemoveOffer(it); }));
    if (!drained && SparesTwins()) return ExitCode::kFailure;
    // The credentials go last, since the drain needs them.
    CleanConsumer();
    CleanProvider();
    return exit_code_;
  }

 private:
  Result<> HurryDrain(Cluster& consumer) {
    const Result<> done = consumer.Patch(offer_, kube::PatchType::kMerge, DrainNowPatch());
    return !done && done.error().code == kube::kNotFound ? Result<>() : done;
  }

  Result<> RemoveShare(Cluster& provider) {
    const kube::Target share(api::CapacityShare::kKind, "", names_.Share());
    const auto gone = [&]() -> Result<bool> {
      bool found = false;
      return ReadIfAny(provider, share, [&](codec::Value) { found = true; }).map([&] {
        return !found;
      });
    };
    return DeleteExisting(provider, share).and_then([&] {
      return provider.Await(gone, Patience(), "it is still there: is Berth running?");
    });
  }

  // The timeout starts when pods were last seen to run, so it also rides out an API server's
  // restart.
  Result<> RemoveOffer(Cluster& consumer) {
    if (Result<> deleted = DeleteExisting(consumer, offer_); !deleted) return deleted;
    Time deadline = Now() + Patience();
    int announced = 0;
    while (true) {
      bool draining = false;
      // A provider that we could not reach may have made a new offer.
      const Result<> read = ReadIfAny(consumer, offer_, [&](codec::Value it) {
        draining = it["metadata"]["deletionTimestamp"].IsString();
      });
      if (read && !draining) return {};
      const std::string on_node = "spec.nodeName=" + api::VirtualNodeName(names_.provider) + ",";
      const int running = options_.now ? 0 : CountRunning(consumer, "", on_node).value_or(0);
      if (running > 0) deadline = Now() + Patience();
      if (running > 0 && std::exchange(announced, running) != running) AnnounceWait(running);
      if (Now() >= deadline) {
        return read ? Fail("after {}s, it is still there: is Berth running?",
                           options_.timeout_seconds)
                    : read;
      }
      loop_.Run(kube::Sleep(std::chrono::milliseconds(running > 0 ? 1000 : 100)));
    }
  }

  void AnnounceWait(int running) {
    out_ << fmt::format("{} on node {}: waiting, at most for the OfferPolicy's drainTimeout\n",
                        PodsStillRun(running), api::VirtualNodeName(names_.provider));
    if (!std::exchange(gave_hint_, true)) {
      out_ << "  You may interrupt this and run it again, or add --now to stop the pods.\n";
    }
    out_ << std::flush;
  }

  // Removing their namespace would kill them, only because the consumer is out of our reach.
  bool SparesTwins() {
    if (options_.now || !provider_) return false;
    const int running = CountRunning(*provider_, names_.TwinNamespace(), "").value_or(0);
    if (running == 0) return false;
    err_ << fmt::format(
        "error: {} in namespace {}, so the credentials and namespaces stay: run this again "
        "later, or with --now to stop the pods\n",
        PodsStillRun(running), names_.TwinNamespace());
    return true;
  }

  void CleanConsumer() {
    const bool revoked = Check("revoke the provider's rights", consumer_.and_then([&](Cluster& it) {
      return PeerAccount::AtConsumer(it, names_).RevokeAll();
    }));
    Remove(consumer_, api::Namespace::kKind, "", names_.OfferNamespace());
    if (revoked) RemovePolicy(consumer_, TokenPolicyName(names_.OfferNamespace()));
  }

  void CleanProvider() {
    const bool revoked = Check("revoke the consumer's rights", provider_.and_then([&](Cluster& it) {
      return PeerAccount::AtProvider(it, names_).RevokeAll();
    }));
    Remove(provider_, api::kSecretKind, names_.providers_berth, names_.Share());
    Remove(provider_, api::Namespace::kKind, "", names_.TwinNamespace());
    Remove(provider_, api::Namespace::kKind, "", names_.AccessNamespace());
    // An account must not outlive the policies that bind it.
    if (!revoked) return;
    RemovePolicy(provider_, TokenPolicyName(names_.AccessNamespace()));
    RemovePolicy(provider_, GuestPolicyName(names_));
    const std::string role = StoringRole(names_.Share());
    Check("remove RoleBinding " + role,
          provider_->Delete({kRoleBindingKind, names_.providers_berth, role}));
    Remove(provider_, kRoleKind, names_.providers_berth, role);
  }

  void RemovePolicy(Result<Cluster>& cluster, const std::string& name) {
    Check("remove the binding of " + name, cluster->Delete({kAdmissionBindingKind, "", name}));
    Remove(cluster, kAdmissionPolicyKind, "", name);
  }

  // Without waiting: a namespace has finalizers that are not ours.
  void Remove(Result<Cluster>& cluster, const api::Kind& kind, const std::string& ns,
              const std::string& name) {
    Report(fmt::format("{} {}", kind.name, name),
           cluster.and_then([&](Cluster& it) { return DeleteExisting(it, {kind, ns, name}); }));
  }

  static Result<> DeleteExisting(Cluster& cluster, const kube::Target& object) {
    return cluster.Read(object, [](codec::Value) {}).and_then([&] {
      return cluster.Delete(object);
    });
  }

  // Whether `object` is gone.
  bool Report(const std::string& object, const Result<>& removed) {
    if (!removed && removed.error().code != kube::kNotFound)
      return Check("remove " + object, removed);
    out_ << (removed ? "removed " : "there is no ") << object << "\n" << std::flush;
    return true;
  }

  bool Check(const std::string& step, const Result<>& done) {
    if (done) return true;
    err_ << "error: cannot " << step << ": " << done.error().message << "\n";
    exit_code_ = ExitCode::kFailure;
    return false;
  }

  Duration Patience() const { return std::chrono::seconds(options_.timeout_seconds); }

  const PeerOptions& options_;
  PeeringNames names_;
  kube::Loop loop_;
  Result<Cluster> consumer_;
  Result<Cluster> provider_;
  kube::Target offer_;
  std::ostream& out_;
  std::ostream& err_;
  bool gave_hint_ = false;
  ExitCode exit_code_ = ExitCode::kSuccess;
};

}  // namespace

ExitCode Unpeer(const PeerOptions& options, std::ostream& out, std::ostream& err) {
  const Result<PeeringNames> names = PeeringNames::Of(options);
  if (names) return PeeringRemover(options, *names, out, err).Run();
  err << "error: " << names.error().message << "\n";
  return ExitCode::kFailure;
}

}  // namespace berth::cli
