#include <CLI/CLI.hpp>

#include "testing/bench/calendar/answers.h"
#include "testing/bench/calendar/week.h"

int main(int argc, char** argv) {
  namespace bench = berth::scheduler::bench;
  CLI::App app("Measures the calendar in the scheduler's core, on a simulated clock");
  app.option_defaults()->always_capture_default();
  app.require_subcommand(1);

  bench::FullCalendar size;
  CLI::App* answers = app.add_subcommand("answers", "Time requests and pods in a full calendar");
  answers->add_option("--nodes", size.nodes, "Each of eight GPUs")->check(CLI::Range(10, 100'000));
  answers->add_option("--bookings", size.bookings)->check(CLI::Range(1, 50'000));
  answers->add_option("--questions", size.questions, "Timed requests")->check(CLI::Range(1, 1'500));
  answers->add_option("--seed", size.seed);
  answers->callback([&] { bench::TimeAnswers(size); });

  uint64_t seed = 1;
  CLI::App* week = app.add_subcommand("week", "Replay a week of bookings and jobs on 512 GPUs");
  week->add_option("--seed", seed);
  week->callback([&] { bench::ReplayWeek(seed); });

  CLI11_PARSE(app, argc, argv);
}
