#pragma once

// The objects that make up a peering, as `berth peer` applies them.

#include <string>
#include <vector>

#include "api/capacity_share.h"
#include "api/resources.h"
#include "base/result.h"
#include "cli/peer.h"
#include "kube/client/config.h"
#include "kube/client/target.h"

namespace berth::cli {

inline constexpr const char* kPeeringKey = "berth.dev/peering";

inline constexpr const char* kPodSecurityLabel = "pod-security.kubernetes.io/enforce";

// On the twins' namespace, what --exec was.
inline constexpr const char* kExecKey = "berth.dev/exec";

// In each of the two namespaces, the account that the other cluster uses.
inline constexpr const char* kPeerAccount = "berth-peer";

struct PeeringNames {
  std::string consumer;
  std::string provider;  // Also the offer's name, and its Secret's.

  std::string identity;         // Of the two clusters. Both namespaces carry it under kPeeringKey.
  std::string berth_namespace;  // The provider's, which has the share's Secret.

  static Result<PeeringNames> Of(const PeerOptions& options);

  std::string Share() const { return consumer + "-on-" + provider; }  // And its Secret.
  std::string TwinNamespace() const { return "berth-" + Share(); }
  std::string OfferNamespace() const { return "berth-peer-" + provider; }
};

struct PeeringObject {
  kube::Target target;
  std::string body;
};
using PeeringObjects = std::vector<PeeringObject>;

// What the provider has now. All is empty for a new peering.
struct PresentTerms {
  api::CapacityShare::Spec share;
  std::string pod_security;
  bool withholds_exec = false;
  bool withholds_holds = false;
};

bool NamesAnyTerm(const PeerOptions& options);

// `options`, with each term that it leaves out as it is now. The percentage, the resources and the
// Reservation are one term: how much.
PeerOptions WithPresentTerms(PeerOptions options, const PresentTerms& present);

Result<PeeringObject> ShareObject(const PeeringNames& names, const PeerOptions& options);

// `allocatable` is the provider's total, of which the quota allows the offered part. Of its
// PriorityClasses, twins may have only the one in `options` and `default_class`, which may be
// empty.
PeeringObjects ProviderObjects(const PeeringNames& names, const PeerOptions& options,
                               const api::Resources& allocatable, const std::string& default_class);
PeeringObjects ConsumerObjects(const PeeringNames& names);

// Asks the cluster for a token of kPeerAccount that lasts until the Secret is deleted.
std::string NewTokenSecret();

// A Secret whose kubeconfig leads to `config`'s server and namespace, with its token.
PeeringObject KubeconfigSecret(const std::string& ns, const std::string& name,
                               const kube::ClientConfig& config);

}  // namespace berth::cli
