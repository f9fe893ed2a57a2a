#pragma once

#include <functional>
#include <string_view>

#include "api/codec/value.h"
#include "base/result.h"

namespace berth::cli {

// One object in a file, valid during the call. Its errors are its own.
struct FiledObject {
  int line = 1;  // Where its document starts.
  std::string_view api_version;
  std::string_view kind;  // Its List's, if it has none itself.
  codec::Value value;
};

// Every object in a file's text, with Lists taken apart. Unlike ParseManifests it is made for
// dumps: JSON is read at full speed, and may be the output of several commands end to end.
Result<> ForEachObject(std::string_view text, const std::function<void(const FiledObject&)>& visit);

}  // namespace berth::cli
