#include <ranges>

#include <nlohmann/json.hpp>

#include "api/time.h"
#include "base/text.h"
#include "cli/calendar/views.h"
#include "cli/output/structured.h"
#include "cli/output/table.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

nlohmann::ordered_json EncodeCalendarWindow(const Window& window) {
  using Json = nlohmann::ordered_json;
  const auto time = [](std::optional<Time> it) { return it ? Json(api::FormatTime(*it)) : Json(); };
  const auto amounts = [](const api::Resources& resources) {
    Json json = Json::object();
    for (const auto& [name, amount] : resources) json[name] = amount;
    return json;
  };
  return {{"namespace", window.ns},
          {"name", window.name},
          {"schedule", window.schedule.empty() ? Json() : Json(window.schedule)},
          {"state", window.StateName()},
          {"start", time(window.start)},
          {"end", time(window.end)},
          {"atEnd", window.evicts ? "Evict" : "Keep"},
          {"slots", window.slots},
          {"resources", amounts(window.amounts)},
          {"slotsByNode", window.slots_by_node},
          {"lends", window.lends},
          {"lent", amounts(window.lent)},
          {"earliestStart", time(window.earliest_start)},
          {"message", window.why_refused}};
}

}  // namespace

void ListWindows(const Agenda& agenda, const Console& console) {
  const auto time = [&](std::optional<Time> it) {
    return it ? agenda.axis.Show(*it, "%F %H:%M") : "-";
  };
  const auto cell = [](const std::string& text) { return text.empty() ? "-" : Printable(text); };
  Table table({"NAMESPACE", "NAME", "STATE", "START", "END", "AT END", ">SLOTS", "IN ALL", "LENT",
               "EARLIEST", "NODES"});
  for (const Window& it : agenda.windows) {
    const auto nodes = it.slots_by_node | std::views::keys;
    table.Add({cell(it.ns), cell(it.name), std::string(it.StateName()), time(it.start),
               time(it.end), it.evicts ? "Evict" : "Keep", std::to_string(it.slots),
               cell(it.amounts.ToString()), cell(it.lent.ToString()),
               it.earliest_start ? agenda.axis.ShowRoundedUp(*it.earliest_start, "%F %H:%M") : "-",
               cell(ShowList({nodes.begin(), nodes.end()}))});
  }
  table.Print(console.out);
}

void PrintAgendaAsData(const Agenda& agenda, std::string_view format, std::ostream& out) {
  auto windows = nlohmann::ordered_json::array();
  for (const Window& window : agenda.windows) windows.push_back(EncodeCalendarWindow(window));
  PrintStructured({{"from", api::FormatTime(agenda.axis.from)},
                   {"until", api::FormatTime(agenda.axis.until)},
                   {"windows", std::move(windows)},
                   {"later", agenda.later}},
                  format, out);
}

}  // namespace berth::cli
