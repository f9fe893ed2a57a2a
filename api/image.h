#pragma once

#include <cstdint>
#include <string_view>

namespace berth::api {

// A hash of an image's name. Names are long and every node lists dozens, and a collision could
// only nudge a score.
using ImageId = uint64_t;

ImageId NodeImageId(std::string_view name);

// Takes a name without a tag to mean :latest.
ImageId PodImageId(std::string_view name);

struct NodeImage {
  ImageId id = 0;
  int64_t size = 0;

  auto operator<=>(const NodeImage&) const = default;
};

}  // namespace berth::api
