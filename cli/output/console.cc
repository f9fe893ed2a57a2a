#include "cli/output/console.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>

#include <fmt/format.h>
#include <sys/ioctl.h>

#include "base/text.h"

namespace berth::cli {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool IsTerminal(int descriptor) { return isatty(descriptor) == 1 && Variable("TERM") != "dumb"; }

}  // namespace

Console Console::OfProcess() {
  Console console{.out = std::cout,
                  .err = std::cerr,
                  .colour = IsTerminal(STDOUT_FILENO) && Variable("NO_COLOR").empty(),
                  .shows_progress = IsTerminal(STDERR_FILENO)};
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
    console.width = std::clamp<size_t>(size.ws_col, 40, 100);
  }
  return console;
}

std::string Console::Paint(Style style, std::string_view text) const {
  constexpr std::array kCodes = {0, 1, 2, 32, 33, 31};
  if (!colour || style == Style::kPlain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<size_t>(style)), text);
}

void Console::Say(std::string_view text, std::string_view lead, Style style) const {
  const std::string safe = Printable(text);
  std::string margin(lead);
  std::string line;
  const auto flush = [&] {
    out << margin << Paint(style, line) << '\n';
    margin.assign(WidthOf(lead), ' ');
    line.clear();
  };
  for (const std::string_view word : Split(safe, ' ')) {
    if (!line.empty() && WidthOf(lead) + WidthOf(line) + 1 + WidthOf(word) > width) flush();
    line.append(line.empty() ? "" : " ").append(word);
  }
  flush();
}

void Console::Warn(std::string_view text) const { err << "warning: " << Printable(text) << '\n'; }

void Console::Complain(std::string_view text) const {
  err << "error: ";
  for (const std::string_view line : Split(text, '\n')) err << Printable(line) << '\n';
}

size_t WidthOf(std::string_view text) {
  size_t width = 0;
  bool in_escape = false;
  for (const char byte : text) {
    in_escape |= byte == '\x1b';
    if (!in_escape && (byte & 0xC0) != 0x80) ++width;
    in_escape &= byte != 'm';
  }
  return width;
}

}  // namespace berth::cli
