#include "controllers/virtual_kubelet/access.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "base/text.h"
#include "kube/client/api.h"

namespace berth::virtual_kubelet {
namespace {

constexpr api::Kind kAccessReviewKind{"authorization.k8s.io/v1", "SubjectAccessReview",
                                      "subjectaccessreviews", false};
constexpr api::Kind kTokenReviewKind{"authentication.k8s.io/v1", "TokenReview", "tokenreviews",
                                     false};

// Any pod can send tokens. A flood of them must crowd out neither Berth's own requests nor a
// scraper that is already known.
constexpr int kMostTokenReviews = 4;
constexpr size_t kMostKnownTokens = 256;
constexpr Duration kTokenMemory = std::chrono::minutes(2);  // As a kubelet's.

tl::unexpected<Error> TurnAway(int status, std::string message) {
  return Fail(Error{std::move(message), status});
}

std::optional<Caller> CallerIn(codec::Value review) {
  if (!review["status"]["authenticated"].Bool()) return {};
  const codec::Value user = review["status"]["user"];
  Caller caller{user["username"].String(), user["uid"].String(), user["groups"].Strings()};
  for (const auto& [key, values] : user["extra"].Fields())
    caller.extra.emplace(key, values.Strings());
  return caller;
}

std::string EncodeTokenReview(const std::string& token) {
  return codec::Dump({{"spec", {{"token", token}}}});
}

std::string EncodeAccessReview(const Caller& caller, const std::string& verb,
                               const std::string& subresource, const std::string& node) {
  return codec::Dump({{"spec",
                       {{"user", caller.user},
                        {"uid", caller.uid},
                        {"groups", caller.groups},
                        {"extra", caller.extra},
                        {"resourceAttributes",
                         {{"verb", verb},
                          {"resource", "nodes"},
                          {"subresource", subresource},
                          {"name", node}}}}}});
}

bool IsAllowedIn(codec::Value review) { return review["status"]["allowed"].Bool(); }

}  // namespace

Caller Caller::Named(kube::Subject subject) {
  subject.organizations.emplace_back("system:authenticated");
  return {.user = std::move(subject.common_name), .groups = std::move(subject.organizations)};
}

kube::Task<Result<Caller>> AccessReviewer::Authenticate(std::string token) {
  std::erase_if(known_tokens_, [now = Now()](const auto& it) { return it.second.until <= now; });
  if (const KnownToken* known = api::Find(known_tokens_, token)) co_return known->caller;
  if (token_reviews_ >= kMostTokenReviews) {
    co_return TurnAway(kube::kTooManyRequests, "too many tokens are being checked");
  }

  ++token_reviews_;  // Only shutdown cancels this task.
  const Result<std::string> reply =
      co_await client_.Create(kTokenReviewKind, EncodeTokenReview(token));
  --token_reviews_;
  const Result<std::optional<Caller>> caller = kube::Decoded(reply, &CallerIn);
  if (!caller) {
    spdlog::warn("cannot check a caller's token: HTTP status {}", caller.error().code);
    co_return TurnAway(500, "the caller's token cannot be checked");
  }
  if (!*caller) co_return TurnAway(kube::kUnauthorized, "the token is not valid");
  if (known_tokens_.size() < kMostKnownTokens)
    known_tokens_[token] = {**caller, Now() + kTokenMemory};
  co_return **caller;
}

kube::Task<Result<>> AccessReviewer::Authorize(Caller caller, std::string verb,
                                               std::string subresource, std::string node) {
  const std::string review = EncodeAccessReview(caller, verb, subresource, node);
  const Result<std::string> reply = co_await client_.Create(kAccessReviewKind, review);
  const Result<bool> allowed = kube::Decoded(reply, &IsAllowedIn);
  if (!allowed) co_return TurnAway(500, "the caller's rights cannot be checked");
  if (*allowed) co_return Result<>();
  co_return TurnAway(kube::kForbidden,
                     fmt::format("{} may not {} nodes/{}", Quote(caller.user), verb, subresource));
}

}  // namespace berth::virtual_kubelet
