#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/codec/value.h"
#include "api/meta.h"

namespace berth::webhooks {

// How the API server reaches our webhooks, and whom it trusts there.
struct Registration {
  static constexpr std::string_view kName = "berth";

  struct Hook {
    std::string name;
    std::string url;  // Empty if it goes through the Service.
    std::string bundle;
    bool has_rules = false;

    // The first part of its name: validate.pods.berth.dev is served at /validate.
    std::string Path() const { return "/" + name.substr(0, name.find('.')); }
  };

  api::ObjectMeta meta;
  std::vector<Hook> hooks;

  // Whether every hook has a URL that some replica, rather than a manifest, put there.
  bool PointsAtAReplica() const;

  // A strategic merge patch that gives every hook this bundle and, unless it is empty, its path
  // under this URL; nothing if all have them. It fails with 409 unless this object is current.
  std::optional<std::string> PatchTo(const std::string& bundle, const std::string& url) const;

  bool HasTheGuard() const;
  bool CallsTheGuard() const;

  // A strategic merge patch that gives the guard's hooks their rules, or takes those away; nothing
  // if that is how they are.
  std::optional<std::string> PatchToSwitchTheGuard(bool on) const;
};

struct ValidatingRegistration : Registration {
  static constexpr api::Kind kKind{"admissionregistration.k8s.io/v1",
                                   "ValidatingWebhookConfiguration",
                                   "validatingwebhookconfigurations", false};
};

struct MutatingRegistration : Registration {
  static constexpr api::Kind kKind{"admissionregistration.k8s.io/v1",
                                   "MutatingWebhookConfiguration", "mutatingwebhookconfigurations",
                                   false};
};

}  // namespace berth::webhooks

namespace berth::codec {

template <>
webhooks::ValidatingRegistration Decode(Value object);
template <>
webhooks::MutatingRegistration Decode(Value object);

}  // namespace berth::codec
