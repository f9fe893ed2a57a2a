#include "api/codec/json_stream.h"

#include <algorithm>

namespace berth::codec {
namespace {

// The length of the object that `text` starts with, if that is JSON.
size_t LengthOfFirstObject(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '{') {
      ++depth;
    } else if (text[i] == '}' && --depth == 0) {
      return i + 1;
    }
  }
  return text.size();
}

}  // namespace

std::vector<JsonText> SplitJsonStream(std::string_view text) {
  std::vector<JsonText> objects;
  int line = 1;
  const auto skip = [&](size_t bytes) {
    line += static_cast<int>(std::ranges::count(text.substr(0, bytes), '\n'));
    text.remove_prefix(std::min(bytes, text.size()));
  };
  while (true) {
    // With the byte-order marks that `cat` leaves.
    skip(text.find_first_not_of(" \t\r\n\xEF\xBB\xBF"));
    if (text.empty()) return objects;
    if (text[0] != '{') return {};
    objects.push_back({line, text.substr(0, LengthOfFirstObject(text))});
    skip(objects.back().json.size());
  }
}

}  // namespace berth::codec
