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

TEST(Admission, ADeviceSelectorMustBeOneThatBerthCanEvaluate) {
  const auto answer_for = [](std::string_view expression) {
    std::string object = ReservationOf("1");
    object.insert(
        object.find(R"("owners")"),
        fmt::format(
            R"("devices": [{{"deviceClassName": "gpu", "selectors": [{{"cel": {{"expression": "{}"}}}}]}}], )",
            expression));
    return AnswerFor(object);
  };
  EXPECT_THAT(answer_for("device.driver == 'a'"), IsAllowed());
  for (const char* bad : {"device.driver = 'a'", "device.driver.split('.') == 1"})
    EXPECT_THAT(answer_for(bad),
                HasSubstr(R"("field":"spec.devices[0].selectors[0].cel.expression")"));
}

TEST(Admission, AnInvalidObjectIsCheckedOnlyIfItsSpecChanges) {
  EXPECT_THAT(AnswerFor(ReservationOf("lots"), ReservationOf("lots")), IsAllowed());
  EXPECT_THAT(AnswerFor(ReservationOf("lots", 2), ReservationOf("lots")), Not(IsAllowed()));
}

TEST(Admission, TheStatusOfANewerReleaseIsAllowed) {
  std::string object = ReservationOf("1");
  object.insert(object.rfind('}'), R"(, "status": {"newer": 1, "phase": "Newer"})");
  EXPECT_THAT(AnswerFor(object), IsAllowed());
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

TEST(Admission, TheGuardRefusesWithAConflictAndAdmitsWhatItIsUnsureOf) {
  const GuardRequest request = ReadGuardRequest(R"({"apiVersion": "admission.k8s.io/v1",
      "request": {"uid": "u-1", "namespace": "shop", "dryRun": true, "object": {"kind": "Binding",
      "metadata": {"name": "web", "uid": "p-1"}, "target": {"name": "a"}}}})")
                                   .value();
  const auto binding = std::get<api::BindingReview>(request.review.value());
  EXPECT_EQ(Join(std::vector{binding.ns, binding.name, binding.uid, binding.node}, " "),
            "shop web p-1 a");
  EXPECT_TRUE(binding.dry_run);

  using Kind = api::Ruling::Kind;
  EXPECT_THAT(AnswerGuardRequest(request, {Kind::kUnsure}), IsAllowed());
  EXPECT_THAT(AnswerGuardRequest(request, {Kind::kRefuse, "it is held"}),
              HasSubstr(R"("allowed":false,"status":{"code":409,"message":"it is held")"));
}

}  // namespace
}  // namespace berth::webhooks
