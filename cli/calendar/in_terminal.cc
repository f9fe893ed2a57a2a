#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "cli/calendar/views.h"
#include "cli/output/table.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

constexpr size_t kRefusalsShown = 5;

struct Pen {
  char letter = ' ';
  Style style = Style::kPlain;
};

Pen PenFor(Chart::Look look) {
  constexpr std::array<Pen, 6> kPens = {{{'.', Style::kFaint},
                                         {'~', Style::kCaution},
                                         {'x', Style::kBad},
                                         {'-', Style::kPlain},
                                         {'=', Style::kGood},
                                         {'#', Style::kGood}}};
  return kPens.at(static_cast<size_t>(look));
}

// The number of columns before `time`, of which the last may be a part.
double ColumnAt(Time time, const TimeAxis& axis, size_t columns) {
  // Rounded, or an error in the last digit would give a bar a column that it doesn't touch.
  return std::round(axis.Fraction(time) * static_cast<double>(columns) * 1e6) / 1e6;
}

std::string RulerOf(const TimeAxis& axis, size_t columns) {
  constexpr int kLabelColumns = 8;
  std::string ruler;
  for (const TimeAxis::Tick& tick : axis.Ticks(static_cast<int>(columns) / kLabelColumns)) {
    const auto column = static_cast<size_t>(ColumnAt(tick.at, axis, columns));
    if (column < ruler.size() || column + 1 + tick.label.size() > columns) continue;
    ruler.resize(column, ' ');
    ruler += "|" + tick.label;
  }
  return ruler;
}

// A bar gets every column that it touches, so that no short window goes unseen.
std::string StripOf(const Chart::Lane& lane, const TimeAxis& axis, size_t columns,
                    const Console& console) {
  std::vector<Pen> cells(columns);
  for (const Chart::Bar& bar : lane.bars) {
    const size_t first =
        std::min(static_cast<size_t>(ColumnAt(bar.start, axis, columns)), columns - 1);
    const auto last = static_cast<size_t>(std::ceil(ColumnAt(bar.end, axis, columns)));
    for (size_t i = first; i < std::max(last, first + 1); ++i) cells[i] = PenFor(bar.look);
  }
  std::string strip;
  for (auto run = cells.begin(); run != cells.end();) {
    const auto end =
        std::find_if(run, cells.end(), [&](Pen it) { return it.letter != run->letter; });
    strip += console.Paint(run->style, std::string(end - run, run->letter));
    run = end;
  }
  return strip;
}

std::string SkylineOf(const std::vector<int64_t>& load, int64_t full) {
  constexpr std::array kHeights = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string skyline;
  for (const int64_t level : load) {
    const double share = level > 0 ? static_cast<double>(level) / static_cast<double>(full) : 0;
    skyline += kHeights.at(static_cast<size_t>(std::ceil(share * (kHeights.size() - 1))));
  }
  return skyline;
}

void PrintLanes(const Chart& chart, const Console& console) {
  const Agenda& agenda = chart.agenda;
  const auto show = [&](int64_t it) { return it == 0 ? "-" : ShowAmount(agenda.resource, it); };
  const int64_t peak = chart.Load(chart.drawn, 1).front();
  const bool has_loans = std::ranges::any_of(chart.lanes, &Chart::Lane::lent);
  const size_t longest_label = console.width / 3;

  size_t label_width = std::string_view("In all").size();
  size_t amount_width = std::max<size_t>(show(peak).size(), 4);
  for (const Chart::Lane& lane : chart.lanes) {
    label_width = std::max(label_width, WidthOf(Abridged(lane.label, longest_label)));
    amount_width = std::max({amount_width, show(lane.peak).size(), show(lane.lent).size()});
  }
  const size_t taken = label_width + 2 + (amount_width + 2) * (has_loans ? 2 : 1);
  // In twelves, so that a column is a round time.
  const size_t columns =
      std::max<size_t>((console.width - std::min(taken, console.width)) / 12, 1) * 12;

  const auto with_or_without_loans = [&](Table::Row row) {
    if (!has_loans) row.erase(row.begin() + 2);
    return row;
  };
  Table table(with_or_without_loans({"", ">PEAK", ">LENT", RulerOf(agenda.axis, columns)}));
  for (const Chart::Lane& lane : chart.lanes) {
    const std::string strip = lane.crowd.empty()
                                  ? StripOf(lane, agenda.axis, columns, console)
                                  : SkylineOf(chart.Load(lane.crowd, columns), lane.peak);
    table.Add(with_or_without_loans(
        {Abridged(lane.label, longest_label), show(lane.peak), show(lane.lent), strip}));
  }
  table.Add(with_or_without_loans(
      {console.Paint(Style::kBold, "In all"), show(peak), "",
       SkylineOf(chart.Load(chart.drawn, columns), std::max(peak, agenda.capacity))}));
  table.Print(console.out);
}

void PrintKey(const Chart& chart, const Console& console) {
  std::vector<std::string> entries;
  for (const Chart::Look look : chart.LooksInUse()) {
    entries.push_back(
        fmt::format("{} {}", PenFor(look).letter, Chart::kLookNames.at(static_cast<size_t>(look))));
  }
  if (!entries.empty()) console.Say(Join(entries, ", "), "", Style::kFaint);
}

void PrintRefusals(const Chart& chart, const Console& console) {
  size_t refusals = 0;
  for (const Window* it : chart.drawn) {
    if (!it->IsRefused() || ++refusals > kRefusalsShown) continue;
    console.Say(
        fmt::format(
            "{}/{} {}: {}", it->ns, it->name,
            it->state == Window::State::kOverbooked ? "is overbooked" : "is not booked as it asks",
            it->earliest_start
                ? "it could start " + chart.agenda.axis.ShowRoundedUp(*it->earliest_start)
                : it->why_refused),
        "- ");
  }
  if (refusals > kRefusalsShown) {
    console.Say(fmt::format("And {} more; -o wide lists all.", refusals - kRefusalsShown), "- ");
  }
}

}  // namespace

void DrawInTerminal(const Chart& chart, const Console& console) {
  const Agenda& agenda = chart.agenda;
  const std::string stretch =
      fmt::format("from {} for {}", agenda.axis.Show(agenda.axis.from, "%a %F %H:%M %Z"),
                  ShowSpan(agenda.axis.until - agenda.axis.from));
  if (chart.lanes.empty()) {
    console.Say(fmt::format("Nothing is booked, held or wanted {}.", stretch));
  } else {
    const std::string what = agenda.capacity > 0 ? ShowAmountOf(agenda.resource, agenda.capacity)
                                                 : std::string(ShowResource(agenda.resource));
    console.Say(fmt::format("{}, {}", what, stretch), "", Style::kBold);
    console.out << '\n';
    PrintLanes(chart, console);
    console.out << '\n';
    PrintKey(chart, console);
    PrintRefusals(chart, console);
  }
  for (const std::string& remark : chart.remarks) console.Say(remark);
}

}  // namespace berth::cli
