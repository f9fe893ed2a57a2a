#pragma once

#include <ostream>
#include <string_view>

#include "cli/calendar/chart.h"
#include "cli/output/console.h"

// The ways to show a calendar. None reads a clock or the cluster.
namespace berth::cli {

void DrawInTerminal(const Chart& chart, const Console& console);
void DrawAsSvg(const Chart& chart, std::ostream& out);

// These two leave out no window.
void ListWindows(const Agenda& agenda, const Console& console);
void PrintAgendaAsData(const Agenda& agenda, std::string_view format, std::ostream& out);

}  // namespace berth::cli
