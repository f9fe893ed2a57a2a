#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "api/codec/value.h"
#include "base/result.h"
#include "scheduler/config/extender_config.h"
#include "scheduler/framework/profile.h"
#include "scheduler/queue/queue.h"

namespace berth::scheduler {

// What Berth takes from a KubeSchedulerConfiguration.
struct Configuration {
  std::vector<ProfilePtr> profiles;
  std::vector<ExtenderConfig> extenders;
  Queue::Backoff backoff;
  api::FieldErrors warnings;

  std::set<std::string> ProfileNames() const;
};

// Whether an object is meant as one, even if its apiVersion or its kind is wrong.
bool IsConfiguration(codec::Value object);

// Errors and warnings go to the object's Document, which should be strict.
void ValidateConfiguration(codec::Value object);

// From a file's text. The error lists all that is wrong.
Result<Configuration> ParseConfiguration(std::string_view yaml);

}  // namespace berth::scheduler
