#include "api/image.h"

#include <functional>
#include <string>

namespace berth::api {

ImageId NodeImageId(std::string_view name) { return std::hash<std::string_view>()(name); }

ImageId PodImageId(std::string_view name) {
  const size_t last = name.find_last_of(":/");
  const bool tagged = last != std::string_view::npos && name[last] == ':';
  return tagged ? NodeImageId(name) : NodeImageId(std::string(name) + ":latest");
}

}  // namespace berth::api
