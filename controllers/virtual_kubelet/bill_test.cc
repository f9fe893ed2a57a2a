#include "controllers/virtual_kubelet/bill.h"

#include <gmock/gmock.h>

namespace berth::virtual_kubelet {
namespace {

TEST(Bill, ChargesEachNamespaceForEachResourceAtItsPrice) {
  Bill bill;
  bill.AddPod("ml", {{"cpu", 1500}, {"memory", 1 << 30}});
  bill.AddPod("ml", {{"cpu", 500}});
  bill.AddPod("shop", {});
  EXPECT_THAT(bill.Itemise("east", api::ParseResourceList("cpu=3,pods=0.25").value()),
              testing::ElementsAre(journal::Level{"ml", "", "east", "cpu", 0, 0, 2000, 6},
                                   journal::Level{"ml", "", "east", "memory", 0, 0, 1 << 30, 0},
                                   journal::Level{"ml", "", "east", "pods", 0, 0, 2, 0.5},
                                   journal::Level{"shop", "", "east", "pods", 0, 0, 1, 0.25}));
}

TEST(Bill, ChargesAReservationForItsPodsAndItsIdleRoom) {
  Bill bill;
  bill.AddPod("ml", {{"cpu", 1000}}, "train");
  bill.AddIdleRoom({.ns = "ml", .name = "train"}, {{"cpu", 3000}});
  EXPECT_THAT(bill.Itemise("east", api::ParseResourceList("cpu=2").value()),
              testing::Contains(journal::Level{"ml", "train", "east", "cpu", 0, 0, 1000, 8}));
}

}  // namespace
}  // namespace berth::virtual_kubelet
