#include <algorithm>

#include <fmt/ostream.h>

#include "base/text.h"
#include "cli/calendar/views.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

// It brings its own paper, so it is legible even on a page whose theme is not the system's.
constexpr std::string_view kSvgStyle = R"(<style>
text { font: 12px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 15px; font-weight: 600 } .strong { font-weight: 600 } .end { text-anchor: end }
.faint { fill: #59636e } .paper { fill: #fff; stroke: #d1d9e0 }
.grid { stroke: #eaeef2 } .midnight { stroke: #d1d9e0 } .now { stroke: #1f2328 }
.limit { stroke: #59636e; stroke-dasharray: 4 3 } .load { fill: #0969da; fill-opacity: .3 }
rect.booked { fill: #0969da } rect.held { fill: #1a7f37 } text.booked, text.held { fill: #fff }
rect.wanted { fill: #f0f2f4; stroke: #818b98; stroke-dasharray: 4 3 }
rect.refused { fill: #ffebe9; stroke: #cf222e; stroke-dasharray: 4 3 }
rect.lent { fill: #fae8a8 } rect.stay { fill: #818b98; fill-opacity: .45 }
text.refused { fill: #cf222e }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc } .faint { fill: #9198a1 } .paper { fill: #0d1117; stroke: #3d444d }
.grid { stroke: #1c222b } .midnight { stroke: #3d444d } .now { stroke: #f0f6fc }
.limit { stroke: #9198a1 } .load { fill: #4493f8; fill-opacity: .4 }
rect.booked { fill: #1f6feb } rect.held { fill: #238636 }
rect.wanted { fill: #1c222b } rect.lent { fill: #5c4610 }
rect.refused { fill: #2d1619; stroke: #f85149 } text.refused { fill: #ff7b72 }
}
</style>
)";

// Safe in an element or an attribute. Printable has seen to what XML forbids, but for these two.
std::string AsXml(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kEscapes = {
      {{"&", "&amp;"},
       {"<", "&lt;"},
       {">", "&gt;"},
       {"\"", "&quot;"},
       {"\uFFFE", "?"},
       {"\uFFFF", "?"}}};
  std::string xml = Printable(text);
  for (const auto& [raw, escaped] : kEscapes) {
    for (size_t at = xml.find(raw); at != std::string::npos; at = xml.find(raw, at + 1)) {
      xml.replace(at, raw.size(), escaped);
    }
  }
  return xml;
}

class Picture {
 public:
  Picture(const Chart& chart, std::ostream& out)
      : chart_(chart), agenda_(chart.agenda), out_(out) {}

  void Draw() {
    const double height = KeyTop() + kLine * static_cast<double>(chart_.remarks.size() + 1) + 10;
    const std::string title = fmt::format("Who has {} when", ShowResource(agenda_.resource));
    fmt::print(out_,
               R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
               R"(viewBox="0 0 {0} {1}" role="img">)"
               "\n<title>{2}</title>\n{3}",
               kWidth, height, AsXml(title), kSvgStyle);
    Box("paper", 0.5, 0.5, kWidth - 1, height - 1);
    Text("title", kMargin, 30, title);
    Text("faint end", kRight, 30,
         fmt::format("{} to {}", agenda_.axis.Show(agenda_.axis.from),
                     agenda_.axis.Show(agenda_.axis.until, "%a %F %H:%M %Z")));
    DrawGrid();
    for (double top = kLanesTop; const Chart::Lane& lane : chart_.lanes) {
      DrawLane(lane, top);
      top += kLaneHeight;
    }
    DrawLoad();
    DrawKey();
    out_ << "</svg>\n";
  }

 private:
  static constexpr double kWidth = 880;
  static constexpr double kMargin = 20;
  static constexpr double kLeft = 190;  // Of the axis.
  static constexpr double kRight = kWidth - kMargin;
  static constexpr double kLanesTop = 72;
  static constexpr double kLaneHeight = 30;
  static constexpr double kBarHeight = 22;
  static constexpr double kLoadHeight = 56;
  static constexpr double kLine = 20;
  static constexpr double kLetterWidth = 6.2;  // On the generous side, as fonts differ.
  static constexpr size_t kLongestLabel = 26;

  static std::string_view ClassOf(Chart::Look look) {
    constexpr std::array kClasses = {"stay", "lent", "refused", "wanted", "held", "booked"};
    return kClasses.at(static_cast<size_t>(look));
  }
  static double WidthOfText(std::string_view text) {
    return kLetterWidth * static_cast<double>(WidthOf(text));
  }

  double X(Time time) const { return kLeft + agenda_.axis.Fraction(time) * (kRight - kLeft); }
  double LoadTop() const {
    return kLanesTop + kLaneHeight * static_cast<double>(chart_.lanes.size()) + kLine;
  }
  double KeyTop() const { return LoadTop() + kLoadHeight + kLine; }
  std::string Amount(int64_t amount) const { return ShowAmount(agenda_.resource, amount); }

  void Box(std::string_view style, double x, double y, double width, double height) {
    fmt::print(out_,
               R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="4"/>)"
               "\n",
               style, x, y, width, height);
  }
  void Line(std::string_view style, double x1, double y1, double x2, double y2) {
    fmt::print(out_, "<path class=\"{}\" d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\"/>\n", style, x1, y1, x2,
               y2);
  }
  void Text(std::string_view style, double x, double y, std::string_view text) {
    fmt::print(out_, "<text class=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\">{}</text>\n", style, x, y,
               AsXml(text));
  }

  void DrawGrid() {
    const double bottom = LoadTop() + kLoadHeight;
    for (const TimeAxis::Tick& tick : agenda_.axis.Ticks(12)) {
      const double x = X(tick.at);
      Line(tick.is_midnight ? "midnight" : "grid", x, kLanesTop - 22, x, bottom);
      if (x + WidthOfText(tick.label) > kRight) continue;
      Text(tick.is_midnight ? "strong" : "faint", x + 4, kLanesTop - 10, tick.label);
    }
    if (agenda_.now <= agenda_.axis.from || agenda_.now >= agenda_.axis.until) return;
    Line("now", X(agenda_.now), kLanesTop - 4, X(agenda_.now), bottom + 4);
    Text("faint", X(agenda_.now) - 11, bottom + 15, "now");
  }

  // The fullest first.
  std::vector<std::string> CaptionsFor(const Chart::Bar& bar) const {
    if (bar.window == nullptr || bar.look == Chart::Look::kMayStay) return {};
    const Window& it = *bar.window;
    const int64_t lent = it.lent[agenda_.resource];
    if (bar.look == Chart::Look::kLent) return {Amount(lent) + " lent"};
    const std::string amount = Amount(it.amounts[agenda_.resource]);
    if (it.earliest_start) {
      return {amount + " · fits from " + agenda_.axis.ShowRoundedUp(*it.earliest_start, "%a %H:%M"),
              amount};
    }
    if (lent > 0 && it.start <= agenda_.now)
      return {amount + " · " + Amount(lent) + " lent", amount};
    if (it.start < bar.start || it.end != bar.end) return {amount};
    return {fmt::format("{} · {}–{}", amount, agenda_.axis.Show(bar.start, "%H:%M"),
                        agenda_.axis.Show(bar.end, "%H:%M")),
            amount};
  }

  void DrawBar(Chart::Look look, double x, double top, double width) {
    const double height = look == Chart::Look::kMayStay ? 4 : kBarHeight;
    Box(ClassOf(look), x, top + (kBarHeight - height) / 2, width, height);
  }

  void DrawLane(const Chart::Lane& lane, double top) {
    Text("", kMargin, top + 15, Abridged(lane.label, kLongestLabel));
    if (!lane.crowd.empty()) {
      DrawSkyline(lane.crowd, top + kBarHeight, kBarHeight / static_cast<double>(lane.peak));
      Text("faint end", kRight, top + 15, "at most " + Amount(lane.peak));
    }
    for (const Chart::Bar& bar : lane.bars) {
      const double width = std::max(X(bar.end) - X(bar.start) - 1, 2.0);
      DrawBar(bar.look, X(bar.start), top, width);
      const std::vector<std::string> captions = CaptionsFor(bar);
      const auto caption = std::ranges::find_if(
          captions, [&](const std::string& it) { return WidthOfText(it) + 10 <= width; });
      if (caption != captions.end()) Text(ClassOf(bar.look), X(bar.start) + 6, top + 15, *caption);
    }
  }

  // `scale` is the height of one unit.
  void DrawSkyline(const std::vector<const Window*>& windows, double bottom, double scale) {
    const std::vector<int64_t> load = chart_.Load(windows, static_cast<size_t>(kRight - kLeft));
    fmt::print(out_, R"(<path class="load" d="M{} {})", kLeft, bottom);
    for (size_t i = 0; i < load.size(); ++i) {
      if (i > 0 && load[i] == load[i - 1]) continue;
      fmt::print(out_, "H{}V{:.1f}", kLeft + static_cast<double>(i),
                 bottom - static_cast<double>(load[i]) * scale);
    }
    fmt::print(out_, "H{}V{}Z\"/>\n", kRight, bottom);
  }

  void DrawLoad() {
    const int64_t peak = chart_.Load(chart_.drawn, 1).front();
    const double scale =
        kLoadHeight / static_cast<double>(std::max<int64_t>({peak, agenda_.capacity, 1}));
    const double bottom = LoadTop() + kLoadHeight;
    DrawSkyline(chart_.drawn, bottom, scale);
    Line("midnight", kLeft, bottom, kRight, bottom);
    Text("strong", kMargin, LoadTop() + 24, "Booked or held");
    Text("faint", kMargin, LoadTop() + 42, "at most " + Amount(peak));
    if (agenda_.capacity == 0) return;
    const double limit = bottom - static_cast<double>(agenda_.capacity) * scale;
    Line("limit", kLeft, limit, kRight, limit);
    Text("faint end", kRight, limit - 5, "the nodes have " + Amount(agenda_.capacity));
  }

  void DrawKey() {
    double x = kLeft;
    for (const Chart::Look look : chart_.LooksInUse()) {
      const std::string_view name = Chart::kLookNames.at(static_cast<size_t>(look));
      const double height = look == Chart::Look::kMayStay ? 4 : 12;
      Box(ClassOf(look), x, KeyTop() + 10 - height / 2, 20, height);
      Text("faint", x + 26, KeyTop() + 14, name);
      x += WidthOfText(name) + 44;
    }
    for (double y = KeyTop() + 14; const std::string& remark : chart_.remarks) {
      Text("faint", kLeft, y += kLine, remark);
    }
  }

  const Chart& chart_;
  const Agenda& agenda_;
  std::ostream& out_;
};

}  // namespace

void DrawAsSvg(const Chart& chart, std::ostream& out) { Picture(chart, out).Draw(); }

}  // namespace berth::cli
