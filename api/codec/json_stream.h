#pragma once

#include <string_view>
#include <vector>

namespace berth::codec {

struct JsonText {
  int line;
  std::string_view json;
};

// Cuts up the output of several commands, end to end. None unless the whole text looks like JSON
// objects; whether they are valid is for a parser to say.
std::vector<JsonText> SplitJsonStream(std::string_view text);

}  // namespace berth::codec
