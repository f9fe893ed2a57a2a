#include "api/offloading.h"

#include <cstdint>

#include <fmt/core.h>

#include "api/pod.h"

namespace berth::api {

bool NamespaceOffloads(const StringMap& labels) {
  return Get(labels, kOffloadKey) == "true" || Get(labels, kLiqoOffloadKey) == "true";
}

bool NamespaceSendsPodsToBerth(const StringMap& labels) {
  return Get(labels, kScheduleLabel) == "true" || NamespaceOffloads(labels);
}

std::string Origin(std::string_view home_uid, std::string_view cluster_id) {
  return Digest(fmt::format("{}/{}", home_uid, cluster_id));
}

// FNV-1a.
uint64_t Checksum(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

std::string Digest(std::string_view text) { return fmt::format("{:016x}", Checksum(text)); }

}  // namespace berth::api
