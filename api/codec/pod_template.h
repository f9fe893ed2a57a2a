#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "api/codec/limit_range.h"
#include "api/codec/runtime_class.h"
#include "api/pod.h"

namespace berth::codec {

// What decides, beside its template, what a new pod is.
struct PodContext {
  std::string ns;
  api::StringMap labels;  // That its controller adds.
  std::vector<std::shared_ptr<const LimitRange>> limit_ranges;
  std::function<std::shared_ptr<const RuntimeClass>(const std::string& name)> find_runtime_class;
};

struct TemplatedPod {
  api::Pod pod;  // It has no name yet, and so lacks the claims that are named after it.
  std::vector<api::ClaimTemplate> claims;
};

// The pod that a template gives, with the defaults of LimitRanges and with its RuntimeClass. Fails
// if the API server would refuse the pod for that class.
Result<TemplatedPod> PodFromTemplate(std::string_view json, const PodContext& context);

}  // namespace berth::codec
