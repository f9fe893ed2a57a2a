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
    const std::vector<api::ImageId>& images = cycle.pod().spec->images;
    std::vector<int64_t> sums;  // By row.
    for (const api::ImageId image : images) {
      const ImageColumn& column = cycle.nodes().Image(image);
      if (column.nodes == 0) continue;
      const double spread =
          static_cast<double>(column.nodes) / static_cast<double>(cycle.nodes().count());
      sums.resize(column.sizes.size());
      Vectorized([spread, sizes = std::span(column.sizes), sums = std::span(sums)] {
        for (size_t row = 0; row < sums.size(); ++row) {
          sums[row] += RoundDown(ToDouble(sizes[row]) * spread);
        }
      });
    }
    if (sums.empty()) return;
    const int64_t least = int64_t{23} << 20;
    const int64_t most = (int64_t{1000} << 20) * std::ssize(images);
    for (size_t i = 0; i < nodes.size(); ++i) scores[i] = sums[nodes[i]];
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
