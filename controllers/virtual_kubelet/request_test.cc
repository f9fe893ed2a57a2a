#include "controllers/virtual_kubelet/request.h"

#include <gtest/gtest.h>

namespace berth::virtual_kubelet {
namespace {

TEST(PodRequest, PassesOnOnlyTheParametersOfALog) {
  const auto request =
      PodRequest::Parse("/containerLogs/shop/web/app?follow=true&container=other&tailLines=3");
  ASSERT_TRUE(request);
  EXPECT_EQ(request->pod_key, "shop/web");
  EXPECT_EQ(request->log_query, "container=app&follow=true&tailLines=3");
}

TEST(PodRequest, KnowsNoOtherPath) {
  for (const char* target :
       {"", "/metrics", "/containerLogs/shop/../app", "/containerLogs/a/b/c&d", "/run/a/b/c"}) {
    EXPECT_FALSE(PodRequest::Parse(target)) << target;
  }
}

}  // namespace
}  // namespace berth::virtual_kubelet
