#include "webhooks/past_window.h"

#include "api/codec/reservation.h"
#include "api/time.h"

namespace berth::webhooks {
namespace {

// In a document of its own, so that what is wrong with it is not said of the request.
api::Reservation DecodedApart(codec::Value object) {
  codec::Document document;
  return codec::Decode<api::Reservation>(document.Parse(object.Json()).value());
}

}  // namespace

void CheckWindowIsNotOver(codec::Value object, std::optional<codec::Value> old, Time now) {
  if (object["kind"].View() != api::Reservation::kKind.name ||
      object["apiVersion"].View() != api::Reservation::kKind.api_version ||
      !object.errors().empty()) {
    return;
  }
  api::Reservation wanted = DecodedApart(object);
  if (!old) wanted.meta.created = now;
  const Time end = wanted.Expiry().value_or(Time::max());
  if (end > now || !(wanted.spec.firm || wanted.spec.start_at)) return;

  const codec::Value spec = object["spec"];
  const std::string over = "the window ended at " + api::FormatTime(end);
  const char* field = wanted.spec.expires_at ? "expiresAt"
                      : wanted.spec.start_at ? "startAt"
                                             : "ttl";
  if (old) {
    const api::Reservation before = DecodedApart(*old);
    if (before.spec.start_at == wanted.spec.start_at) {
      if (before.Expiry().value_or(Time::max()) > now) return;
      if (before.Expiry() == end) return spec[field].Warn(over + ", so this edit holds nothing");
      if (!wanted.spec.expires_at) field = "ttl";
    }
  }
  spec[field].Invalid(fmt::format("{}, and it is now {}", over, api::FormatTime(now)));
}

}  // namespace berth::webhooks
