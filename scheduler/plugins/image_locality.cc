#include <algorithm>

#include "scheduler/framework/arithmetic.h"
#include "scheduler/framework/cycle.h"
#include "scheduler/framework/vectorized.h"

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
      Vectorized([=, sizes = std::span(column.sizes)] {
        for (size_t i = 0; i < nodes.size(); ++i) {
          scores[i] += RoundDown(ToDouble(sizes[nodes[i]]) * spread);
        }
      });
    }
    if (!any) return;
    const int64_t least = int64_t{23} << 20;
    const int64_t most = (int64_t{1000} << 20) * std::ssize(images);
    Vectorized([=] {
      for (int64_t& score : scores) {
        score = Percent(std::min(std::max(score, least), most) - least, most - least);
      }
    });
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
