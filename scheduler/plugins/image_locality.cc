#include <algorithm>

#include "scheduler/framework/cycle.h"

namespace berth::scheduler {
namespace {

class ImageLocality : public Plugin {
 public:
  // An image counts for less the fewer nodes have it, so that those don't draw every pod.
  void Score(const Cycle& cycle, Nodes nodes, Scores scores) const override {
    const std::vector<api::ImageId>& images = cycle.pod().spec.images;
    bool any = false;
    for (const api::ImageId image : images) {
      const ImageColumn& column = cycle.nodes().Image(image);
      if (column.nodes == 0) continue;
      any = true;
      const double spread =
          static_cast<double>(column.nodes) / static_cast<double>(cycle.nodes().count());
      for (size_t i = 0; i < nodes.size(); ++i) {
        const int64_t size =
            std::clamp<int64_t>(column.sizes[nodes[i]], 0, api::Resources::kMaxAmount);
        scores[i] += static_cast<int64_t>(static_cast<double>(size) * spread);
      }
    }
    if (!any) return;
    const int64_t least = int64_t{23} << 20;
    const int64_t most = (int64_t{1000} << 20) * std::ssize(images);
    for (int64_t& score : scores) {
      score = kMaxScore * (std::clamp(score, least, most) - least) / (most - least);
    }
  }
};

}  // namespace

PluginType ImageLocalityType() {
  return {.name = "ImageLocality",
          .doc = "Favours nodes that already have the pod's images.",
          .points = {Point::kScore},
          .weight = 1,
          .make = Make<ImageLocality>};
}

}  // namespace berth::scheduler
