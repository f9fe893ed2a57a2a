#include "scheduler/config/profile_decoder.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/check.h"
#include "scheduler/config/args_decoder.h"
#include "scheduler/config/built_in.h"

namespace berth::scheduler {
namespace {

using PluginInstances = std::map<const PluginType*, std::shared_ptr<const Plugin>>;

std::unique_ptr<Plugin> MakeFromArgs(const PluginType& type, codec::Value args,
                                     UnknownPlugins policy) {
  ArgsDecoder decoder(args, {"apiVersion", "kind"});
  std::unique_ptr<Plugin> plugin = type.make(decoder);
  if (decoder.described() == 0) {
    if (args.Fields().empty()) return plugin;
    std::string detail = fmt::format("{} takes no args", type.name);
    policy == UnknownPlugins::kWarn ? args.Warn(detail) : args.Reject("Forbidden: " + detail);
    return plugin;
  }
  decoder.Finish();
  const std::string kind = fmt::format("{}Args", type.name);
  if (args["kind"].String(kind) != kind) {
    args["kind"].Invalid(fmt::format("must be {}, the plugin's name plus Args", kind));
  }
  if (args["apiVersion"].String(kConfigurationVersion) != kConfigurationVersion) {
    args["apiVersion"].Invalid(fmt::format("must be {}, or be left out", kConfigurationVersion));
  }
  return plugin;
}

// Args are checked even if their plugin is disabled.
PluginInstances DecodePluginConfig(codec::Value plugin_config, UnknownPlugins policy) {
  PluginInstances instances;
  std::set<std::string_view> names;
  for (const codec::Value item : plugin_config.Items()) {
    item.AllowOnly({"name", "args"});
    const codec::Value name = item["name"].Required();
    const PluginType* type = ProgramPlugins().Find(name.View());
    if (!names.insert(name.View()).second) {
      name.Invalid("is configured twice");
    } else if (type == nullptr) {
      ReportUnknownPlugin(name, policy);
    } else {
      instances[type] = MakeFromArgs(*type, item["args"], policy);
    }
  }
  return instances;
}

std::unique_ptr<Plugin> MakeWithDefaults(const PluginType& type) {
  codec::Document empty;
  ArgsDecoder decoder(*empty.Parse("{}"));
  return type.make(decoder);
}

ProfilePtr DecodeSchedulerProfile(std::string name, codec::Value spec) {
  spec.AllowOnly({"plugins", "pluginConfig", "percentageOfNodesToScore"});
  return DecodeProfile(std::move(name), spec, UnknownPlugins::kRefuse);
}

}  // namespace

void CheckPercentageOfNodesToScore(codec::Value parent) {
  const codec::Value percentage = parent["percentageOfNodesToScore"];
  if (percentage.IntegerIn(0, 100) % 100 != 0) percentage.Warn("ignored: Berth scores every node");
}

ProfilePtr DecodeProfile(std::string name, codec::Value entry, UnknownPlugins policy) {
  CheckPercentageOfNodesToScore(entry);
  const PluginsByPoint enabled = MergePlugins(entry["plugins"], policy);
  PluginInstances instances = DecodePluginConfig(entry["pluginConfig"], policy);
  if (!entry.errors().empty()) return nullptr;

  Profile profile{.name = std::move(name)};
  for (size_t point = 0; point < enabled.size(); ++point) {
    for (const auto& [type, weight] : enabled[point]) {
      std::shared_ptr<const Plugin>& instance = instances[type];
      if (!instance) instance = MakeWithDefaults(*type);
      if (!instance) {
        entry["pluginConfig"].Reject(fmt::format("Required value: {} needs args", type->name));
        return nullptr;
      }
      profile.points[point].push_back({type->name, instance, std::max<int64_t>(weight, 1)});
    }
  }
  return std::make_shared<Profile>(std::move(profile));
}

void WarnIfStockName(codec::Value profile_name) {
  if (!api::IsStockScheduler(profile_name.View())) return;
  profile_name.Warn("this takes the stock scheduler's place, so stop that first");
}

void ValidateSchedulerProfile(codec::Value object) {
  WarnIfStockName(object["metadata"]["name"]);
  DecodeSchedulerProfile(object["metadata"]["name"].String(), object["spec"]);
}

Result<ProfilePtr> ParseProfile(std::string name, std::string_view spec) {
  codec::Document document(codec::Document::Mode::kStrict);
  const Result<codec::Value> object = document.Parse(fmt::format(R"({{"spec":{}}})", spec));
  if (!object) return Fail(object.error());
  ProfilePtr profile = DecodeSchedulerProfile(std::move(name), (*object)["spec"]);
  if (!profile) return Fail("{}", api::ToString(document.errors()));
  return profile;
}

ProfilePtr BuiltInProfile() {
  const Result<ProfilePtr> profile = ParseProfile(std::string(kBuiltInProfile), "{}");
  if (!profile) Die(("a plugin can't be on by default: " + profile.error().message).c_str());
  return *profile;
}

}  // namespace berth::scheduler
