#include "cli/journal_reports/options.h"

#include <algorithm>
#include <array>

#include "api/time.h"
#include "base/text.h"
#include "cli/model/reference.h"

namespace berth::cli {
namespace {

struct JournalKind {
  std::string_view name;
  std::array<std::string_view, 3> spellings;
};

constexpr std::array<JournalKind, 5> kJournalKinds = {{
    {"Pod", {"pod", "po", "pods"}},
    {"Reservation", {"rsv", "reservation", "reservations"}},
    {"ResourceOffer", {"offer", "resourceoffer", "resourceoffers"}},
    {"Advertisement", {"adv", "advertisement", "advertisements"}},
    {"Node", {"node", "no", "nodes"}},
}};

Result<> NarrowToObject(std::string_view object, journal::Query& query) {
  const std::vector<std::string_view> parts = Split(object, '/');
  if (parts.size() > 2 || parts.back().empty()) {
    return Fail("{} is not KIND/NAME, such as pod/web", Quote(object));
  }
  const std::string_view name = parts.size() == 2 ? parts[1] : "";
  if (const KindWithAlias* workload = FindKind(parts[0], kPodControllers)) {
    if (name.empty()) return Fail("name the workload, as in {}/web", workload->short_name);
    query.kind = workload->kind.name;
    query.name = name;
    return {};
  }
  std::vector<std::string_view> known;
  for (const JournalKind& kind : kJournalKinds) {
    known.push_back(kind.spellings[0]);
    if (std::ranges::count(kind.spellings, parts[0]) == 0) continue;
    if (kind.name == "Node") {
      if (name.empty()) return Fail("name the node, as in node/worker-1");
      query.node = name;
    } else {
      query.kind = kind.name;
      query.name = name;
    }
    if (kind.name == "Advertisement") query.ns.clear();
    return {};
  }
  std::ranges::transform(kPodControllers, std::back_inserter(known), &KindWithAlias::short_name);
  return Fail("the journal has no kind {}: {}", Quote(parts[0]), Suggest(parts[0], known));
}

Result<std::optional<Time>> ParseBound(std::string_view flag, const std::string& text, Time now) {
  if (text.empty()) return std::nullopt;
  if (const Result<Duration> age = ParseAge(text)) return now - *age;
  if (const Result<Time> time = api::ParseTime(text)) return *time;
  if (const Result<Time> midnight = api::ParseTime(text + "T00:00:00Z")) return *midnight;
  return Fail(
      "{} {} is not a time.\nUse an age (90m, 7d), a date (2027-01-04) or 2027-01-04T08:00:00Z.",
      flag, Quote(text));
}

}  // namespace

Result<journal::Query> QueryOf(journal::Query::Topic topic, const JournalOptions& options,
                               Time now) {
  const auto since = ParseBound("--since", options.since, now);
  if (!since) return Fail(since.error());
  const auto until = ParseBound("--until", options.until, now);
  if (!until) return Fail(until.error());
  if (*since && **since >= until->value_or(now)) {
    return Fail("--since must be before {}", *until ? "--until" : "now");
  }
  journal::Query query{.topic = topic,
                       .since = *since,
                       .until = *until,
                       .ns = options.all_namespaces ? "" : options.ns,
                       .limit = options.limit,
                       .by = options.by};
  if (options.object.empty()) return query;
  return NarrowToObject(options.object, query).map([&] { return query; });
}

bool IsAboutOneNamespace(const journal::Query& query) {
  return query.topic == journal::Query::Topic::kHistory && query.node.empty() &&
         query.kind != "Advertisement";
}

Result<Duration> ParseAge(std::string_view text) {
  if (const Duration age = api::ParseDuration(text).value_or(Duration()); age.count() > 0) {
    return age;
  }
  return Fail("must be a length of time, such as 12h or 30d");
}

}  // namespace berth::cli
