#include "webhooks/admission.h"

#include <nlohmann/json.hpp>

#include "fuzz/promises.h"
#include "fuzz/targets.h"
#include "kube/http/base64.h"

namespace berth::fuzz {
namespace {

// The `response` of an answer, if the API server would accept it.
Result<nlohmann::json> ResponseIn(const std::string& answer, codec::Value request) {
  auto review = nlohmann::json::parse(answer, nullptr, /*allow_exceptions=*/false);
  if (!review.is_object()) return Fail("the answer is not JSON");
  nlohmann::json& response = review["response"];
  if (response["uid"] != request["uid"].String()) return Fail("the answer has another uid");
  for (const nlohmann::json& warning : response["warnings"]) {
    if (warning.get<std::string>().size() > 256) return Fail("a warning is too long");
    if (Result<> shown = CheckPrintable(warning.get<std::string>()); !shown) {
      return Fail(shown.error());
    }
  }
  if (response["allowed"] != true && !response["status"]["message"].is_string()) {
    return Fail("a refusal gives no reason");
  }
  return std::move(response);
}

// As the API server sends it: what is patched has its type, and no key is repeated.
bool IsPatchablePod(codec::Value pod, const nlohmann::ordered_json& copy) {
  const codec::Value annotations = pod["metadata"]["annotations"];
  const codec::Value tolerations = pod["spec"]["tolerations"];
  return pod["metadata"].IsObject() && pod["spec"].IsObject() &&
         (!annotations || annotations.IsObject()) && (!tolerations || tolerations.IsArray()) &&
         copy.dump().size() == pod.Json().size();
}

// The patch applies, and a second call, which the API server may make, changes nothing more.
Result<> CheckMutation(std::string_view review, codec::Value request, std::string_view hook) {
  const webhooks::PodMutation mutate = webhooks::FindPodMutation(hook);
  const Result<nlohmann::json> response =
      ResponseIn(webhooks::AnswerMutation(review, mutate).value(), request);
  if (!response) return Fail(response.error());
  if (response->at("allowed") != true) return Fail("{} refuses a pod", hook);
  // In its own order, since a reason names the first thing that keeps a pod at home.
  const auto pod = nlohmann::ordered_json::parse(request["object"].Json());
  if (!response->contains("patch") || !IsPatchablePod(request["object"], pod)) return {};

  const std::string patch = kube::DecodeBase64(response->at("patch").get<std::string>()).value();
  const auto patched = pod.patch(nlohmann::ordered_json::parse(patch));
  codec::Document document;
  auto again = nlohmann::json::array();
  mutate(document.Parse(patched.dump()).value(), {}, again);
  if (patched.patch(nlohmann::ordered_json(again)) != patched)
    return Fail("{} patches its own result", hook);
  return {};
}

}  // namespace

// Every hook gives an answer that the API server can use.
Result<> FuzzAdmission(std::string_view input) {
  const Result<std::string> answer = webhooks::AnswerReview(input);
  if (!answer) return CheckPrintable(answer.error().message);
  codec::Document document;
  const codec::Value request = document.Parse(input).value()["request"];
  const std::string ruling =
      webhooks::AnswerGuardRequest(webhooks::ReadGuardRequest(input).value(), {});
  return ResponseIn(*answer, request)
      .and_then([&](const auto&) { return ResponseIn(ruling, request); })
      .and_then([&](const auto&) { return CheckMutation(input, request, "schedule"); })
      .and_then([&] { return CheckMutation(input, request, "offload"); });
}

}  // namespace berth::fuzz
