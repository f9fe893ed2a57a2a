#include "api/codec/node.h"

#include <algorithm>

#include "api/codec/meta.h"
#include "api/codec/placement.h"

namespace berth::codec {
namespace {

std::vector<api::NodeImage> DecodeImages(Value list) {
  std::vector<api::NodeImage> images;
  for (const Value image : list.Items()) {
    for (const Value name : image["names"].Items()) {
      images.push_back({api::NodeImageId(name.View()), image["sizeBytes"].Integer()});
    }
  }
  std::ranges::sort(images);
  images.shrink_to_fit();
  return images;
}

api::NodeFeatures DecodeFeatures(Value names) {
  api::NodeFeatures features;
  for (const Value name : names.Items()) {
    for (size_t i = 0; i < features.size(); ++i) {
      if (name.View() == api::kDeclaredFeatures[i].name) features.set(i);
    }
  }
  return features;
}

}  // namespace

template <>
api::Node Decode(Value object) {
  return {.meta = DecodeMeta(object["metadata"]),
          .unschedulable = object["spec"]["unschedulable"].Bool(),
          .taints = object["spec"]["taints"].Map(DecodeTaint),
          .allocatable = api::Resources(object["status"]["allocatable"].ResourceList()),
          .images = DecodeImages(object["status"]["images"]),
          .features = DecodeFeatures(object["status"]["declaredFeatures"])};
}

}  // namespace berth::codec
