#include "webhooks/admission.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/codec/extent.h"
#include "api/codec/meta.h"
#include "api/codec/resource_claim.h"
#include "base/text.h"
#include "kube/client/client.h"
#include "kube/http/base64.h"
#include "webhooks/past_window.h"
#include "webhooks/validators.h"

namespace berth::webhooks {
namespace {

constexpr std::string_view kReviewVersion = "admission.k8s.io/v1";
constexpr size_t kMaxWarningBytes = 256;

// In the API server's own form, so that kubectl lists the fields as it does for built-in kinds.
nlohmann::json InvalidStatus(codec::Value object, const api::FieldErrors& errors) {
  auto causes = nlohmann::json::array();
  for (const api::FieldError& error : errors) {
    causes.push_back({{"field", error.path}, {"message", error.detail}});
  }
  const std::string kind = object["kind"].String();
  const codec::Value metadata = object["metadata"];
  const std::string name = metadata["name"].String(metadata["generateName"].View());
  return {{"code", kube::kInvalid},
          {"reason", "Invalid"},
          {"message", fmt::format("{} {} is invalid: {}", kind, Quote(name), ToString(errors))},
          {"details", {{"kind", kind}, {"name", name}, {"causes", std::move(causes)}}}};
}

struct Problems {
  api::FieldErrors errors;
  api::FieldErrors warnings;
};

// Of the object that the document has its focus on.
Problems ProblemsNotedIn(const codec::Document& document) {
  Problems found{document.errors(), document.warnings()};
  // A status is not the user's, and in a rollout may have the fields of a newer release.
  std::erase_if(found.errors, [](const auto& it) { return it.path.starts_with("status"); });
  return found;
}

Problems ProblemsOfPod(codec::Document& document, codec::Value pod, const IsOurScheduler& is_ours) {
  Validate(document.Focus(pod), is_ours);
  return ProblemsNotedIn(document);
}

void DropKnown(api::FieldErrors& found, const api::FieldErrors& known) {
  std::erase_if(found, [&](const auto& it) { return std::ranges::find(known, it) != known.end(); });
}

Problems NewProblemsIn(codec::Document& document, codec::Value request,
                       const IsOurScheduler& is_ours, Time now) {
  const codec::Value object = request["object"];
  const codec::Value old = request["oldObject"];
  if (!object) return {};
  if (!old || object["kind"].View() != "Pod") {
    if (old && object["spec"].Json() == old["spec"].Json()) return {};
    Validate(document.Focus(object), is_ours);
    CheckWindowIsNotOver(object, old ? std::optional(old) : std::nullopt, now);
    return ProblemsNotedIn(document);
  }
  const Problems known = ProblemsOfPod(document, old, is_ours);
  Problems found = ProblemsOfPod(document, object, is_ours);
  DropKnown(found.errors, known.errors);
  DropKnown(found.warnings, known.warnings);
  return found;
}

Result<codec::Value> RequestIn(codec::Document& document, std::string_view review) {
  Result<codec::Value> root = document.Parse(review);
  if (!root) return root;
  if (const Result<> extent = codec::CheckExtent(*root); !extent) {
    return Fail("the review is too large: {}", extent.error().message);
  }
  const codec::Value request = (*root)["request"];
  if ((*root)["apiVersion"].View() != kReviewVersion || request["uid"].View().empty()) {
    return Fail("not an AdmissionReview of {} with a request", kReviewVersion);
  }
  return request;
}

std::string ReviewWith(std::string_view uid, nlohmann::json response,
                       const api::FieldErrors& warnings = {}) {
  response["uid"] = uid;
  for (const api::FieldError& warning : warnings) {
    response["warnings"].push_back(Truncate(warning.ToString(), kMaxWarningBytes));
  }
  return codec::Dump(
      {{"apiVersion", kReviewVersion}, {"kind", "AdmissionReview"}, {"response", response}});
}

}  // namespace

Result<std::string> AnswerReview(std::string_view review, const IsOurScheduler& is_ours, Time now) {
  codec::Document document(codec::Document::Mode::kStrict);
  const Result<codec::Value> request = RequestIn(document, review);
  if (!request) return Fail(request.error());

  const auto [errors, warnings] = NewProblemsIn(document, *request, is_ours, now);
  nlohmann::json response = {{"allowed", errors.empty()}};
  if (!errors.empty()) response["status"] = InvalidStatus((*request)["object"], errors);
  return ReviewWith((*request)["uid"].View(), std::move(response), warnings);
}

Result<std::string> AnswerMutation(std::string_view review, PodMutation mutate,
                                   const DeviceLookups& devices) {
  codec::Document document;
  const Result<codec::Value> request = RequestIn(document, review);
  if (!request) return Fail(request.error());

  auto patch = nlohmann::json::array();
  if (const codec::Value pod = (*request)["object"]) mutate(document.Focus(pod), devices, patch);
  nlohmann::json response = {{"allowed", true}};
  if (!patch.empty()) {
    response["patchType"] = "JSONPatch";
    response["patch"] = kube::EncodeBase64(codec::Dump(patch));
  }
  return ReviewWith((*request)["uid"].View(), std::move(response), document.warnings());
}

Result<GuardRequest> ReadGuardRequest(std::string_view review) {
  codec::Document document;
  const Result<codec::Value> request = RequestIn(document, review);
  if (!request) return Fail(request.error());

  GuardRequest read{(*request)["uid"].String()};
  const codec::Value object = (*request)["object"];
  const bool dry_run = (*request)["dryRun"].Bool();
  if (object["kind"].View() == "Binding") {
    read.review = api::BindingReview{.ns = (*request)["namespace"].String(),
                                     .name = object["metadata"]["name"].String(),
                                     .uid = object["metadata"]["uid"].String(),
                                     .node = object["target"]["name"].String(),
                                     .dry_run = dry_run};
  } else if (object["kind"].View() == "Pod") {  // The hook's matchConditions pick victims.
    read.review = api::PreemptionReview{object["metadata"]["uid"].String(), dry_run};
  } else if (object["kind"].View() == api::ResourceClaim::kKind.name) {
    const auto claim = codec::Decode<api::ResourceClaim>(object);
    api::AllocationReview allocation{.claim_uid = claim.meta.uid, .dry_run = dry_run};
    const api::DeviceAllocation given = claim.allocation.value_or(api::DeviceAllocation());
    for (const api::DeviceAllocation::Result& it : given.results) {
      if (!it.admin_access) allocation.devices.push_back(it.id);
    }
    allocation.may_share = !given.unsupported_field.empty();
    read.review = std::move(allocation);
  }
  return read;
}

std::string AnswerGuardRequest(const GuardRequest& request, const api::Ruling& ruling) {
  if (ruling.kind != api::Ruling::Kind::kRefuse)
    return ReviewWith(request.uid, {{"allowed", true}});
  const nlohmann::json status = {
      {"code", kube::kConflict}, {"reason", "Conflict"}, {"message", ruling.reason}};
  return ReviewWith(request.uid, {{"allowed", false}, {"status", status}});
}

}  // namespace berth::webhooks
