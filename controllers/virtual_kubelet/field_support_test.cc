#include "controllers/virtual_kubelet/field_support.h"

#include <gtest/gtest.h>

namespace berth::virtual_kubelet {
namespace {

constexpr std::string_view kPlainTwin = R"({"spec": {"containers": [{"name": "app"}]}})";

TEST(FieldSupport, ADroppedFieldIsNamedHoweverDeepItLies) {
  FieldSupport peer;
  EXPECT_EQ(peer.Learn(R"({"spec": {"hostUsers": false}})", kPlainTwin),
            Fail("its Kubernetes does not support spec.hostUsers"));
  const std::string_view later = R"({"spec": {"containers": [{"name": "a", "later": {"x": 1}}]}})";
  EXPECT_EQ(peer.Learn(later, kPlainTwin),
            Fail("its Kubernetes does not support spec.containers.later"));
  EXPECT_FALSE(peer.Includes(later));
  EXPECT_FALSE(peer.Learn(kPlainTwin, "not JSON"));
}

TEST(FieldSupport, WhatSaysNothingMayBeDropped) {
  EXPECT_TRUE(FieldSupport().Learn(
      R"({"spec": {"hostUsers": true, "resources": {}, "tolerations": [], "subdomain": ""}})",
      kPlainTwin));
}

TEST(FieldSupport, OnlyANewFieldNeedsAnotherDryRun) {
  FieldSupport peer;
  EXPECT_FALSE(peer.Includes(kPlainTwin));
  ASSERT_TRUE(peer.Learn(kPlainTwin, kPlainTwin));
  EXPECT_TRUE(peer.Includes(R"({"spec": {"containers": [{"name": "a"}, {"name": "b"}]}})"));
  EXPECT_FALSE(peer.Includes(R"({"spec": {"containers": [{"name": "a", "tty": true}]}})"));
}

}  // namespace
}  // namespace berth::virtual_kubelet
