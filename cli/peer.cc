#include "cli/peer.h"

#include <algorithm>

#include "api/capacity_share.h"
#include "api/codec/capacity_share.h"
#include "api/codec/meta.h"
#include "api/codec/node.h"
#include "api/codec/offer.h"
#include "api/offloading.h"
#include "api/workload.h"
#include "base/text.h"
#include "cli/berth_namespace.h"
#include "cli/cluster.h"
#include "cli/peering.h"
#include "kube/http/base64.h"

namespace berth::cli {
namespace {

// It is no failure if there is none.
Result<> ReadIfAny(Cluster& cluster, const kube::Target& object, const Cluster::Reader& read) {
  const Result<> found = cluster.Read(object, read);
  return !found && found.error().code == kube::kNotFound ? Result<>() : found;
}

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

Result<> ApplyAll(Cluster& cluster, const PeeringObjects& objects) {
  Result<> applied;
  for (const auto& [target, body] : objects) {
    if (applied) applied = cluster.Patch(target, kube::PatchType::kApply, body);
  }
  return applied;
}

Result<> DeleteAndAwait(Cluster& cluster, const kube::Target& object, Duration patience) {
  if (Result<> deleted = cluster.Delete(object); !deleted) return deleted;
  const auto gone = [&]() -> Result<bool> {
    const Result<> found = cluster.Read(object, [](codec::Value) {});
    if (!found && found.error().code != kube::kNotFound) return Fail(found.error());
    return !found;
  };
  return cluster.Await(gone, patience,
                       object.ToString().value_or("") + " is still there: is Berth running?");
}

// What lets the other cluster into one namespace.
struct PeerAccess {
  kube::ClientConfig config;
  std::vector<std::string> outdated_tokens;  // Secrets.
};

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
    if (done) done = RecallTerms(only_rotate);
    if (done) done = RecallServers();
    if (done) done = only_rotate ? ExchangeCredentials() : SetUp();
    if (!done) return done;
    if (options_.rotate) out_ << "both sides have new tokens, and the old ones are revoked\n";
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
    if (done) done = ExchangeCredentials();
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
                  {api::kSecretKind, names_.berth_namespace, names_.Share()});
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
    const Result<std::string> berth_namespace = FindBerthNamespace(provider_);
    if (!berth_namespace) return Fail(berth_namespace.error());
    names_.berth_namespace = *berth_namespace;
    Result<> free = CheckNotTaken(consumer_, names_.OfferNamespace());
    if (free) free = CheckNotTaken(provider_, names_.TwinNamespace());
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
    api::Resources allocatable;
    const auto nodes =
        kube::Target(api::Node::kKind).With("labelSelector", Join(options_.node_selector, ","));
    Result<> done = provider_.ForEach(nodes, [&](codec::Value object) {
      const auto node = codec::Decode<api::Node>(object);
      if (api::Get(node.meta.labels, api::kNodeTypeLabel) != api::kVirtualNodeType) {
        allocatable += node.allocatable;
      }
    });
    std::string default_class;
    if (done) {
      done = provider_.ForEach(api::PriorityClass::kKind, [&](codec::Value it) {
        if (it["globalDefault"].Bool()) default_class = it["metadata"]["name"].String();
      });
    }
    if (done)
      done = ApplyAll(provider_, ProviderObjects(names_, options_, allocatable, default_class));
    if (done) done = ApplyAll(consumer_, ConsumerObjects(names_));
    if (!done) return done;
    out_ << fmt::format("{}: namespace {} takes the pods, under a quota and Pod Security {}\n",
                        names_.provider, names_.TwinNamespace(), options_.pod_security)
         << fmt::format("{}: namespace {} takes the offer\n", names_.consumer,
                        names_.OfferNamespace());
    return done;
  }

  // An old token is revoked only once its successor has been handed over.
  Result<> ExchangeCredentials() {
    const Result<PeerAccess> to_provider =
        AccessTo(provider_, options_.provider.server, names_.TwinNamespace());
    if (!to_provider) return Fail(to_provider.error());
    const Result<PeerAccess> to_consumer =
        AccessTo(consumer_, options_.consumer.server, names_.OfferNamespace());
    if (!to_consumer) return Fail(to_consumer.error());

    Result<> done =
        ApplyAll(consumer_,
                 {KubeconfigSecret(names_.OfferNamespace(), names_.provider, to_provider->config)});
    if (done) {
      done =
          ApplyAll(provider_,
                   {KubeconfigSecret(names_.berth_namespace, names_.Share(), to_consumer->config)});
    }
    for (const auto& [cluster, access] :
         {std::pair(&provider_, &*to_provider), {&consumer_, &*to_consumer}}) {
      for (const std::string& token : access->outdated_tokens) {
        if (done) done = cluster->Delete({api::kSecretKind, access->config.ns, token});
      }
    }
    return done;
  }

  Result<PeerAccess> AccessTo(Cluster& cluster, const std::string& server, const std::string& ns) {
    const kube::Endpoint& ours = cluster.config().endpoint;
    PeerAccess access{
        .config = {.endpoint = {ours.url, ours.authorities, ours.server_name}, .ns = ns}};
    kube::Endpoint& theirs = access.config.endpoint;
    if (!server.empty()) theirs.url = kube::Url::Parse(server).value();  // The flag was checked.

    const kube::Target secrets(api::kSecretKind, ns);
    const kube::Target tokens = secrets.With("labelSelector", "berth.dev/peer-token");
    std::vector<std::string>& old = access.outdated_tokens;
    Result<> done =
        cluster.ForEach(tokens, [&](auto it) { old.push_back(it["metadata"]["name"].String()); });
    if (options_.rotate || old.empty()) {
      if (done) done = cluster.Create(secrets, NewTokenSecret());
    } else {
      old.pop_back();
    }
    const auto take_token = [&](codec::Value secret) {
      if (std::ranges::count(old, secret["metadata"]["name"].View()) != 0) return;
      access.config.user.token = kube::DecodeBase64(secret["data"]["token"].View()).value_or("");
      if (!theirs.authorities.empty()) return;
      theirs.authorities = kube::DecodeBase64(secret["data"]["ca.crt"].View()).value_or("");
    };
    const auto issued = [&] {
      return cluster.ForEach(tokens, take_token).map([&] {
        return !access.config.user.token.empty();
      });
    };
    if (done) done = cluster.Await(issued, Patience(), "no token has been issued in " + ns);
    return done.map([&] { return access; });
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
      const bool accepted = offer.status.phase == api::Offer::Phase::kAccepted;
      return read.map([&] { return of_offer.IsTrue() || (!accepted && !of_offer.reason.empty()); });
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

ExitCode Unpeer(const PeerOptions& options, std::ostream& out, std::ostream& err) {
  const Result<PeeringNames> names = PeeringNames::Of(options);
  if (!names) {
    err << "error: " << names.error().message << "\n";
    return ExitCode::kFailure;
  }
  kube::Loop loop;
  Result<Cluster> consumer = Cluster::Connect(loop, {options.kubeconfig, options.consumer.context});
  Result<Cluster> provider = Cluster::Connect(loop, {options.kubeconfig, options.provider.context});
  const Duration patience = std::chrono::seconds(options.timeout_seconds);

  ExitCode exit_code = ExitCode::kSuccess;
  const auto remove = [&](Result<Cluster>& cluster, const api::Kind& kind, const std::string& ns,
                          const std::string& name) {
    const Result<> done = cluster.and_then([&](Cluster& it) {
      if (Result<> found = it.Read({kind, ns, name}, [](codec::Value) {}); !found) return found;
      // A namespace has finalizers that are not ours to wait for.
      return kind.name == "Namespace" ? it.Delete({kind, ns, name})
                                      : DeleteAndAwait(it, {kind, ns, name}, patience);
    });
    if (done || done.error().code == kube::kNotFound) {
      out << (done ? "removed " : "there is no ") << kind.name << " " << name << "\n" << std::flush;
      return;
    }
    err << "error: cannot remove " << kind.name << " " << name << ": " << done.error().message
        << "\n";
    exit_code = ExitCode::kFailure;
  };
  const Result<std::string> berth_namespace = provider.and_then(FindBerthNamespace);
  if (!berth_namespace) provider = Fail(berth_namespace.error());
  // The credentials go last, since the drain needs them.
  remove(provider, api::CapacityShare::kKind, "", names->Share());
  remove(consumer, api::ResourceOffer::kKind, names->OfferNamespace(), names->provider);
  remove(consumer, api::Namespace::kKind, "", names->OfferNamespace());
  remove(provider, api::kSecretKind, berth_namespace.value_or(kUsualNamespace), names->Share());
  remove(provider, api::Namespace::kKind, "", names->TwinNamespace());
  return exit_code;
}

}  // namespace berth::cli
