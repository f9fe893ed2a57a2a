#pragma once

// The Kubernetes objects in a user's file, with Lists taken apart.

#include <functional>
#include <string>
#include <string_view>

#include "api/codec/value.h"
#include "base/result.h"

namespace berth::codec {

// One object in a file, valid during the call. Its errors are its own.
struct FiledObject {
  int line = 1;  // Where its document starts.
  std::string_view api_version;
  std::string_view kind;  // Its List's, if it has none itself.
  Value value;

  // With the apiVersion and kind that the items of a typed List leave out.
  std::string Json() const;
};

using ObjectVisitor = std::function<void(const FiledObject&)>;

// For what people write: a repeated key is an error.
Result<> ForEachManifest(std::string_view text, const ObjectVisitor& visit);

// For what may be a cluster's dump: JSON is read at full speed, without that check.
Result<> ForEachObject(std::string_view text, const ObjectVisitor& visit);

}  // namespace berth::codec
