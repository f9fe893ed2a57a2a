#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace berth::codec {

struct YamlDocument {
  int line = 1;  // Where it starts in the file.
  std::string json;
};

// Reads YAML as kubectl does: UTF-8, or UTF-16 with a byte-order mark, any line ending, several
// documents (empty ones are dropped), anchors, merge keys and YAML 1.1's plain scalars. A repeated
// key is an error. Nesting and alias expansion are bounded. Errors give the line but never the
// content, which may be a credential.
Result<std::vector<YamlDocument>> YamlToJson(std::string_view bytes);

}  // namespace berth::codec
