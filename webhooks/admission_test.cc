#include "webhooks/admission.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace berth::webhooks {
namespace {

using testing::HasSubstr;

std::string ReservationOf(std::string_view cpu, int count = 1) {
  return fmt::format(R"({{"apiVersion": "berth.dev/v1alpha1", "kind": "Reservation",
      "metadata": {{"name": "r"}},
      "spec": {{"count": {}, "resources": {{"cpu": "{}"}}, "owners": [{{"placeholder": "p"}}]}}}})",
                     count, cpu);
}

std::string AnswerFor(std::string_view object, std::string_view old = "null") {
  return AnswerReview(
             fmt::format(R"({{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
      "request": {{"uid": "u-1", "object": {}, "oldObject": {}}}}})",
                         object, old))
      .value();
}

auto IsAllowed() { return HasSubstr(R"("response":{"allowed":true,"uid":"u-1"})"); }

TEST(Admission, AValidObjectOrADeletionIsAllowed) {
  EXPECT_THAT(AnswerFor(ReservationOf("1")), IsAllowed());
  EXPECT_THAT(AnswerFor("null", ReservationOf("lots")), IsAllowed());
}

TEST(Admission, ARefusalNamesEveryField) {
  EXPECT_THAT(AnswerFor(ReservationOf("lots", -1)),
              AllOf(HasSubstr(R"("allowed":false)"), HasSubstr(R"("field":"spec.resources.cpu")"),
                    HasSubstr(R"("field":"spec.count")")));
}

TEST(Admission, AnInvalidObjectIsCheckedOnlyIfItsSpecChanges) {
  EXPECT_THAT(AnswerFor(ReservationOf("lots"), ReservationOf("lots")), IsAllowed());
  EXPECT_THAT(AnswerFor(ReservationOf("lots", 2), ReservationOf("lots")), Not(IsAllowed()));
}

TEST(Admission, WhatIsNotAReviewFails) {
  for (const char* body : {"", "[]", "{}", R"({"apiVersion": "admission.k8s.io/v1"})"}) {
    EXPECT_FALSE(AnswerReview(body)) << body;
  }
}

TEST(Admission, AReviewWithAbsurdlyManyEntriesFails) {
  const auto answer = [](size_t lists, size_t length) {
    const std::string list = "[" + Join(std::vector<std::string>(length, "0"), ",") + "]";
    return AnswerReview(fmt::format(
        R"({{"apiVersion": "admission.k8s.io/v1", "request": {{"uid": "u", "object": [{}]}}}})",
        Join(std::vector(lists, list), ",")));
  };
  EXPECT_TRUE(answer(24, 10'000));
  EXPECT_FALSE(answer(26, 10'000));
  EXPECT_THAT(answer(1, 10'001).error().message, HasSubstr("over 10000 entries"));
}

}  // namespace
}  // namespace berth::webhooks
