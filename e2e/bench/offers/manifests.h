#pragma once

// The benchmark's objects, as JSON. A peer's id also names its offer, its Secret, and its namespace
// on the provider.

#include <string>
#include <string_view>

namespace berth::bench::offers {

std::string NamespaceManifest(std::string_view name);
std::string OffloadingNamespaceManifest(std::string_view name);
std::string SecretManifest(std::string_view peer, std::string_view kubeconfig);

// Has room for `pods` of PodManifest's.
std::string OfferManifest(std::string_view peer, int pods);
std::string PodManifest(int number);

}  // namespace berth::bench::offers
