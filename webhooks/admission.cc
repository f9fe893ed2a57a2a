#include "webhooks/admission.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "base/text.h"
#include "kube/client/client.h"
#include "webhooks/validators.h"

namespace berth::webhooks {
namespace {

constexpr std::string_view kReviewVersion = "admission.k8s.io/v1";
constexpr size_t kMaxWarningBytes = 256;

bool NeedsValidation(codec::Value request) {
  const codec::Value object = request["object"];
  const codec::Value old = request["oldObject"];
  return object && (!old || object["spec"].Json() != old["spec"].Json());
}

// In the API server's own form, so that kubectl lists the fields as it does for built-in kinds.
nlohmann::json InvalidStatus(codec::Value object, const api::FieldErrors& errors) {
  auto causes = nlohmann::json::array();
  for (const api::FieldError& error : errors) {
    causes.push_back({{"field", error.path}, {"message", error.detail}});
  }
  const std::string kind = object["kind"].String();
  const std::string name = object["metadata"]["name"].String();
  return {{"code", kube::kInvalid},
          {"reason", "Invalid"},
          {"message", fmt::format("{} {} is invalid: {}", kind, Quote(name), ToString(errors))},
          {"details", {{"kind", kind}, {"name", name}, {"causes", std::move(causes)}}}};
}

}  // namespace

Result<std::string> AnswerReview(std::string_view review) {
  codec::Document document(codec::Document::Mode::kStrict);
  const Result<codec::Value> root = document.Parse(review);
  if (!root) return Fail(root.error());
  const codec::Value request = (*root)["request"];
  if ((*root)["apiVersion"].View() != kReviewVersion || request["uid"].View().empty()) {
    return Fail("not an AdmissionReview of {} with a request", kReviewVersion);
  }

  nlohmann::json response = {{"uid", request["uid"].View()}, {"allowed", true}};
  if (NeedsValidation(request)) {
    const codec::Value object = document.Focus(request["object"]);
    Validate(object);
    for (const api::FieldError& warning : document.warnings()) {
      response["warnings"].push_back(Truncate(warning.ToString(), kMaxWarningBytes));
    }
    if (!document.errors().empty()) {
      response["allowed"] = false;
      response["status"] = InvalidStatus(object, document.errors());
    }
  }
  return codec::Dump(
      {{"apiVersion", kReviewVersion}, {"kind", "AdmissionReview"}, {"response", response}});
}

}  // namespace berth::webhooks
