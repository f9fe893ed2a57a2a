#pragma once

#include <ostream>
#include <string>
#include <string_view>

namespace berth::cli {

enum class Style { kPlain, kBold, kFaint, kGood, kCaution, kBad };

// Where a command for people writes, and what that place can show.
struct Console {
  // Standard output and error. Colour is for a terminal only, and never with NO_COLOR.
  static Console OfProcess();

  // `text` must be Printable already.
  std::string Paint(Style style, std::string_view text) const;

  // Prints users' text too, safely, wrapped at `width`. The first line starts with `lead`, and
  // the others with as many spaces.
  void Say(std::string_view text, std::string_view lead = {}, Style style = Style::kPlain) const;
  void Warn(std::string_view text) const;
  void Complain(std::string_view text) const;

  std::ostream& out;
  std::ostream& err;
  bool colour = false;
  bool shows_progress = false;  // `err` is a terminal.
  size_t width = 80;
};

// The terminal columns that text takes, counting one for each character and none for Paint.
size_t WidthOf(std::string_view text);

}  // namespace berth::cli
