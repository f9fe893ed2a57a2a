#include "api/codec/scheduler_profile.h"

#include "api/codec/common_fields.h"

namespace berth::codec {
namespace {

constexpr Rules kPluginName{.min = 1, .max = 128};

void DescribePluginSet(Fields& fields) {
  std::vector<std::string> names;
  const auto plugin = [&](std::string& name) {
    fields.Required("name", "The plugin's name.", name, kPluginName);
    fields.Optional("weight", "What the plugin's score is multiplied by.", int64_t{}, {.min = 0});
  };
  fields.Optional("enabled", "Plugins to add, or to give another weight.", Each{names, plugin},
                  {.max = 64});
  fields.Optional("disabled", "Plugins to remove. The name \"*\" removes all the built-in ones.",
                  Each{names, plugin}, {.max = 64});
}

void DescribeProfileSpec(Fields& fields) {
  const auto points = [&] {
    for (const char* point :
         {"multiPoint", "preEnqueue", "queueSort", "preFilter", "filter", "postFilter", "preScore",
          "score", "reserve", "permit", "preBind", "bind", "postBind"}) {
      fields.Optional(point, "Changes to the built-in profile's plugins at this extension point.",
                      [&] { DescribePluginSet(fields); });
    }
  };
  std::vector<std::string> names;
  const auto config = [&](std::string& name) {
    fields.Required("name", "The plugin's name.", name, kPluginName);
    fields.Optional("args", "The plugin's arguments, which Berth's webhook checks field by field.",
                    std::string(), {.untyped = true, .type = "object"});
  };
  fields.Optional("plugins",
                  "The plugins to add or remove at each extension point. multiPoint stands for "
                  "every point that a plugin implements.",
                  points);
  fields.Optional("pluginConfig",
                  "Arguments for plugins. A plugin without an entry uses its defaults.",
                  Each{names, config}, {.max = 64, .unique_by = "name"});
  fields.Optional("percentageOfNodesToScore",
                  "Accepted as kube-scheduler accepts it. Berth always scores every node.",
                  int64_t{}, {.min = 0, .max = 100});
}

}  // namespace

void Describe(Fields& fields, api::SchedulerProfile& profile) {
  fields.Kind({.doc = "A SchedulerProfile adds a scheduler to Berth, or changes one, without a "
                      "restart. Pods choose it by giving its name as their schedulerName.",
               .short_names = {"sprof"},
               .columns = {kReadyColumn, kReasonColumn, kMessageColumn, kAgeColumn}});
  fields.Defaulted(
      "spec",
      "One entry of a KubeSchedulerConfiguration's profiles, merged over the built-in profile.",
      [&] { DescribeProfileSpec(fields); });
  profile.spec = fields["spec"] ? fields["spec"].Json() : "{}";
  fields.Optional("status", "Whether the profile is in use.", [&] {
    DescribeObservedGeneration(fields, profile.status.observed_generation);
    fields.Optional(
        "runningSpec",
        "The last good spec, as JSON. It stays in use across restarts while the spec has an error.",
        profile.status.running_spec);
    DescribeConditions(fields,
                       "Ready is True once pods are scheduled with this spec. If it is False, the "
                       "last good spec stays in use.",
                       profile.status.conditions);
  });
}

}  // namespace berth::codec
