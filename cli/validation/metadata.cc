#include "cli/validation/metadata.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "api/codec/meta.h"
#include "api/codec/placement.h"
#include "base/text.h"

namespace berth::cli {
namespace {

void CheckNames(codec::Value name, codec::Value generate_name) {
  const std::string prefix = generate_name.String();
  if (!name.View().empty() || prefix.empty()) name.Required().Name(api::CheckDnsSubdomain);
  if (prefix.empty()) return;

  // The API server lets a letter stand in for a last dash and the character before it.
  const bool has_dash = prefix.size() > 1 && prefix.ends_with('-');
  auto rule = api::CheckDnsSubdomain(has_dash ? prefix.substr(0, prefix.size() - 2) + "a" : prefix);
  if (!rule && name.View().empty()) rule = api::CheckDnsSubdomain(prefix.substr(0, 58) + "a");
  if (rule) generate_name.Invalid(*rule);
}

void CheckAnnotations(codec::Value annotations) {
  size_t bytes = 0;
  for (const auto& [key, value] : annotations.Fields()) {
    bytes += key.size() + value.View().size();
    std::string lowered(key);
    for (char& c : lowered) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (const auto rule = api::CheckQualifiedName(lowered)) {
      value.Reject(fmt::format("Invalid key: {}", *rule));
    }
  }
  if (bytes > 256 << 10) annotations.Reject("Too long: at most 256 KiB in all");
}

void CheckOwnerReferences(codec::Value references) {
  std::set<std::string> controllers;  // The API server drops an exact repeat.
  for (const codec::Value owner : references.Items()) {
    owner.AllowOnly({"apiVersion", "kind", "name", "uid", "controller", "blockOwnerDeletion"});
    for (const char* field : {"apiVersion", "kind", "name", "uid"}) {
      if (owner[field].View().empty()) owner[field].Reject("Required value");
    }
    const std::string_view version = owner["apiVersion"].View();
    if (version.ends_with('/') || std::ranges::count(version, '/') > 1) {
      owner["apiVersion"].Invalid("must be a version such as v1 or apps/v1");
    }
    if (version == "v1" && owner["kind"].View() == "Event") owner["kind"].Invalid("cannot own");
    owner["blockOwnerDeletion"].Bool();
    if (!owner["controller"].Bool()) continue;
    controllers.insert(owner.Json());
    if (controllers.size() > 1) {
      owner["controller"].Invalid("only one owner may be the controller");
    }
  }
}

void CheckFinalizers(codec::Value finalizers) {
  const std::vector<std::string> names =
      finalizers.Map([](codec::Value it) { return it.Required().Name(api::CheckQualifiedName); });
  if (std::ranges::count(names, "orphan") > 0 &&
      std::ranges::count(names, "foregroundDeletion") > 0) {
    finalizers.Invalid("must not have both orphan and foregroundDeletion");
  }
}

}  // namespace

void CheckMetadata(codec::Value metadata, bool namespaced) {
  metadata.AllowOnly({"name", "generateName", "namespace", "labels", "annotations", "finalizers",
                      "ownerReferences", "uid", "resourceVersion", "generation",
                      "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
                      "managedFields", "selfLink"});
  codec::DecodeMeta(metadata);
  metadata["deletionGracePeriodSeconds"].Integer();
  metadata["managedFields"].Items();
  metadata["selfLink"].View();

  CheckNames(metadata["name"], metadata["generateName"]);
  const codec::Value ns = metadata["namespace"];
  if (namespaced && !ns.View().empty()) ns.Name(api::CheckDnsLabel);
  codec::DecodeLabels(metadata["labels"]);
  CheckAnnotations(metadata["annotations"]);
  CheckOwnerReferences(metadata["ownerReferences"]);
  CheckFinalizers(metadata["finalizers"]);
}

}  // namespace berth::cli
