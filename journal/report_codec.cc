#include "journal/report_codec.h"

#include <cstdlib>

#include <nlohmann/json.hpp>

#include "api/codec/value.h"
#include "api/time.h"

namespace berth::journal {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 2> kTopicNames = {"history", "usage"};

std::string Serialise(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <typename T>
Result<T> Deserialise(std::string_view text, T (*decode)(codec::Value)) {
  codec::Document document;
  Result<T> decoded = document.Parse(text).map(decode);
  if (!document.errors().empty()) return Fail("{}", api::ToString(document.errors()));
  return decoded;
}

Json JsonOf(const Entry& entry) {
  return {{"time", api::FormatMicroTime(entry.at)},
          {"kind", entry.kind},
          {"namespace", entry.ns},
          {"name", entry.name},
          {"uid", entry.uid},
          {"event", entry.event},
          {"node", entry.node},
          {"message", entry.message}};
}

Json JsonOf(const UsageRow& row) {
  return {{"namespace", row.ns},
          {"reservation", row.reservation},
          {"peer", row.peer},
          {"resource", row.resource},
          {"unit", row.unit},
          {"heldHours", row.held},
          {"claimedHours", row.claimed},
          {"lentHours", row.lent},
          {"idleHours", row.idle},
          {"offloadedHours", row.offloaded},
          {"cost", row.cost}};
}

Json JsonOf(const Gap& gap) {
  return {{"since", api::FormatMicroTime(gap.since)},
          {"until", api::FormatMicroTime(gap.until)},
          {"cause", gap.cause},
          {"dropped", gap.dropped}};
}

template <typename T>
Json JsonOf(const std::vector<T>& items) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(JsonOf(item));
  return array;
}

Time MomentIn(codec::Value value) { return value.Required().Time().value_or(Time()); }
double NumberIn(codec::Value value) { return std::strtod(value.Json().c_str(), nullptr); }

Entry EntryIn(codec::Value it) {
  return {it["kind"].String(),    it["namespace"].String(), it["name"].String(),
          it["uid"].String(),     it["event"].String(),     it["node"].String(),
          it["message"].String(), MomentIn(it["time"])};
}

UsageRow UsageIn(codec::Value it) {
  return {it["namespace"].String(),     it["reservation"].String(), it["peer"].String(),
          it["resource"].String(),      it["unit"].String(),        NumberIn(it["heldHours"]),
          NumberIn(it["claimedHours"]), NumberIn(it["idleHours"]),  NumberIn(it["offloadedHours"]),
          NumberIn(it["cost"]),         NumberIn(it["lentHours"])};
}

Gap GapIn(codec::Value it) {
  return {MomentIn(it["since"]), MomentIn(it["until"]), it["cause"].String(),
          it["dropped"].Integer()};
}

Report ReportIn(codec::Value it) {
  return {.topic = it["usage"] ? Query::Topic::kUsage : Query::Topic::kHistory,
          .since = MomentIn(it["since"]),
          .until = MomentIn(it["until"]),
          .entries = it["entries"].Map(EntryIn),
          .truncated = it["truncated"].Bool(),
          .usage = it["usage"].Map(UsageIn),
          .gaps = it["gaps"].Map(GapIn)};
}

Request RequestIn(codec::Value it) {
  const Query defaults;
  return {it["key"].String(),
          {.topic = it["topic"].OneOf<Query::Topic>(kTopicNames),
           .since = it["since"].Time(),
           .until = it["until"].Time(),
           .ns = it["namespace"].String(),
           .kind = it["kind"].String(),
           .name = it["name"].String(),
           .node = it["node"].String(),
           .limit = it["limit"].Integer(defaults.limit),
           .by = it["by"].String(defaults.by)}};
}

}  // namespace

std::string EncodeRequest(const Request& request) {
  const Query& query = request.query;
  Json json = {{"key", request.key},    {"topic", kTopicNames.at(static_cast<size_t>(query.topic))},
               {"namespace", query.ns}, {"kind", query.kind},
               {"name", query.name},    {"node", query.node},
               {"limit", query.limit},  {"by", query.by}};
  if (query.since) json["since"] = api::FormatMicroTime(*query.since);
  if (query.until) json["until"] = api::FormatMicroTime(*query.until);
  return Serialise(json);
}

Result<Request> DecodeRequest(std::string_view text) { return Deserialise(text, RequestIn); }

Json ToJson(const Report& report) {
  Json json = {{"since", api::FormatMicroTime(report.since)},
               {"until", api::FormatMicroTime(report.until)}};
  if (report.topic == Query::Topic::kHistory) {
    json["entries"] = JsonOf(report.entries);
    json["truncated"] = report.truncated;
  } else {
    json["usage"] = JsonOf(report.usage);
  }
  json["gaps"] = JsonOf(report.gaps);
  return json;
}

std::string EncodeReport(const Report& report) { return Serialise(ToJson(report)); }

Result<Report> DecodeReport(std::string_view text) { return Deserialise(text, ReportIn); }

}  // namespace berth::journal
