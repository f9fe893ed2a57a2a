#include "cli/explain/phrases.h"

#include <gtest/gtest.h>

namespace berth::cli {
namespace {

TEST(Phrases, ASchedulersMessageIsPutInPlainWords) {
  EXPECT_EQ(
      DescribeSchedulerMessage(
          "0/13 nodes are available: 1 Insufficient a.io/gpu, 1 node(s) had a.io/gpu reserved "
          "for other pods, 12 node(s) were unschedulable. preemption: 0/13 nodes are "
          "available: 13 Preemption is not helpful for scheduling."),
      "too little a.io/gpu (1 node); a.io/gpu reserved for other pods (1 node); cordoned (12 "
      "nodes)");
  EXPECT_EQ(DescribeSchedulerMessage("0/2 nodes are available: 2 too hot, says the extender."),
            "too hot, says the extender (2 nodes)");
  EXPECT_EQ(DescribeSchedulerMessage("0/1 nodes are available: 1 all reserved for other pods."),
            "all reserved for other pods (1 node)");
}

TEST(Phrases, AMessageAboutTheWholePodListsNoNodes) {
  for (const char* message :
       {"", "no nodes available to schedule pods", "0/1 nodes are available: ",
        "0/1 nodes are available: pod has unbound immediate claims, 2 of them."}) {
    EXPECT_FALSE(ListsNodes(message)) << message;
  }
}

}  // namespace
}  // namespace berth::cli
