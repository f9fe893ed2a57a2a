#include "cli/calendar/calendar.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "api/cron.h"
#include "api/time.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/calendar/views.h"

namespace berth::cli {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Calendar : public testing::Test {
 protected:
  std::string OfTheExample(CalendarOptions options, ExitCode expected = ExitCode::kSuccess) {
    options.paths = {"cli/calendar/testdata/example.yaml"};
    options.at = now;
    if (options.zone.empty()) options.zone = "UTC";
    out.str("");
    EXPECT_EQ(ShowCalendar(options, console), expected);
    return out.str();
  }

  Window Booking(std::string ns, std::string name, Duration from_now, Duration length) const {
    return {.ns = std::move(ns),
            .name = std::move(name),
            .state = Window::State::kBooked,
            .start = now + from_now,
            .end = now + from_now + length,
            .evicts = true,
            .slots = 1,
            .amounts = {{"nvidia.com/gpu", 8}}};
  }

  const Time now = api::ParseTime("2027-02-01T06:40:00Z").value();
  std::ostringstream out;
  std::ostringstream err;
  const Console console{out, err};
};

TEST_F(Calendar, ThePictureInTheDocsIsCurrent) {
  const std::string picture = OfTheExample({.output = "svg"});
  if (std::getenv("REGENERATE") != nullptr) std::ofstream("docs/calendar.svg") << picture;
  EXPECT_TRUE(ReadFile("docs/calendar.svg") == picture) << "run make generate";
}

TEST_F(Calendar, TheTerminalShowsWhatTheDocsSay) {
  EXPECT_THAT(ReadFile("docs/commands.md").value(), HasSubstr("\n" + OfTheExample({}) + "```"));
}

TEST_F(Calendar, FlagsNarrowItDown) {
  const auto names = [&](CalendarOptions options) {
    options.output = "json";
    std::vector<std::string> found;
    for (const auto agenda = nlohmann::json::parse(OfTheExample(options));
         const auto& it : agenda["windows"]) {
      found.push_back(fmt::format("{} {} {}", it.value("name", ""), it.value("state", ""),
                                  it["resources"].value("nvidia.com/gpu", 0)));
    }
    return found;
  };
  EXPECT_THAT(names({.ns = "shop"}), ElementsAre("inference Held 16", "demo Upcoming 8"));
  EXPECT_THAT(names({.node = "gpu-1"}), ElementsAre("train Booked 8", "finetune Booked 8"));
  EXPECT_THAT(names({.from = "2027-02-03T07:00", .span = "2h", .zone = "Europe/Berlin"}),
              ElementsAre("inference Held 16"));
  EXPECT_THAT(OfTheExample({.span = "9h"}), HasSubstr("Not shown: 5 later windows"));
  EXPECT_THAT(OfTheExample({.resource = "nvidia.com/gpus"}), HasSubstr("Nothing is booked"));
  EXPECT_THAT(err.str(), HasSubstr(R"(did you mean "nvidia.com/gpu"?)"));
}

TEST_F(Calendar, AWrongFlagIsNamed) {
  OfTheExample({.zone = "Europe/Berlim"}, ExitCode::kWrongCall);
  OfTheExample({.from = "soon"}, ExitCode::kWrongCall);
  OfTheExample({.span = "0s"}, ExitCode::kWrongCall);
  EXPECT_THAT(err.str(), AllOf(HasSubstr("--time-zone"), HasSubstr("--from"), HasSubstr("--for")));
}

TEST_F(Calendar, AnEditThatWasRefusedIsAWishBesideItsBooking) {
  api::Reservation edited{
      .spec = {.size = {{"cpu", 1000}}, .count = 5, .ttl = 3h, .start_at = now, .firm = true},
      .status = {.booking = {{{.start = now, .end = now + 1h, .count = 2, .size = {{"cpu", 1000}}},
                              {"a", "a"}}},
                 .conditions = {{"Booked", "True"}, {"EditRefused", "True", "NoRoom", "full"}}}};
  const auto shown = [&] {
    std::vector<std::string> lines;
    for (const Window& it : WindowsOf(edited)) {
      lines.push_back(fmt::format("{} {} {}h", it.StateName(), it.slots, (*it.end - now) / 1h));
    }
    return lines;
  };
  EXPECT_THAT(shown(), ElementsAre("Booked 2 1h", "NotBooked 5 3h"));
  edited.status.conditions = {{"Booked", "Unknown"}};
  EXPECT_THAT(shown(), ElementsAre("Waiting 5 3h")) << "nothing is promised yet";
  edited.status.phase = api::Reservation::Phase::kExpired;
  EXPECT_THAT(shown(), ElementsAre());
}

TEST_F(Calendar, BackToBackWindowsDoNotAddUpAndAShortOneIsSeen) {
  const Agenda agenda = Agenda::Of({Booking("a", "first", 1h, 1h), Booking("a", "second", 2h, 1h),
                                    Booking("a", "blink", 100h, 1s)},
                                   {}, {.now = now});
  const Chart chart = Chart::Of(agenda, 30);
  EXPECT_THAT(chart.Load(chart.drawn, 2), ElementsAre(8, 8));
  DrawInTerminal(chart, console);
  EXPECT_THAT(out.str(), testing::ContainsRegex("a/blink +8 +#\n"));
}

TEST_F(Calendar, TicksStayOnTheirHourWhenTheClocksChange) {
  const Time from = api::ParseTime("2027-03-27T23:00:00Z").value();
  const TimeAxis axis{from, from + 24h, api::FindTimeZone("Europe/Berlin").value()};
  std::vector<std::string> ticks;
  for (const TimeAxis::Tick& it : axis.Ticks(4)) {
    ticks.push_back(fmt::format("{}+{}", it.label, (it.at - from) / 1h));
  }
  EXPECT_THAT(ticks, ElementsAre("Sun 28+0", "06:00+5", "12:00+11", "18:00+17", "Mon 29+23"));
}

TEST_F(Calendar, UsersTextStaysText) {
  Window window = Booking("<b>&", "\x1b[2J\"", 1h, 1h);
  window.state = Window::State::kNotBooked;
  window.why_refused = "\x1b]0;title\a";
  window.amounts = {{"x/<script>", 1}};
  const Agenda agenda = Agenda::Of({window}, {}, {.now = now});
  DrawInTerminal(Chart::Of(agenda, 30), console);
  ListWindows(agenda, console);
  EXPECT_EQ(out.str().find_first_of("\x1b\a"), std::string::npos);
  out.str("");
  DrawAsSvg(Chart::Of(agenda, 30), out);
  EXPECT_THAT(out.str(), AllOf(HasSubstr("&lt;b&gt;&amp;/"), Not(HasSubstr("<script"))));
  EXPECT_EQ(out.str().find('\x1b'), std::string::npos);
}

TEST_F(Calendar, ARowThatReservationsShareShowsHowMuchTheyHave) {
  const Agenda agenda = Agenda::Of(
      {Booking("a", "long", 0h, 2h), Booking("a", "short", 1h, 1h), Booking("b", "alone", 0h, 1h)},
      {}, {.now = now});
  DrawInTerminal(Chart::Of(agenda, 2), console);
  EXPECT_THAT(out.str(), testing::ContainsRegex("\na +16 +(▄)+(█)+\nb +8 +#+\n"));
}

TEST_F(Calendar, TenThousandBookingsFitOnAScreen) {
  std::vector<Window> windows;
  windows.reserve(10'000);
  for (int i = 0; i < 10'000; ++i) {
    windows.push_back(Booking(fmt::format("a-team-with-a-very-long-name-{}", i % 200),
                              std::to_string(i), i * 1min, 1min + i % 7 * 1min));
  }
  const Agenda agenda = Agenda::Of(windows, {{"nvidia.com/gpu", 40'000}}, {.now = now});
  const Chart chart = Chart::Of(agenda, 30);
  ASSERT_EQ(chart.lanes.size(), 30);
  EXPECT_EQ(chart.lanes.back().label, "171 others");
  DrawInTerminal(chart, console);
  const std::string text = out.str();
  EXPECT_LE(Split(text, '\n').size(), 42);
  for (const std::string_view line : Split(text, '\n')) EXPECT_LE(WidthOf(line), 80) << line;
  out.str("");
  DrawAsSvg(chart, out);
  EXPECT_LT(out.str().size(), 300'000);
}

}  // namespace
}  // namespace berth::cli
