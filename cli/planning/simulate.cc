#include "cli/planning/simulate.h"

#include <nlohmann/json.hpp>

#include "api/time.h"
#include "base/text.h"
#include "cli/output/progress.h"
#include "cli/output/structured.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "cli/planning/booking.h"
#include "cli/planning/forecast.h"

namespace berth::cli {
namespace {

using PodRun = std::span<const Forecast::Pod>;

std::vector<PodRun> ByWorkload(PodRun pods) {
  std::vector<PodRun> runs;
  while (!pods.empty()) {
    const auto end = std::ranges::find_if(pods, [&](const Forecast::Pod& it) {
      return it.workload != pods[0].workload || it.pod->meta.ns != pods[0].pod->meta.ns;
    });
    runs.emplace_back(pods.begin(), end);
    pods = {end, pods.end()};
  }
  return runs;
}

std::string MessageOf(const api::Reservation& reservation) {
  const api::Conditions& conditions = reservation.status.conditions;
  const api::Condition* it = api::FindCondition(conditions, api::kEditRefused);
  if (it == nullptr) it = api::FindCondition(conditions, "Ready");
  return it != nullptr ? it->message : "";
}

std::string_view PhaseNameOf(const api::Reservation& reservation) {
  return api::Reservation::kPhaseNames.at(static_cast<size_t>(reservation.status.phase));
}

std::map<std::string, int> SlotsByNode(const api::Reservation& reservation) {
  std::map<std::string, int> nodes;
  for (const auto& slot : reservation.status.slots) {
    if (slot.IsHeld()) ++nodes[slot.node];
  }
  if (!reservation.status.booking) return nodes;
  for (const std::string& node : reservation.status.booking->nodes) ++nodes[node];
  return nodes;
}

// Names them if that is short.
std::string ShowSpread(const std::map<std::string, int>& nodes) {
  constexpr size_t kWidest = 34;
  std::vector<std::string> parts;
  parts.reserve(nodes.size());
  for (const auto& [node, count] : nodes) {
    parts.push_back(Printable(node) + (nodes.size() > 1 ? fmt::format(" ({})", count) : ""));
  }
  const std::string text = Join(parts, ", ");
  return nodes.size() <= 1 || text.size() <= kWidest ? text : Count(std::ssize(nodes), "node");
}

void PrintVerdict(const Forecast& forecast, bool is_whole, const Console& console) {
  std::vector<std::string> parts;
  const auto whole =
      std::ranges::count_if(forecast.reservations, [](const auto& it) { return !FallsShort(*it); });
  if (!forecast.pods.empty()) {
    parts.push_back(
        fmt::format("{} of {}", forecast.CountPlaced(), Count(std::ssize(forecast.pods), "pod")));
  }
  if (!forecast.reservations.empty()) {
    parts.push_back(
        fmt::format("{} of {}", whole, Count(std::ssize(forecast.reservations), "Reservation")));
  }
  if (parts.empty()) {
    return console.Say(is_whole ? "The files have nothing to place." : "Nothing could be judged.");
  }
  const Style if_all_fits = is_whole ? Style::kGood : Style::kCaution;
  console.Say(fmt::format("{} would fit the cluster of {}{}.", ShowList(parts),
                          Count(static_cast<int64_t>(forecast.nodes), "node"),
                          is_whole ? "" : ", but not all could be judged"),
              "", forecast.AllFits() ? if_all_fits : Style::kBad);
}

void PrintPlacements(const Forecast& forecast, const Console& console) {
  Table table({"NAMESPACE", "NAME", ">PLACED", "NODES"});
  const auto add = [&](const std::string& ns, const std::string& name, int64_t wanted,
                       const std::map<std::string, int>& nodes) {
    int64_t placed = 0;
    for (const int count : nodes | std::views::values) placed += count;
    table.Add({Printable(ns), Printable(name),
               console.Paint(placed < wanted ? Style::kBad : Style::kPlain,
                             fmt::format("{}/{}", placed, wanted)),
               ShowSpread(nodes)});
  };
  for (const scheduler::ReservationPtr& it : forecast.reservations) {
    add(it->meta.ns, "Reservation/" + it->meta.name, it->spec.count, SlotsByNode(*it));
  }
  for (const PodRun run : ByWorkload(forecast.pods)) {
    std::map<std::string, int> nodes;
    for (const Forecast::Pod& it : run) {
      if (!it.fate.node.empty()) ++nodes[it.fate.node];
    }
    add(run[0].pod->meta.ns, run[0].workload, std::ssize(run), nodes);
  }
  console.out << '\n';
  table.Print(console.out);
}

// Empty unless the pod is a guest in reserved room.
std::string TermsOfGuest(const Simulation::Fate& fate, Time now) {
  const std::string until = fate.ends_at ? " until " + ShowMoment(*fate.ends_at, now) : "";
  if (!fate.lender.empty()) return "borrows from " + fate.lender + until;
  return fate.ends_at && fate.reservation.empty() ? "backfills" + until : "";
}

void PrintSection(std::string_view heading, const std::vector<std::string>& lines,
                  const Console& console) {
  if (!lines.empty()) console.out << '\n' << console.Paint(Style::kBold, heading) << '\n';
  for (const std::string& line : lines) console.Say(line, "  - ");
}

void PrintBookingsAndGuests(const Forecast& forecast, Time now, const Console& console) {
  std::vector<std::string> bookings;
  for (const scheduler::ReservationPtr& it : forecast.reservations) {
    if (!IsBooked(*it) || FallsShort(*it)) continue;
    bookings.push_back(fmt::format("Reservation/{}: {}", it->meta.name, DescribeBooking(*it, now)));
  }
  PrintSection("Would be booked", bookings, console);

  std::vector<std::string> guests;
  for (const PodRun run : ByWorkload(forecast.pods)) {
    std::map<std::string, int> counts;
    for (const Forecast::Pod& it : run) ++counts[TermsOfGuest(it.fate, now)];
    counts.erase("");
    for (const auto& [terms, count] : counts) {
      guests.push_back(fmt::format("{}{}: {}", run[0].workload,
                                   run.size() > 1 ? ", " + Count(count, "pod") : "", terms));
    }
  }
  PrintSection("Would use reserved room", guests, console);
}

void PrintEachPod(const Forecast& forecast, Time now, const Console& console) {
  Table table({"NAMESPACE", "POD", "NODE", "NOTE"});
  for (const auto& [pod, workload, fate, was_there] : forecast.pods) {
    const std::string note = was_there                  ? "stays"
                             : fate.reservation.empty() ? TermsOfGuest(fate, now)
                                                        : "in a slot of " + fate.reservation;
    table.Add({Printable(pod->meta.ns), Printable(pod->meta.name),
               fate.node.empty() ? "<none>" : Printable(fate.node), Printable(note)});
  }
  console.out << '\n';
  table.Print(console.out);
}

void PrintTrouble(const Forecast& forecast, Time now, const Console& console) {
  if (!forecast.AllFits())
    console.out << '\n' << console.Paint(Style::kBold, "Would not fit") << '\n';
  for (const scheduler::ReservationPtr& it : forecast.reservations) {
    if (!FallsShort(*it)) continue;
    const std::optional<Time> earliest = it->status.earliest_start;
    const bool is_later = it->spec.start_at && it->Start() > now;
    console.Say(
        fmt::format("Reservation/{}{}: {}{}", it->meta.name,
                    is_later ? ", at " + ShowMoment(it->Start(), now) : "", MessageOf(*it),
                    earliest ? " The earliest start is " + api::FormatTime(*earliest) + "." : ""),
        "  - ");
  }
  for (const PodRun run : ByWorkload(forecast.pods)) {
    std::map<std::string, int> reasons;
    for (const Forecast::Pod& it : run) {
      const std::string& why = it.fate.why_pending;
      if (it.fate.node.empty()) ++reasons[why.substr(0, why.find(" preemption: "))];
    }
    for (const auto& [why, count] : reasons) {
      console.Say(fmt::format("{}{}: {}", run[0].workload,
                              run.size() > 1 ? ", " + Count(count, "pod") : "", why),
                  "  - ");
    }
  }
  if (!forecast.evicted.empty())
    console.out << '\n' << console.Paint(Style::kBold, "Would be evicted") << '\n';
  for (const Forecast::Pod& it : forecast.evicted) {
    console.Say(fmt::format("{}, for {}", it.pod->meta.Key(), it.fate.evicted_for), "  - ");
  }
  if (!forecast.displaced.empty())
    console.out << '\n' << console.Paint(Style::kBold, "Would lose slots") << '\n';
  for (const scheduler::ReservationPtr& it : forecast.displaced) {
    console.Say(fmt::format("Reservation {}: {}", it->meta.Key(), MessageOf(*it)), "  - ");
  }
}

nlohmann::ordered_json EncodeForecast(const Forecast& forecast, size_t invalid_objects,
                                      const std::set<std::string>& unjudged) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const auto time = [](std::optional<Time> it) { return it ? Json(api::FormatTime(*it)) : Json(); };
  Json report = {{"fits", forecast.AllFits() && invalid_objects == 0 && unjudged.empty()},
                 {"nodes", forecast.nodes},
                 {"invalidObjects", invalid_objects},
                 {"unjudged", unjudged},
                 {"pods", Json::array()},
                 {"reservations", Json::array()},
                 {"evicted", Json::array()},
                 {"displaced", Json::array()}};
  for (const auto& [pod, workload, fate, was_there] : forecast.pods) {
    report["pods"].push_back({{"namespace", pod->meta.ns},
                              {"name", pod->meta.name},
                              {"workload", workload},
                              {"node", or_null(fate.node)},
                              {"stays", was_there},
                              {"reservation", or_null(fate.reservation)},
                              {"lender", or_null(fate.lender)},
                              {"endsAt", time(fate.ends_at)},
                              {"message", fate.why_pending}});
  }
  for (const scheduler::ReservationPtr& it : forecast.reservations) {
    report["reservations"].push_back({{"namespace", it->meta.ns},
                                      {"name", it->meta.name},
                                      {"phase", PhaseNameOf(*it)},
                                      {"count", it->spec.count},
                                      {"slotsByNode", SlotsByNode(*it)},
                                      {"booked", it->spec.firm ? Json(IsBooked(*it)) : Json()},
                                      {"earliestStart", time(it->status.earliest_start)},
                                      {"message", MessageOf(*it)}});
  }
  for (const Forecast::Pod& it : forecast.evicted) {
    report["evicted"].push_back({{"namespace", it.pod->meta.ns},
                                 {"name", it.pod->meta.name},
                                 {"for", it.fate.evicted_for}});
  }
  for (const scheduler::ReservationPtr& it : forecast.displaced) {
    report["displaced"].push_back(
        {{"namespace", it->meta.ns}, {"name", it->meta.name}, {"message", MessageOf(*it)}});
  }
  return report;
}

Forecast ForecastWithProgress(const SimulationInput& input, const Console& console) {
  Progress progress(console, Now());
  return Forecast::Of(input, [&](std::string_view what, size_t done, size_t all) {
    progress.Show(what, done, all, Now());
  });
}

}  // namespace

Result<ExitCode> Simulate(const SimulateOptions& options, const Console& console) {
  const Result<SimulationInput> input = SimulationInput::Load(options.input, console);
  if (!input) {
    console.Complain(input.error().message);
    return ExitCode::kWrongCall;  // So that 1 always means an answer.
  }
  const Forecast forecast = ForecastWithProgress(*input, console);
  if (input->berth.is_down()) {
    console.Warn(input->berth.Notice());
    console.Warn("the answer is for when it is back");
  }
  std::set<std::string> unjudged = input->unjudged;
  for (const scheduler::ReservationPtr& it : forecast.expired) {
    std::string why =
        fmt::format("Reservation {} has expired, and was not tried; use --at with a time before {}",
                    it->meta.Key(), api::FormatTime(it->status.expires_at.value_or(input->now)));
    // One in a dump is only part of the scenery.
    if (input->applied.contains(it->meta.uid)) {
      unjudged.insert(std::move(why));
    } else {
      console.Warn(why);
    }
  }
  for (const std::string& why : unjudged) console.Complain(why);
  if (IsStructured(options.output)) {
    PrintStructured(EncodeForecast(forecast, input->invalid_objects, unjudged), options.output,
                    console.out);
  } else {
    PrintVerdict(forecast, unjudged.empty() && input->invalid_objects == 0, console);
    if (!forecast.pods.empty() || !forecast.reservations.empty())
      PrintPlacements(forecast, console);
    if (options.output == "wide" && !forecast.pods.empty())
      PrintEachPod(forecast, input->now, console);
    PrintBookingsAndGuests(forecast, input->now, console);
    PrintTrouble(forecast, input->now, console);
  }
  if (!forecast.AllFits() || input->invalid_objects != 0) return ExitCode::kFailure;
  return unjudged.empty() ? ExitCode::kSuccess : ExitCode::kWrongCall;
}

}  // namespace berth::cli
