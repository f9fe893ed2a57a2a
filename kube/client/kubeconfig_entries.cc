#include "kube/client/kubeconfig_entries.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "base/file.h"
#include "kube/client/kubeconfig_file.h"
#include "kube/client/proxy.h"
#include "kube/http/base64.h"

namespace berth::kube {
namespace {

using codec::Value;
using std::filesystem::path;

path FileAt(Value field, const path& folder) {
  return field.View().empty() ? path() : folder / field.View();
}

std::string ClusterInfo(Value cluster, const Endpoint& endpoint) {
  nlohmann::json info = {{"server", cluster["server"].String()}};
  for (const char* key : {"tls-server-name", "proxy-url"}) {
    if (cluster[key]) info[key] = cluster[key].String();
  }
  if (endpoint.skip_verification) info["insecure-skip-tls-verify"] = true;
  if (!endpoint.authorities.empty()) {
    info["certificate-authority-data"] = EncodeBase64(endpoint.authorities);
  }
  for (const Value extension : cluster["extensions"].Items()) {
    if (extension["name"].View() == "client.authentication.k8s.io/exec") {
      info["config"] = nlohmann::json::parse(extension["extension"].Json(), nullptr, false);
    }
  }
  return codec::Dump(info);
}

Result<ExecPlugin> DecodeExecPlugin(Value exec, const path& folder) {
  constexpr std::array<std::string_view, 3> kModes = {"IfAvailable", "Never", "Always"};
  ExecPlugin plugin{.api_version = exec["apiVersion"].String(),
                    .command = exec["command"].String(),
                    .arguments = exec["args"].Strings(),
                    .install_hint = exec["installHint"].String(),
                    .interactive = exec["interactiveMode"].OneOf<ExecPlugin::Interactive>(kModes)};
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    return FailAt(exec["apiVersion"], "must be client.authentication.k8s.io/v1 or v1beta1");
  }
  if (plugin.command.empty()) return FailAt(exec["command"], "is required");
  // A bare name is looked up on the PATH.
  if (plugin.command.find('/') != std::string::npos) plugin.command = folder / plugin.command;
  for (const Value variable : exec["env"].Items()) {
    plugin.environment[variable["name"].String()] = variable["value"].String();
  }
  return plugin;
}

HttpHeaders DecodeImpersonation(Value user) {
  HttpHeaders headers;
  const auto add = [&headers](const std::string& name, Value value) {
    if (!value.View().empty()) headers.emplace_back("Impersonate-" + name, value.View());
  };
  add("User", user["as"]);
  add("Uid", user["as-uid"]);
  for (const Value group : user["as-groups"].Items()) add("Group", group);
  for (const auto& [key, values] : user["as-user-extra"].Fields()) {
    for (const Value value : values.Items()) add("Extra-" + EscapeUrl(key), value);
  }
  return headers;
}

}  // namespace

Result<Endpoint> DecodeCluster(Value cluster, const path& folder) {
  const std::string server = cluster["server"].String();
  Result<Url> url =
      Url::Parse(server.find("://") == std::string::npos ? "https://" + server : server);
  if (!url) return FailAt(cluster["server"], url.error().message);

  Result<std::string> authorities = InlineData(cluster["certificate-authority-data"]);
  if (!authorities) return Fail(authorities.error());
  const Value file = cluster["certificate-authority"];
  if (authorities->empty() && !file.View().empty()) {
    authorities = ReadFile(FileAt(file, folder));
    if (!authorities) return FailAt(file, authorities.error().message);
    if (authorities->empty()) return FailAt(file, "the file is empty");
  }

  const Value insecure = cluster["insecure-skip-tls-verify"];
  Endpoint endpoint{.url = std::move(*url),
                    .authorities = std::move(*authorities),
                    .server_name = cluster["tls-server-name"].String(),
                    .skip_verification = insecure.Bool()};
  if (endpoint.skip_verification && !endpoint.authorities.empty()) {
    return FailAt(insecure, "can't be set together with a certificate authority");
  }
  if (const Value text = cluster["proxy-url"]; !text.View().empty()) {
    Result<Url> proxy = ParseProxyUrl(text.View());
    if (!proxy) return FailAt(text, proxy.error().message);
    endpoint.proxy = std::move(*proxy);
  }
  return endpoint;
}

Result<UserConfig> DecodeUser(Value user, const path& folder, Value cluster,
                              const Endpoint& endpoint) {
  if (user["auth-provider"]) {
    return FailAt(user["auth-provider"], "is not supported: use the provider's exec plugin");
  }
  Result<std::string> certificate = InlineData(user["client-certificate-data"]);
  if (!certificate) return Fail(certificate.error());
  Result<std::string> key = InlineData(user["client-key-data"]);
  if (!key) return Fail(key.error());

  UserConfig config{.token = user["token"].String(),
                    .token_file = FileAt(user["tokenFile"], folder),
                    .impersonation = DecodeImpersonation(user)};
  if (certificate->empty()) config.certificate_file = FileAt(user["client-certificate"], folder);
  if (key->empty()) config.key_file = FileAt(user["client-key"], folder);
  config.certificate = {std::move(*certificate), std::move(*key)};

  // As for kubectl, a token or a certificate makes a plugin unnecessary.
  if (!config.token.empty() || !config.token_file.empty() || !config.certificate_file.empty() ||
      !config.certificate.certificate.empty()) {
    return config;
  }
  if (user["password"]) {
    return FailAt(user["password"], "is not supported: use a token or a certificate");
  }
  if (const Value exec = user["exec"]) {
    Result<ExecPlugin> plugin = DecodeExecPlugin(exec, folder);
    if (!plugin) return Fail(plugin.error());
    if (exec["provideClusterInfo"].Bool()) plugin->cluster_json = ClusterInfo(cluster, endpoint);
    config.exec = std::move(*plugin);
  }
  return config;
}

}  // namespace berth::kube
