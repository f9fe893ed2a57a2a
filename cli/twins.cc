#include "cli/twins.h"

#include "api/offloading.h"
#include "api/pod.h"
#include "api/workload.h"
#include "base/text.h"
#include "controllers/offer/peer_secret.h"
#include "kube/client/api.h"

namespace berth::cli {
namespace {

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

}  // namespace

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

}  // namespace berth::cli
