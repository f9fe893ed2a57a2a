#include "webhooks/rotation.h"

#include <gmock/gmock.h>

namespace berth::webhooks {
namespace {

using std::chrono::days;
using testing::ElementsAre;

constexpr Time kInstalled{days(20'000)};

Certificates RotateAt(const Certificates& current, Time now, const std::string& host = "a.svc") {
  return Rotate(current, {host}, {}, now).value();
}

bool Works(const kube::KeyPair& serving, const std::string& bundle, Time now) {
  return kube::IsSignedBy(serving.certificate, bundle) && now < kube::Inspect(serving)->not_after;
}

TEST(Rotation, NothingChangesUntilTwoThirdsOfALifeHavePassed) {
  const Certificates first = RotateAt({}, kInstalled);
  EXPECT_TRUE(Works(first.serving, first.Bundle(), kInstalled));
  EXPECT_EQ(RotateAt(first, kInstalled + days(59)), first);
  const Certificates second = RotateAt(first, kInstalled + days(60));
  EXPECT_NE(second.serving, first.serving);
  EXPECT_EQ(second.Bundle(), first.Bundle());
}

TEST(Rotation, ForYearsAReplicaOrAnApiServerMayBeOneStepBehind) {
  Certificates before = RotateAt({}, kInstalled);
  int authorities = 1;
  for (Time now = kInstalled; now < kInstalled + days(800); now += days(5)) {
    const Certificates after = RotateAt(before, now);
    ASSERT_TRUE(Works(after.serving, after.Bundle(), now));
    ASSERT_TRUE(Works(after.serving, before.Bundle(), now));
    ASSERT_TRUE(Works(before.serving, after.Bundle(), now));
    ASSERT_EQ(RotateAt(after, now), after);
    if (after.authority != before.authority) ++authorities;
    before = after;
  }
  EXPECT_EQ(authorities, 4);
}

TEST(Rotation, AReplicaWhoseClockIsBehindDoesNotUndoTheSwitch) {
  const Time trusted = kInstalled + days(250);
  const Time settled = trusted + RotationPolicy().settling;
  const Certificates switched = RotateAt(RotateAt(RotateAt({}, kInstalled), trusted), settled);
  ASSERT_TRUE(kube::IsSignedBy(switched.serving.certificate, switched.authority.certificate));
  EXPECT_EQ(RotateAt(switched, settled - std::chrono::minutes(5)), switched);
}

TEST(Rotation, ReplicasWithDifferentNamesAgreeOnOneCertificate) {
  const Certificates both = RotateAt(RotateAt({}, kInstalled), kInstalled, "::1");
  EXPECT_THAT(kube::Inspect(both.serving)->hosts, ElementsAre("a.svc", "::1"));
  EXPECT_EQ(RotateAt(both, kInstalled), both);
}

TEST(Rotation, WhateverIsDamagedOrExpiredIsReplaced) {
  const Certificates good = RotateAt({}, kInstalled);
  Certificates wrong_key = good;
  wrong_key.serving.key = good.authority.key;
  EXPECT_EQ(RotateAt(wrong_key, kInstalled).authority, good.authority);
  EXPECT_TRUE(kube::Inspect(RotateAt(wrong_key, kInstalled).serving));

  Certificates no_authority = good;
  no_authority.authority.certificate = "junk";
  const Certificates mended = RotateAt(no_authority, kInstalled);
  EXPECT_TRUE(Works(mended.serving, mended.Bundle(), kInstalled));

  const Certificates revived = RotateAt(good, kInstalled + days(1000));
  EXPECT_TRUE(Works(revived.serving, revived.Bundle(), kInstalled + days(1000)));
  EXPECT_EQ(revived.previous_authority, kube::KeyPair());
}

}  // namespace
}  // namespace berth::webhooks
