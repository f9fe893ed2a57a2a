#include "webhooks/past_window.h"

#include <gmock/gmock.h>

#include "api/codec/yaml.h"
#include "api/time.h"
#include "webhooks/admission.h"

namespace berth::webhooks {
namespace {

class PastWindows : public testing::Test {
 protected:
  // At noon, on a Reservation that an update finds two days old: "allowed", "warned", or the field.
  static std::string Verdict(std::string_view spec, std::optional<std::string_view> old = {}) {
    const auto object = [](std::string_view fields) {
      return fmt::format(
          "{{apiVersion: berth.dev/v1alpha1, kind: Reservation, metadata: {{name: r, "
          "creationTimestamp: '2027-01-30T12:00:00Z'}}, spec: {{resources: {{cpu: 1}}, owners: "
          "[{{pod: web}}], {}}}}}",
          fields);
    };
    const std::string review = fmt::format(
        "{{apiVersion: admission.k8s.io/v1, request: {{uid: u, object: {}, oldObject: {}}}}}",
        object(spec), old ? object(*old) : "null");
    codec::Document document;
    const codec::Value response =
        document
            .Parse(AnswerReview(codec::YamlToJson(review)->at(0).json, IsNotTheStockScheduler,
                                api::ParseTime("2027-02-01T12:00:00Z").value())
                       .value())
            .value()["response"];
    if (response["allowed"].Bool()) return response["warnings"] ? "warned" : "allowed";
    return response["status"]["details"]["causes"].Items().at(0)["field"].String();
  }

  const std::string at_eight = "startAt: '2027-02-01T08:00:00Z', ";
};

TEST_F(PastWindows, ANewOneIsRefusedOnlyIfAllOfItIsOver) {
  EXPECT_EQ(Verdict(at_eight + "ttl: 4h"), "spec.startAt");
  EXPECT_EQ(Verdict(at_eight + "ttl: 5h"), "allowed");
  EXPECT_EQ(Verdict(at_eight + "ttl: 0s"), "allowed");
  EXPECT_EQ(Verdict("startAt: '2026-02-01T08:00:00Z'"), "spec.startAt");
  EXPECT_EQ(Verdict("firm: true, expiresAt: '2027-02-01T09:00:00Z'"), "spec.expiresAt");
  EXPECT_EQ(Verdict("firm: true, ttl: 1h"), "allowed") << "a restored one starts afresh";
  EXPECT_EQ(Verdict("expiresAt: '2027-02-01T09:00:00Z'"), "allowed") << "it has no window";
}

TEST_F(PastWindows, AnEditMayEndOneOrLeaveItButNotAskForAnother) {
  const std::string over = at_eight + "ttl: 1h";
  EXPECT_EQ(Verdict(over, over), "allowed");
  EXPECT_EQ(Verdict(over, at_eight + "ttl: 9h"), "allowed");
  EXPECT_EQ(Verdict(over + ", count: 2", over), "warned");
  EXPECT_EQ(Verdict(at_eight + "ttl: 2h", over), "spec.ttl");
  EXPECT_EQ(Verdict(over, "startAt: '2027-03-01T08:00:00Z', ttl: 1h"), "spec.startAt");
}

}  // namespace
}  // namespace berth::webhooks
