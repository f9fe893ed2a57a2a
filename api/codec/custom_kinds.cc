#include "api/codec/custom_kinds.h"

#include "api/codec/capacity_share.h"
#include "api/codec/offer.h"
#include "api/codec/offer_policy.h"
#include "api/codec/reservation.h"
#include "api/codec/reservation_schedule.h"
#include "api/codec/scheduler_profile.h"

namespace berth::codec {
namespace {

template <typename T>
void DescribeBlank(Fields& fields) {
  T blank;
  fields.Visit(blank);
}

template <typename T>
constexpr CustomKind kCustom{T::kKind, [](Value object) { Decode<T>(object); }, DescribeBlank<T>};

}  // namespace

// The API server sends the webhook only those that config/default/webhook.yaml lists.
std::span<const CustomKind> CustomKinds() {
  static constexpr std::array kAll = {
      kCustom<api::Reservation>,         kCustom<api::ReservationPolicy>,
      kCustom<api::ReservationSchedule>, kCustom<api::SchedulerProfile>,
      kCustom<api::Advertisement>,       kCustom<api::ResourceOffer>,
      kCustom<api::OfferPolicy>,         kCustom<api::CapacityShare>};
  return kAll;
}

const CustomKind* FindCustomKind(Value object) {
  for (const CustomKind& it : CustomKinds()) {
    if (it.api_version == object["apiVersion"].View() && it.name == object["kind"].View())
      return &it;
  }
  return nullptr;
}

}  // namespace berth::codec
