#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "api/offer_terms.h"
#include "base/result.h"
#include "controllers/virtual_kubelet/pods.h"

namespace berth::virtual_kubelet {

// A ConfigMap or Secret of the home pod's namespace that the pod refers to.
struct Source {
  const api::Kind* kind;
  std::string name;
  std::string copy_name;  // Every twin has copies of its own.
  bool optional = false;
  std::optional<std::set<std::string>> keys;  // Unless a reference takes them all.
};

// What a home pod's twin is made of.
struct TwinSpec {
  std::string pod;       // The body that creates it, gated.
  std::string update;    // A strategic merge patch of all that a home pod can change…
  std::string revision;  // …after which this is the twin's kRevisionKey.
  std::vector<Source> sources;
  api::StringMap debug_containers;  // JSON, by name.
};

// Where twins and their holds may go at the peer, if they are to be placed so at home.
api::Placement PlacementOfTwins(const api::Placement& home, const api::TwinPlacement& offered,
                                const api::ObjectMeta& virtual_node);

// For a pod that can travel. `origin` is the value of api::kOriginLabel.
TwinSpec TwinSpecOf(const HomePod& pod, const api::TwinPlacement& placement,
                    const std::string& origin, const api::ObjectMeta& virtual_node = {});

// The update, less the images that `twin` was last given. The peer's admission may have rewritten
// those, and putting them back would restart its containers. It fails with 409 if the twin has
// changed since.
std::string UpdateFor(const TwinSpec& twin_spec, const Twin& twin);

// A strategic merge patch that gives the twin its budget's label and its owner. Nothing if it has
// them.
std::optional<std::string> UpkeepFor(const Twin& twin, std::string_view budget,
                                     const api::TwinPlacement& placement);

// The same for its subresource ephemeralcontainers, which adds those of these names.
std::string DebugPatchFor(const TwinSpec& twin_spec, const std::vector<std::string>& names);

// The body that applies a copy of `original`. The twin owns it, so the peer's garbage collector
// removes it with the twin, whatever has become of Berth.
Result<std::string> EncodeCopy(const Source& source, std::string_view original,
                               const api::ObjectMeta& twin);

}  // namespace berth::virtual_kubelet
