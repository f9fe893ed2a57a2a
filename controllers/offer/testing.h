#pragma once

// What the unit tests of this folder build their cases from.

#include <chrono>
#include <string>

#include "api/offer.h"

namespace berth::offer {

inline constexpr Time kTestNow{std::chrono::hours(500'000)};

inline api::Quantity QuantityOf(std::string_view text) {
  return api::Quantity::Parse(text).value();
}

// A valid offer whose name, UID and cluster are all `id`.
inline api::Offer MakeOffer(const std::string& id, std::string_view cpu_price = "1") {
  return {.meta = {.name = id, .uid = id, .generation = 1, .created = kTestNow},
          .spec = {.cluster_id = id,
                   .kubeconfig = {.name = id},
                   .expires_at = kTestNow + std::chrono::hours(1),
                   .capacity = {{"cpu", QuantityOf("8")}},
                   .terms = {.prices = {{"cpu", QuantityOf(cpu_price)}}}}};
}

}  // namespace berth::offer
