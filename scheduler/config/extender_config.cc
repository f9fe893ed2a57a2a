#include "scheduler/config/extender_config.h"

#include <limits>
#include <set>

#include "kube/http/base64.h"
#include "kube/http/url.h"
#include "scheduler/config/go_duration.h"

namespace berth::scheduler {
namespace {

std::optional<std::string_view> CheckExtendedResource(std::string_view name) {
  const bool is_native = name.find('/') == name.npos || name.find("kubernetes.io/") != name.npos;
  if (is_native || name.starts_with("requests.")) {
    return "must be an extended resource, such as example.com/device";
  }
  return api::CheckQualifiedName(name);
}

ExtenderConfig::Pem DecodePem(codec::Value data, codec::Value file) {
  const Result<std::string> text = kube::DecodeBase64(data.View());
  if (!text) data.Reject("Invalid value: " + text.error().message);
  return {text.value_or(""), file.String()};
}

void DecodeTls(codec::Value entry, ExtenderConfig& config) {
  const codec::Value tls = entry["tlsConfig"];
  tls.AllowOnly(
      {"insecure", "serverName", "certFile", "keyFile", "caFile", "certData", "keyData", "caData"});
  config.skips_verification = tls["insecure"].Bool();
  config.server_name = tls["serverName"].String();
  config.authorities = DecodePem(tls["caData"], tls["caFile"]);
  config.certificate = DecodePem(tls["certData"], tls["certFile"]);
  config.key = DecodePem(tls["keyData"], tls["keyFile"]);
  if (entry["enableHTTPS"].Bool() && !config.skips_verification && !tls["caData"] &&
      !tls["caFile"]) {
    entry["enableHTTPS"].Warn(
        "unlike kube-scheduler, Berth verifies the extender's certificate, by the system's "
        "authorities; otherwise give tlsConfig a caFile, or insecure: true");
  }
}

ExtenderConfig DecodeExtender(codec::Value entry, std::set<std::string>& managed) {
  entry.AllowOnly({"urlPrefix", "filterVerb", "prioritizeVerb", "preemptVerb", "bindVerb", "weight",
                   "httpTimeout", "nodeCacheCapable", "ignorable", "managedResources",
                   "enableHTTPS", "tlsConfig"});
  ExtenderConfig config;
  config.url_prefix = entry["urlPrefix"].Required().String();
  if (const auto url = kube::Url::Parse(config.url_prefix); !url && entry["urlPrefix"]) {
    entry["urlPrefix"].Reject("Invalid value: " + url.error().message);
  }
  config.filter_verb = entry["filterVerb"].String();
  config.prioritize_verb = entry["prioritizeVerb"].String();
  config.preempt_verb = entry["preemptVerb"].String();
  config.bind_verb = entry["bindVerb"].String();
  config.weight = config.prioritize_verb.empty() ? entry["weight"].Integer()
                                                 : entry["weight"].Required().IntegerIn(
                                                       1, std::numeric_limits<int32_t>::max());
  config.timeout = GoDurationIn(entry["httpTimeout"]).value_or(Duration());
  if (config.timeout <= Duration()) config.timeout = std::chrono::seconds(5);
  config.is_node_cache_capable = entry["nodeCacheCapable"].Bool();
  config.is_ignorable = entry["ignorable"].Bool();
  config.managed_resources = entry["managedResources"].Map([&](codec::Value it) {
    it.AllowOnly({"name", "ignoredByScheduler"});
    const std::string name = it["name"].Required().Name(CheckExtendedResource);
    if (!managed.insert(name).second) it["name"].Invalid("is managed twice");
    return Extender::ManagedResource{name, it["ignoredByScheduler"].Bool()};
  });
  DecodeTls(entry, config);
  return config;
}

}  // namespace

std::vector<ExtenderConfig> DecodeExtenders(codec::Value extenders) {
  std::set<std::string> managed;
  bool has_binder = false;
  return extenders.Map([&](codec::Value entry) {
    ExtenderConfig config = DecodeExtender(entry, managed);
    if (!config.bind_verb.empty() && std::exchange(has_binder, true)) {
      entry["bindVerb"].Invalid("only one extender may bind");
    }
    return config;
  });
}

}  // namespace berth::scheduler
