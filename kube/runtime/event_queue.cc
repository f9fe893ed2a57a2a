#include "kube/runtime/event_queue.h"

#include <algorithm>

#include "api/codec/meta.h"
#include "api/time.h"
#include "base/text.h"
#include "kube/client/client.h"

namespace berth::kube {
namespace {

constexpr Duration kSeriesPeriod = std::chrono::seconds(10);
constexpr Duration kSeriesLife = std::chrono::minutes(6);
constexpr size_t kMostRestingSeries = 4096;
constexpr int kMostEventFailures = 8;
constexpr size_t kMaxNoteBytes = 1024;

// Unlike client-go's, it covers the note, so that a changed explanation is seen.
std::string SeriesKey(const api::ObjectMeta& regarding, const Event& event) {
  const std::string identity = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}\n{}", regarding.uid, regarding.Key(), static_cast<int>(event.type),
      event.reason, event.action, event.controller, event.note);
  return fmt::format("{:x}", std::hash<std::string>()(identity));
}

std::string EventName(std::string_view object_name, Time first_seen) {
  std::string_view prefix = object_name.substr(0, 200);
  prefix = prefix.substr(0, prefix.find_last_not_of(".-") + 1);
  if (api::CheckDnsSubdomain(prefix)) prefix = "event";
  return fmt::format("{}.{:x}", prefix, first_seen.time_since_epoch().count() * 1000);
}

bool MayPassLater(const Error& error) {
  return error.code == 0 || error.code == kUnauthorized || error.code == kTooManyRequests ||
         error.code >= 500;
}

}  // namespace

EventQueue::EventQueue(std::string instance)
    : instance_(std::move(instance)), due_({std::chrono::seconds(1), std::chrono::seconds(30)}) {}

bool EventQueue::Add(const api::Kind& kind, const api::ObjectMeta& regarding, Event event,
                     Time now) {
  ForgetOld(now);
  event.note.resize(Truncate(event.note, kMaxNoteBytes).size());
  const std::string key = SeriesKey(regarding, event);

  if (Series* series = api::Find(series_, key)) {
    ++series->count;
    series->last_seen = now;
    if (const auto place = std::exchange(series->resting, std::nullopt)) {
      resting_.erase(*place);
      due_.Add(key, std::max(now, *series->written + kSeriesPeriod));
    }
    return true;
  }

  if (series_.size() - resting_.size() >= kCapacity) return false;
  newest_ = std::max(now, newest_ + Duration(1));
  series_[key] = {kind,    regarding.ns, regarding.name, regarding.uid, std::move(event),
                  newest_, now};
  due_.Add(key, now);
  ++unwritten_;
  return true;
}

std::optional<EventQueue::Write> EventQueue::Take(Time now) {
  const std::optional<std::string> key = due_.Take(now);
  if (!key) return std::nullopt;
  const Series& series = series_.at(*key);
  Write write{.key = *key,
              .ns = series.ns.empty() ? "default" : series.ns,
              .name = EventName(series.object_name, series.first_seen),
              .create = !series.written,
              .count = series.count};
  write.body = Encode(series, write);
  return write;
}

bool EventQueue::Finish(const Write& write, const Result<>& outcome, Time now) {
  Series& series = series_.at(write.key);
  if (!outcome && MayPassLater(outcome.error()) && ++series.failures < kMostEventFailures) {
    due_.Failed(write.key, now);
    return true;
  }
  due_.Succeeded(write.key);
  if (write.create) --unwritten_;

  const int code = outcome ? 0 : outcome.error().code;
  if (!write.create && code == kNotFound) {  // The API server keeps Events for only an hour.
    series.written.reset();
    ++unwritten_;
    due_.Add(write.key, now);
    return true;
  }
  // A conflict means that an earlier attempt worked after all.
  if (!outcome && code != kConflict) {
    series_.erase(write.key);
    return false;
  }

  series.written = now;
  series.failures = 0;
  if (series.count > write.count) {
    due_.Add(write.key, now + kSeriesPeriod);
  } else {
    series.resting = resting_.insert(resting_.end(), write.key);
  }
  return true;
}

std::string EventQueue::Encode(const Series& series, const Write& write) const {
  const std::string repeats =
      series.count == 1 ? "null"
                        : fmt::format(R"({{"count":{},"lastObservedTime":"{}"}})", series.count,
                                      api::FormatMicroTime(series.last_seen));
  if (!write.create) return fmt::format(R"({{"series":{}}})", repeats);

  constexpr std::string_view kEvent =
      R"({{"apiVersion":"events.k8s.io/v1","kind":"Event","metadata":{{"name":{},"namespace":{}}},)"
      R"("eventTime":"{}","series":{},"type":"{}","reason":{},"action":{},"note":{},)"
      R"("reportingController":{},"reportingInstance":{},)"
      R"("regarding":{{"apiVersion":"{}","kind":"{}","namespace":{},"name":{},"uid":{}}}}})";
  const auto text = codec::DumpString;
  const Event& event = series.event;
  return fmt::format(
      kEvent, text(write.name), text(write.ns), api::FormatMicroTime(series.first_seen), repeats,
      event.type == Event::Type::kNormal ? "Normal" : "Warning", text(event.reason),
      text(event.action.empty() ? event.reason : event.action), text(event.note),
      text(event.controller), text(instance_), series.kind.api_version, series.kind.name,
      text(series.ns), text(series.object_name), text(series.object_uid));
}

void EventQueue::ForgetOld(Time now) {
  while (!resting_.empty() && (resting_.size() > kMostRestingSeries ||
                               series_.at(resting_.front()).last_seen + kSeriesLife < now)) {
    series_.erase(resting_.front());
    resting_.pop_front();
  }
}

}  // namespace berth::kube
