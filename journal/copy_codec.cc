#include "journal/copy_codec.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"

// NOLINTBEGIN(readability-identifier-naming): the library looks for these names.
template <>
struct nlohmann::adl_serializer<berth::Time> {
  static void to_json(json& out, berth::Time time) { out = time.time_since_epoch().count(); }
  static void from_json(const json& in, berth::Time& time) {
    time = berth::Time(berth::Duration(in.get<int64_t>()));
  }
};

template <>
struct nlohmann::adl_serializer<std::optional<berth::Time>> {
  static void to_json(json& out, std::optional<berth::Time> time) {
    if (time) out = *time;
  }
  static void from_json(const json& in, std::optional<berth::Time>& time) {
    if (!in.is_null()) time = in.get<berth::Time>();
  }
};

namespace berth::journal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, kind, ns, name, uid, event, node, message, at)
// In a rollout, the other replica may be of a release that knows no `lent`.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Level, ns, reservation, peer, resource, held,
                                                claimed, offloaded, hourly_cost, lent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Span, source, since, until, level)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Period, id, since, until, gap_cause, dropped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt, period, continues, entries, spans)
// NOLINTEND(readability-identifier-naming)

namespace {

// Unlike JSON, CBOR keeps every byte of a message and every bit of a cost.
std::string ToCbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

template <typename T>
Result<T> FromCbor(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<T>();
  } catch (const nlohmann::json::exception& error) {
    return Fail("its answer is malformed: {}", error.what());
  }
}

}  // namespace

std::string EncodeCopyRequest(const CopyRequest& request) {
  nlohmann::json json = {{"key", request.key}};
  if (const std::optional<Bookmark>& it = request.bookmark) {
    json["bookmark"] = {{"period", it->period}, {"at", it->at}, {"continues", it->continues}};
  }
  return codec::Dump(json);
}

// Anybody can send one, so it goes through the parser that is made for that.
Result<CopyRequest> DecodeCopyRequest(std::string_view text) {
  codec::Document document;
  const Result<codec::Value> root = document.Parse(text);
  if (!root) return Fail(root.error());
  CopyRequest request{(*root)["key"].String()};
  if (const codec::Value it = (*root)["bookmark"]) {
    request.bookmark = {it["period"].Integer(), Time(Duration(it["at"].Integer())),
                        it["continues"].Bool()};
  }
  if (!document.errors().empty()) return Fail("{}", api::ToString(document.errors()));
  return request;
}

std::string EncodePeriods(const std::vector<Period>& periods) { return ToCbor(periods); }

Result<std::vector<Period>> DecodePeriods(std::string_view bytes) {
  return FromCbor<std::vector<Period>>(bytes);
}

std::string EncodeExcerpt(const Excerpt& excerpt) { return ToCbor(excerpt); }

Result<Excerpt> DecodeExcerpt(std::string_view bytes) { return FromCbor<Excerpt>(bytes); }

}  // namespace berth::journal
