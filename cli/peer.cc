#include "cli/peer.h"

#include "api/capacity_share.h"
#include "api/codec/capacity_share.h"
#include "api/codec/meta.h"
#include "api/codec/node.h"
#include "api/codec/offer.h"
#include "api/offer_policy.h"
#include "api/offloading.h"
#include "api/quota.h"
#include "api/workload.h"
#include "base/text.h"
#include "cli/berth_namespace.h"
#include "cli/cluster.h"
#include "cli/definitions.h"
#include "cli/peer_account.h"
#include "cli/peer_policies.h"
#include "cli/peer_quota.h"
#include "cli/peering.h"
#include "kube/http/base64.h"

namespace berth::cli {
namespace {

constexpr std::string_view kNotReadyTaint = "node.kubernetes.io/not-ready";

// Where a Secret's kubeconfig leads. Empty if it can't be read.
std::string ServerIn(codec::Value secret) {
  codec::Document document;
  const Result<codec::Value> kubeconfig =
      document.Parse(kube::DecodeBase64(secret["data"]["kubeconfig"].View()).value_or(""));
  if (!kubeconfig) return "";
  for (const codec::Value entry : (*kubeconfig)["clusters"].Items()) {
    const std::string server = entry["cluster"]["server"].String();
    if (kube::Url::Parse(server)) return server;
  }
  return "";
}

// Whether a CRD's spec has this field. One that is missing can't tell, and passes.
Result<bool> Defines(Cluster& cluster, const api::Kind& kind, std::string_view field) {
  bool defined = true;
  const auto look = [&](codec::Value definition) {
    for (const codec::Value version : definition["spec"]["versions"].Items()) {
      const codec::Value spec = version["schema"]["openAPIV3Schema"]["properties"]["spec"];
      defined = spec["properties"][field].IsObject();
    }
  };
  return ReadIfAny(cluster, {kDefinitionKind, "", DefinitionName(kind)}, look).map([&] {
    return defined;
  });
}

class PeeringMaker {
 public:
  PeeringMaker(PeerOptions options, PeeringNames names, Cluster& consumer, Cluster& provider,
               std::ostream& out)
      : options_(std::move(options)),
        names_(std::move(names)),
        consumer_(consumer),
        provider_(provider),
        out_(out) {}

  Result<> Run() {
    const bool only_rotate = options_.rotate && !NamesAnyTerm(options_);
    Result<> done = CheckClusters();
    if (done) done = CheckReleases();
    if (done) done = AwaitEarlierPeering();
    if (done) done = CheckNamesAreFree();
    if (done) done = RecallTerms(only_rotate);
    if (done) done = RecallServers();
    if (done) done = only_rotate ? ExchangeCredentials(std::nullopt) : SetUp();
    if (!done) return done;
    return options_.wait ? AwaitVerdict() : done;
  }

 private:
  Result<> SetUp() {
    const Result<PeeringObject> share = ShareObject(names_, options_);
    if (!share) return Fail(share.error());
    // Whatever can be refused is, before anything is changed.
    Result<> done = ApplyAll(provider_, {{share->target.With("dryRun", "All"), share->body}});
    if (done) done = CheckPriorityClass();
    if (done) done = SetUpNamespaces();
    if (done) done = ExchangeCredentials(ConsumersRole(names_, options_));
    if (done) done = ApplyAll(provider_, {*share});
    if (!done) return done;
    out_ << fmt::format("{}: CapacityShare {} makes the offer\n", names_.provider, names_.Share());
    return done;
  }

  Result<> RecallTerms(bool must_exist) {
    api::CapacityShare share;
    PresentTerms present;
    Result<> read =
        ReadIfAny(provider_, {api::CapacityShare::kKind, "", names_.Share()}, [&](auto it) {
          share = codec::Decode<api::CapacityShare>(it);
          present.share = share.spec;
          present.withholds_holds = !it["spec"]["allowHolds"].Bool(true);
        });
    if (read) {
      read =
          ReadIfAny(provider_, {api::Namespace::kKind, "", names_.TwinNamespace()}, [&](auto it) {
            present.pod_security = it["metadata"]["labels"][kPodSecurityLabel].String();
            present.withholds_exec = it["metadata"]["annotations"][kExecKey].View() == "false";
            present.max_objects = static_cast<int>(
                ParseInteger(it["metadata"]["annotations"][kMaxObjectsKey].View()).value_or(0));
          });
    }
    if (read && must_exist && share.meta.name.empty()) {
      return Fail(
          "--rotate: the provider has no CapacityShare {}: pass the --consumer-id and "
          "--provider-id that the peering was made with",
          names_.Share());
    }
    const bool asks_for_holds = options_.holds == true;
    options_ = WithPresentTerms(options_, present);
    if (asks_for_holds && !options_.reservation.empty()) {
      return Fail("--holds: the offer is Reservation {}, whose room is held already",
                  Quote(options_.reservation));
    }
    return read;
  }

  Result<> RecallServers() {
    const auto recall = [](std::string& server, Cluster& holder, const kube::Target& secret) {
      if (!server.empty()) return Result<>();
      return ReadIfAny(holder, secret, [&](codec::Value it) { server = ServerIn(it); });
    };
    Result<> read = recall(options_.provider.server, consumer_,
                           {api::kSecretKind, names_.OfferNamespace(), names_.provider});
    if (!read) return read;
    return recall(options_.consumer.server, provider_,
                  {api::kSecretKind, names_.providers_berth, names_.Share()});
  }

  Result<> CheckClusters() {
    std::vector<std::string> uids;
    for (Cluster* cluster : {&consumer_, &provider_}) {
      Result<> found = cluster->Read({api::Namespace::kKind, "", "kube-system"}, [&](auto ns) {
        uids.push_back(ns["metadata"]["uid"].String());
      });
      const api::Kind& needed =
          cluster == &consumer_ ? api::ResourceOffer::kKind : api::CapacityShare::kKind;
      if (found) found = cluster->ForEach(needed, [](codec::Value) {});
      if (!found && found.error().code == kube::kNotFound) {
        return Fail("{} (is Berth installed there, with offers?)", found.error().message);
      }
      if (!found) return found;
    }
    if (uids[0] == uids[1]) return Fail("--consumer and --provider are the same cluster");
    names_.identity = fmt::format("{} {} {}", names_.consumer, uids[0], uids[1]);
    const Result<std::string> at_provider = FindBerthNamespace(provider_);
    if (!at_provider) return Fail(at_provider.error());
    names_.providers_berth = *at_provider;
    return FindBerthNamespace(consumer_).map([&](const auto& ns) { names_.consumers_berth = ns; });
  }

  // An older Berth would let its token expire. These fields came in the release that renews them.
  Result<> CheckReleases() {
    for (const auto& [role, current] :
         {std::pair("consumer", Defines(consumer_, api::OfferPolicy::kKind, "drainTimeout")),
          {"provider", Defines(provider_, api::CapacityShare::kKind, "allowHolds")}}) {
      if (!current) return Fail(current.error());
      if (!*current) {
        return Fail(
            "--{}: the Berth there is too old to renew its token, so upgrade it first. "
            "Nothing has been changed",
            role);
      }
    }
    return {};
  }

  // What `berth unpeer` deleted takes a while to go, and would take along what we put in it.
  Result<> AwaitEarlierPeering() {
    const kube::Target share(api::CapacityShare::kKind, "", names_.Share());
    Result<> done = AwaitIfDeleted(provider_, share, "CapacityShare " + names_.Share());
    for (const auto& [cluster, ns] : Namespaces()) {
      if (done) done = AwaitIfDeleted(*cluster, {api::Namespace::kKind, "", ns}, "namespace " + ns);
    }
    bool shared = false;
    bool draining = false;
    if (done) done = ReadIfAny(provider_, share, [&](codec::Value) { shared = true; });
    if (done) {
      done = ReadIfAny(consumer_,
                       {api::ResourceOffer::kKind, names_.OfferNamespace(), names_.provider},
                       [&](auto it) { draining = it["metadata"]["deletionTimestamp"].IsString(); });
    }
    if (!done || shared || !draining) return done;
    return Fail(
        "node {} of an earlier peering is still being drained: run `berth unpeer` to wait "
        "for its pods, or with --now to stop them",
        api::VirtualNodeName(names_.provider));
  }

  Result<> AwaitIfDeleted(Cluster& cluster, const kube::Target& object, const std::string& name) {
    bool announced = false;
    const auto settled = [&]() -> Result<bool> {
      bool deleted = false;
      const Result<> read = ReadIfAny(cluster, object, [&](codec::Value it) {
        deleted = it["metadata"]["deletionTimestamp"].IsString();
      });
      if (deleted && !std::exchange(announced, true)) {
        out_ << "waiting for " << name << " of an earlier peering to go\n" << std::flush;
      }
      return read.map([&] { return !deleted; });
    };
    return cluster.Await(settled, Patience(),
                         name + " is still being deleted: see its finalizers and conditions");
  }

  std::vector<std::pair<Cluster*, std::string>> Namespaces() const {
    return {{&consumer_, names_.OfferNamespace()},
            {&provider_, names_.TwinNamespace()},
            {&provider_, names_.AccessNamespace()}};
  }

  Result<> CheckNamesAreFree() {
    Result<> free;
    for (const auto& [cluster, ns] : Namespaces()) {
      if (free) free = CheckNotTaken(*cluster, ns);
    }
    return free;
  }

  // Taking over another peering's namespace would strand its twins, and their work would run twice.
  Result<> CheckNotTaken(Cluster& cluster, const std::string& ns) {
    std::string identity;
    Result<> found = ReadIfAny(cluster, {api::Namespace::kKind, "", ns}, [&](codec::Value it) {
      identity = it["metadata"]["annotations"][kPeeringKey].String();
    });
    if (!found) return found;
    if (identity.empty() || identity == names_.identity) return {};
    return Fail(
        "namespace {} belongs to another peering, whose consumer's id is {}: pass that as "
        "--consumer-id if these are the same clusters, or else choose other ids or unpeer first",
        ns, Quote(Split(identity, ' ')[0]));
  }

  Result<> CheckPriorityClass() {
    bool found = options_.priority_class.empty();
    Result<> read = provider_.ForEach(api::PriorityClass::kKind, [&](codec::Value it) {
      found |= it["metadata"]["name"].View() == options_.priority_class;
    });
    if (!read || found) return read;
    return Fail("--priority-class: the provider has no PriorityClass {}",
                Quote(options_.priority_class));
  }

  Result<> SetUpNamespaces() {
    std::vector<api::Node> nodes;
    Result<> done = provider_.ForEach(api::Node::kKind, [&](codec::Value node) {
      nodes.push_back(codec::Decode<api::Node>(node));
    });
    std::string default_class;
    if (done) {
      done = provider_.ForEach(api::PriorityClass::kKind, [&](codec::Value it) {
        if (it["globalDefault"].Bool()) default_class = it["metadata"]["name"].String();
      });
    }
    if (done) done = ApplyAll(provider_, {TwinNamespace(names_, options_)});
    if (done) done = ApplyAll(provider_, TwinLimits(names_, options_, nodes, default_class));
    if (done) done = ApplyAll(provider_, TwinIsolation(names_));
    if (done) done = LimitHolds(HoldsQuota(names_, options_, nodes));
    if (done) done = ApplyAll(consumer_, {OfferNamespace(names_), ProvidersRole(names_)});
    if (!done) return done;
    out_ << fmt::format("{}: namespace {} takes the pods, under a quota and Pod Security {}\n",
                        names_.provider, names_.TwinNamespace(), options_.pod_security)
         << fmt::format("{}: the consumer {} exec into its pods, and {} keep Reservations\n",
                        names_.provider, options_.exec == true ? "may" : "may not",
                        AllowsHolds(options_) ? "may" : "may not");
    for (const std::string& line : DescribeTaintedNodes(options_, nodes)) {
      out_ << names_.provider << ": " << line << "\n";
    }
    out_ << fmt::format("{}: namespace {} takes the offer\n", names_.consumer,
                        names_.OfferNamespace());
    return done;
  }

  // Kubernetes refuses Reservations until it has counted them. It learns of a new kind within 30
  // seconds, but looks again at a quota that it could not count only after five minutes.
  Result<> LimitHolds(const PeeringObject& quota) {
    if (!AllowsHolds(options_)) return provider_.Delete(quota.target);
    const auto counted = [&]() -> Result<bool> {
      bool seen = false;
      bool known = false;
      Result<> done = provider_.Read(quota.target, [&](codec::Value it) {
        seen = it["status"]["hard"].IsObject();
        known = !it["status"]["used"].Fields().empty();
      });
      if (done && seen && !known) {
        done =
            provider_.Delete(quota.target).and_then([&] { return ApplyAll(provider_, {quota}); });
      }
      return done.map([&] { return known; });
    };
    Result<> applied = ApplyAll(provider_, {quota});
    if (!applied || !options_.wait) return applied;
    return provider_.Await(
        counted, Patience(),
        fmt::format(
            "the provider has not counted the ResourceQuota {}: is its controller manager running?",
            kHoldsQuota));
  }

  // No right is given before the policies that narrow it are in force, and an old account is
  // revoked only once its successor has been handed over.
  Result<> ExchangeCredentials(const std::optional<PeeringObject>& consumers_role) {
    PeerAccount at_provider = PeerAccount::AtProvider(provider_, names_);
    PeerAccount at_consumer = PeerAccount::AtConsumer(consumer_, names_);
    Result<> done = ApplyAll(provider_, {AccessNamespace(names_)});
    if (done) done = ApplyAll(provider_, GuestPolicy(names_));
    if (done) done = at_provider.Prepare(options_.rotate, options_.token_life);
    if (done) done = at_consumer.Prepare(options_.rotate, options_.token_life);
    if (!done) return done;
    const Result<std::string> to_provider = at_provider.Admit(options_.provider.server, Patience());
    if (!to_provider) return Fail(to_provider.error());
    const Result<std::string> to_consumer = at_consumer.Admit(options_.consumer.server, Patience());
    if (!to_consumer) return Fail(to_consumer.error());

    if (consumers_role) done = ApplyAll(provider_, {*consumers_role});
    if (done) {
      done = ApplyAll(consumer_, KubeconfigSecret(names_.OfferNamespace(), names_.provider,
                                                  *to_provider, names_.consumers_berth));
    }
    if (done) {
      done = ApplyAll(provider_, KubeconfigSecret(names_.providers_berth, names_.Share(),
                                                  *to_consumer, names_.providers_berth));
    }
    if (done) done = at_provider.RevokeOthers();
    if (done) done = at_consumer.RevokeOthers();
    if (!done) return done;
    const bool revoked = at_provider.replaces_another() || at_consumer.replaces_another();
    out_ << "both sides have new tokens, which renew themselves"
         << (revoked ? ", and the old ones are revoked\n" : "\n");
    return done;
  }

  Result<> AwaitVerdict() {
    std::string state = "the provider's Berth has not seen the share";
    const auto note = [&](const api::Conditions& conditions, const api::ObjectMeta& meta) {
      const api::Condition* ready = api::FindCondition(conditions, "Ready");
      if (ready == nullptr || ready->observed_generation != meta.generation)
        return api::Condition();
      state = ready->reason + ": " + Printable(ready->message);
      return *ready;
    };
    api::Condition of_share;
    api::Condition of_offer;
    api::Offer offer;
    api::Resources offered;
    const auto settled = [&]() -> Result<bool> {
      Result<> read = provider_.Read({api::CapacityShare::kKind, "", names_.Share()}, [&](auto it) {
        const auto share = codec::Decode<api::CapacityShare>(it);
        of_share = note(share.status.conditions, share.meta);
        offered = api::Resources(share.status.offered);
      });
      if (!read || !of_share.IsTrue())
        return read.map([&] { return of_share.reason == "ReservationUnusable"; });
      state = "the consumer's Berth has not judged the offer";
      read = consumer_.Read({api::ResourceOffer::kKind, names_.OfferNamespace(), names_.provider},
                            [&](auto it) { offer = codec::Decode<api::ResourceOffer>(it); });
      of_offer = offer.status.conditions.empty() ? ReadinessWithoutConditions(offer)
                                                 : note(offer.status.conditions, offer.meta);
      if (read && of_offer.IsTrue()) {
        state = "Kubernetes has not lifted its taint " + std::string(kNotReadyTaint);
        return NodeTakesPods();
      }
      const bool accepted = offer.status.phase == api::Offer::Phase::kAccepted;
      return read.map([&] { return !accepted && !of_offer.reason.empty(); });
    };
    if (const Result<> done = consumer_.Await(settled, Patience(), "the node is not Ready");
        !done) {
      return Fail("{}: {}", done.error().message, state);
    }
    if (of_offer.IsTrue()) {
      out_ << fmt::format(
          "{}: node {} is Ready. To let a namespace's pods overflow to it:\n"
          "  kubectl label namespace NAME {}=true\n",
          names_.consumer, api::VirtualNodeName(names_.provider), api::kOffloadKey);
      if (offered[api::kCpu] == 0 || offered[api::kMemory] == 0) {
        out_ << "warning: the offer has no cpu or no memory, so few pods will fit: see `kubectl "
                "get share -o yaml` at the provider\n";
      }
    } else if (of_offer.reason == "AwaitingApproval") {
      out_ << fmt::format("{}: the offer waits for `berth approve {}`\n", names_.consumer,
                          names_.provider);
    } else if (!of_share.IsTrue()) {
      out_ << fmt::format("{}: the offer is empty for now: {}\n", names_.provider, state);
    } else {
      return Fail("the consumer refuses the offer: {}", state);
    }
    return {};
  }

  // Every new node is tainted for a moment, in which a firm Reservation would get a no.
  Result<bool> NodeTakesPods() {
    api::Node node;
    return consumer_
        .Read({api::Node::kKind, "", api::VirtualNodeName(names_.provider)},
              [&](codec::Value it) { node = codec::Decode<api::Node>(it); })
        .map(
            [&] { return std::ranges::count(node.taints, kNotReadyTaint, &api::Taint::key) == 0; });
  }

  // Liqo's own CRDs drop conditions, so the node has to tell.
  api::Condition ReadinessWithoutConditions(const api::Offer& offer) {
    if (offer.status.phase == api::Offer::Phase::kRefused)
      return {.status = "False", .reason = "Refused"};
    api::Conditions of_node;
    (void)consumer_.Read(
        {api::Node::kKind, "", api::VirtualNodeName(names_.provider)},
        [&](codec::Value it) { of_node = codec::DecodeConditions(it["status"]["conditions"]); });
    const api::Condition* ready = api::FindCondition(of_node, "Ready");
    return ready != nullptr && ready->IsTrue() ? *ready : api::Condition();
  }

  Duration Patience() const { return std::chrono::seconds(options_.timeout_seconds); }

  PeerOptions options_;
  PeeringNames names_;
  Cluster& consumer_;
  Cluster& provider_;
  std::ostream& out_;
};

}  // namespace

Result<> Peer(const PeerOptions& options, std::ostream& out, std::ostream& /*err*/) {
  const Result<PeeringNames> names = PeeringNames::Of(options);
  if (!names) return Fail(names.error());
  kube::Loop loop;
  Result<Cluster> consumer = Cluster::Connect(loop, {options.kubeconfig, options.consumer.context});
  if (!consumer) return Fail(consumer.error());
  Result<Cluster> provider = Cluster::Connect(loop, {options.kubeconfig, options.provider.context});
  if (!provider) return Fail(provider.error());
  return PeeringMaker(options, *names, *consumer, *provider, out).Run();
}

}  // namespace berth::cli
