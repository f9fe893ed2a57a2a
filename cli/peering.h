#pragma once

// The objects that make up a peering, as `berth peer` applies them.

#include <string>
#include <vector>

#include "api/capacity_share.h"
#include "base/result.h"
#include "base/text.h"
#include "cli/peer.h"
#include "cli/peering_object.h"

namespace berth::cli {

inline constexpr const char* kPeeringKey = "berth.dev/peering";

inline constexpr const char* kPodSecurityLabel = "pod-security.kubernetes.io/enforce";

// On the twins' namespace, what --exec and --max-objects were.
inline constexpr const char* kExecKey = "berth.dev/exec";
inline constexpr const char* kMaxObjectsKey = "berth.dev/max-objects";

// The other cluster's rights in the twins' namespace or the offer's, and their binding.
inline constexpr const char* kPeerRole = "berth-peer";

// How the name of the other cluster's account starts. Older releases had one beside the Role.
inline constexpr const char* kPeerAccountPrefix = "berth-peer-";
inline constexpr const char* kEverlastingAccount = "berth-peer";

struct PeeringNames {
  std::string consumer;
  std::string provider;  // Also the offer's name, and its Secret's.

  std::string identity;         // Of the two clusters. The namespaces carry it under kPeeringKey.
  std::string providers_berth;  // Berth's namespace there, which has the share's Secret.
  std::string consumers_berth;

  static Result<PeeringNames> Of(const PeerOptions& options);

  std::string Share() const { return consumer + "-on-" + provider; }  // And its Secret.
  std::string TwinNamespace() const { return "berth-" + Share(); }
  std::string OfferNamespace() const { return "berth-peer-" + provider; }

  // Of the consumer's account at the provider. Whoever may make pods or Secrets beside an account
  // can get any token of it, so that is not the twins' namespace.
  std::string AccessNamespace() const { return "berth-access-" + ShortHash(Share()); }
};

// What the provider has now. All is empty for a new peering.
struct PresentTerms {
  api::CapacityShare::Spec share;
  std::string pod_security;
  int max_objects = 0;
  bool withholds_exec = false;
  bool withholds_holds = false;
};

bool NamesAnyTerm(const PeerOptions& options);

// `options`, with each term that it leaves out as it is now. The percentage, the resources and the
// Reservation are one term: how much.
PeerOptions WithPresentTerms(PeerOptions options, const PresentTerms& present);

Result<PeeringObject> ShareObject(const PeeringNames& names, const PeerOptions& options);

// A Reservation on offer is held already.
bool AllowsHolds(const PeerOptions& options);

PeeringObject TwinNamespace(const PeeringNames& names, const PeerOptions& options);
PeeringObject AccessNamespace(const PeeringNames& names);
PeeringObject OfferNamespace(const PeeringNames& names);

PeeringObjects TwinIsolation(const PeeringNames& names);

PeeringObject ConsumersRole(const PeeringNames& names, const PeerOptions& options);
PeeringObject ProvidersRole(const PeeringNames& names);

// The Secret, and the right of the Berth in `berth_namespace` to store renewed tokens in it.
PeeringObjects KubeconfigSecret(const std::string& ns, const std::string& name,
                                const std::string& kubeconfig, const std::string& berth_namespace);
inline std::string StoringRole(const std::string& secret) { return "berth-store-" + secret; }

// A merge patch for an offer, whose pods then get no time to finish when it ends.
std::string DrainNowPatch();

}  // namespace berth::cli
