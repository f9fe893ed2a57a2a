#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/string_map.h"
#include "base/clock.h"

namespace berth::api {

// Where a kind lives in the API. Each of our value types has one as `kKind`.
struct Kind {
  std::string_view api_version;  // "v1", "berth.dev/v1alpha1"
  std::string_view name;         // "Pod"
  std::string_view plural;       // "pods"
  bool namespaced = true;
  bool is_optional = false;  // Many clusters lack it, as it is recent or another project's.
};

struct OwnerReference {
  std::string kind;
  std::string name;
  std::string uid;

  bool operator==(const OwnerReference&) const = default;
};

struct ObjectMeta {
  std::string ns;  // Empty for cluster-scoped kinds.
  std::string name;
  std::string uid;
  std::string resource_version;
  int64_t generation = 0;
  Time created;
  std::optional<Time> deleted;  // deletionTimestamp
  StringMap labels;
  StringMap annotations;  // Without kubectl's bulky last-applied-configuration.
  std::vector<std::string> finalizers;
  std::optional<OwnerReference> controller;

  // "namespace/name", or the name alone: how caches, work queues and messages name an object.
  std::string Key() const { return ns.empty() ? name : ns + "/" + name; }

  bool operator==(const ObjectMeta&) const = default;
};

// Each says what is wrong with a name, or nothing if it is valid.
std::optional<std::string_view> CheckDnsLabel(std::string_view name);
std::optional<std::string_view> CheckDnsSubdomain(std::string_view name);
std::optional<std::string_view> CheckQualifiedName(
    std::string_view name);  // Label keys, resources.
std::optional<std::string_view> CheckLabelValue(std::string_view value);

// A valid name for an object that Berth makes: the start of `stem`, and a hash of `identity`.
std::string DerivedName(std::string_view stem, std::string_view identity);

}  // namespace berth::api
