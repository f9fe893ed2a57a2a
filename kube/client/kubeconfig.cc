#include "kube/client/kubeconfig.h"

#include <unistd.h>

#include <vector>

#include "base/file.h"
#include "base/text.h"
#include "kube/client/kubeconfig_entries.h"
#include "kube/client/kubeconfig_file.h"
#include "kube/client/proxy.h"

namespace berth::kube {
namespace {

using std::filesystem::path;

constexpr size_t kMaxKubeconfigBytes = 64 << 20;  // Some 10,000 clusters, with their keys.

// Several files as one: the first to define a name, or the current context, wins.
class MergedKubeconfig {
 public:
  Result<> Add(const path& file) {
    const Result<std::string> text = ReadFile(file, kMaxKubeconfigBytes);
    if (!text) return Fail(text.error());
    Result<KubeconfigFile> content = KubeconfigFile::Parse(*text);
    if (!content) return FailIn(file, content.error());
    sources_.push_back({std::filesystem::absolute(file), std::move(*content)});
    return {};
  }

  Result<ClientConfig> Resolve(const std::string& context) const {
    Result<ClientConfig> config = Decode(context.empty() ? CurrentContext() : context);
    // A value of the wrong type reads as absent, so it is the cause of whatever else went wrong.
    for (const Source& source : sources_) {
      const Result<> typed = source.content.CheckTypes();
      if (!typed) return FailIn(source.file, typed.error());
    }
    return config;
  }

 private:
  struct Source {
    path file;
    KubeconfigFile content;
  };
  struct Entry {
    path file;
    codec::Value value;
  };

  static tl::unexpected<Error> FailIn(const path& file, const Error& error) {
    return Fail("{}: {}", file.string(), error.message);
  }

  std::string Files() const {
    std::vector<std::string> names;
    names.reserve(sources_.size());
    for (const Source& source : sources_) names.push_back(source.file);
    return Join(names, ", ");
  }

  std::string CurrentContext() const {
    for (const Source& source : sources_) {
      if (std::string name = source.content.current_context(); !name.empty()) return name;
    }
    return "";
  }

  Result<Entry> Find(std::string_view section, std::string_view name) const {
    for (const Source& source : sources_) {
      if (const auto value = source.content.Find(section, name)) return Entry{source.file, *value};
    }
    return Fail("{}: there is no {} {}", Files(), section, Quote(name));
  }

  Result<ClientConfig> Decode(const std::string& context_name) const {
    if (context_name.empty()) return Fail("{}: no current-context is set: pass --context", Files());
    const Result<Entry> context = Find("context", context_name);
    if (!context) return Fail(context.error());
    const Result<Entry> cluster = Find("cluster", context->value["cluster"].View());
    if (!cluster) return Fail(cluster.error());
    Result<Endpoint> endpoint = DecodeCluster(cluster->value, cluster->file.parent_path());
    if (!endpoint) return FailIn(cluster->file, endpoint.error());
    ClientConfig config{.endpoint = std::move(*endpoint),
                        .ns = context->value["namespace"].String()};

    // As for kubectl, credentials are never sent without TLS.
    const std::string_view user_name = context->value["user"].View();
    if (user_name.empty() || !config.endpoint.url.tls) return config;
    const Result<Entry> entry = Find("user", user_name);
    if (!entry) return Fail(entry.error());
    Result<UserConfig> user =
        DecodeUser(entry->value, entry->file.parent_path(), cluster->value, config.endpoint);
    if (!user) return FailIn(entry->file, user.error());
    config.user = std::move(*user);
    return config;
  }

  std::vector<Source> sources_;
};

Result<ClientConfig> LoadFiles(const std::vector<path>& files, const std::string& context) {
  MergedKubeconfig merged;
  for (const path& file : files) {
    if (const Result<> added = merged.Add(file); !added) return Fail(added.error());
  }
  return merged.Resolve(context);
}

Result<ClientConfig> LoadInCluster(const ConfigSource& source) {
  const std::string host(api::Get(source.environment, "KUBERNETES_SERVICE_HOST"));
  const std::string_view port = api::Get(source.environment, "KUBERNETES_SERVICE_PORT");
  const bool ipv6 = host.find(':') != std::string::npos;
  Result<Url> url = Url::Parse(fmt::format("https://{}:{}", ipv6 ? "[" + host + "]" : host, port));
  if (!url) return Fail("$KUBERNETES_SERVICE_HOST and _PORT: {}", url.error().message);
  Result<std::string> authorities = ReadFile(source.service_account / "ca.crt");
  if (!authorities) return Fail(authorities.error());
  const std::string ns = ReadFile(source.service_account / "namespace").value_or("");
  return ClientConfig{.endpoint = {.url = std::move(*url), .authorities = std::move(*authorities)},
                      .user = {.token_file = source.service_account / "token"},
                      .ns = std::string(Trim(ns))};
}

bool FileExists(const path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

Result<ClientConfig> LoadFirstSource(const ConfigSource& source) {
  if (!source.kubeconfig.empty()) return LoadFiles({source.kubeconfig}, source.context);

  if (const std::string_view list = api::Get(source.environment, "KUBECONFIG"); !list.empty()) {
    std::vector<path> files;
    for (const std::string_view file : Split(list, ':')) {
      if (FileExists(file)) files.emplace_back(file);
    }
    if (files.empty()) return Fail("none of the files in $KUBECONFIG exists: {}", Printable(list));
    return LoadFiles(files, source.context);
  }

  if (source.context.empty() && source.environment.contains("KUBERNETES_SERVICE_HOST") &&
      FileExists(source.service_account / "token")) {
    return LoadInCluster(source);
  }

  const path file = path(api::Get(source.environment, "HOME")) / ".kube/config";
  if (file.is_absolute() && FileExists(file)) return LoadFiles({file}, source.context);
  return Fail(
      "no cluster is configured: pass --kubeconfig, set $KUBECONFIG, create ~/.kube/config, or run "
      "in a pod with a service account");
}

}  // namespace

api::StringMap ProcessEnvironment() {
  api::StringMap variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

Result<ClientConfig> LoadConfig(const ConfigSource& source) {
  Result<ClientConfig> config = LoadFirstSource(source);
  if (!config || config->endpoint.proxy) return config;
  auto proxy = ProxyFromEnvironment(source.environment, config->endpoint.url);
  if (!proxy) return Fail(proxy.error());
  config->endpoint.proxy = std::move(*proxy);
  return config;
}

}  // namespace berth::kube
