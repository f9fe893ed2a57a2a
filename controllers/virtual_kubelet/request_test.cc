#include "controllers/virtual_kubelet/request.h"

#include <gtest/gtest.h>

#include "api/offloading.h"

namespace berth::virtual_kubelet {
namespace {

std::string Translated(std::string_view target) {
  const auto request = PodRequest::Parse(target);
  return request ? request->pod_key + " " + request->subresource + "?" + request->query : "nothing";
}

TEST(PodRequest, PassesOnOnlyTheParametersOfALog) {
  EXPECT_EQ(Translated("/containerLogs/shop/web/app?follow=true&container=other&tailLines=3"),
            "shop/web log?container=app&follow=true&tailLines=3");
}

TEST(PodRequest, RenamesAKubeletsParametersAndKeepsEveryWordOfTheCommand) {
  EXPECT_EQ(Translated("/exec/shop/web/app?command=sh&command=&command=a+b%2B&error=1&input=1"
                       "&output=1&tty=1"),
            "shop/web exec?container=app&command=sh&command=&command=a%20b%2B&stderr=1&stdin=1"
            "&stdout=1&tty=1");
  EXPECT_EQ(Translated("/attach/shop/web/debugger-x7?output=1&command=sh"),
            "shop/web attach?container=debugger-x7&stdout=1");
  EXPECT_EQ(Translated("/portForward/shop/web?port=80,81&tty=1"),
            "shop/web portforward?ports=80%2C81");
  EXPECT_EQ(Translated("/portForward/shop/web"), "shop/web portforward?");
}

TEST(PodRequest, NoValueCanAddAParameterOrEndTheQuery) {
  EXPECT_EQ(Translated("/exec/shop/web/app?container=x&name=y&%63ontainer=z"
                       "&command=%26container%3Dx;#?%20HTTP/1.1%0D%0A"),
            "shop/web exec?container=app"
            "&command=%26container%3Dx%3B%23%3F%20HTTP%2F1.1%0D%0A");
}

TEST(PodRequest, KnowsNoOtherPath) {
  for (const char* target :
       {"", "/metrics", "/containerLogs/shop/../app", "/containerLogs/a/b/c&d", "/run/a/b/c",
        "/exec/a/b", "/exec/a/b/", "/exec/a/b/c/d", "/exec/a/b/..", "/exec/a/b%2F..%2Fc/d",
        "/exec/a/b/c%26container=d", "/exec//b/c", "x/exec/a/b/c", "/portForward/a/b/c",
        "/attach/a/b/c?tty=%"}) {
    EXPECT_EQ(Translated(target), "nothing") << target;
  }
}

TEST(MetricsRequest, NamesItsNodeOnlyInThePathThatTheNodeAdvertises) {
  const std::string path = api::ResourceMetricsPathOf("liqo-west");
  EXPECT_EQ(NodeOfMetricsRequest(path), "liqo-west");
  EXPECT_EQ(NodeOfMetricsRequest(path + "?only_cpu_and_memory=true"), "liqo-west");
  for (const char* target : {"", "/metrics/resource", "/nodes//metrics/resource",
                             "/nodes/../metrics/resource", "/nodes/a/metrics/resource/b"}) {
    EXPECT_FALSE(NodeOfMetricsRequest(target)) << target;
  }
}

}  // namespace
}  // namespace berth::virtual_kubelet
