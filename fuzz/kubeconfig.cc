// Only text is decoded here. No Client is made, so nothing is ever dialled, run or read.

#include "fuzz/promises.h"
#include "fuzz/targets.h"
#include "kube/client/kubeconfig_entries.h"
#include "kube/client/kubeconfig_file.h"
#include "kube/client/peer_kubeconfig.h"

namespace berth::fuzz {
namespace {

Result<> CheckUrlReadsBack(const kube::Url& url) {
  const Result<kube::Url> again = kube::Url::Parse(url.ToString());
  if (again && again->ToString() == url.ToString()) return CheckPrintable(url.ToString());
  return Fail("{} does not read back", Quote(url.ToString()));
}

Result<> CheckAsAPeers(std::string_view text) {
  const Result<kube::ClientConfig> config = kube::ParsePeerKubeconfig(text, kube::Loopback::kDeny);
  if (!config) return CheckPrintable(config.error().message);
  const kube::Endpoint& server = config->endpoint;
  if (!server.url.tls || server.skip_verification || server.authorities.empty() || server.proxy ||
      !server.check_address) {
    return Fail("a peer's server would not be verified");
  }
  const kube::UserConfig& user = config->user;
  if (user.exec || !user.token_file.empty() || !user.certificate_file.empty() ||
      !user.key_file.empty() || !user.impersonation.empty()) {
    return Fail("a peer could use what is ours");
  }
  return CheckUrlReadsBack(server.url);
}

Result<> CheckAsOurOwn(std::string_view text) {
  const Result<kube::KubeconfigFile> file = kube::KubeconfigFile::Parse(text);
  const auto context = file ? file->Find("context", file->current_context()) : std::nullopt;
  if (!context) return {};
  const auto cluster = file->Find("cluster", (*context)["cluster"].View());
  const auto user = file->Find("user", (*context)["user"].View());
  // That is the one file which decoding itself would read.
  if (!cluster || !user || (*cluster)["certificate-authority"]) return {};

  const Result<kube::Endpoint> server = kube::DecodeCluster(*cluster, "folder");
  if (!server) return CheckPrintable(server.error().message);
  const Result<kube::UserConfig> credentials = kube::DecodeUser(*user, "folder", *cluster, *server);
  if (!credentials) return CheckPrintable(credentials.error().message);
  if (credentials->exec && !credentials->exec->cluster_json.empty() &&
      !codec::Document().Parse(credentials->exec->cluster_json)) {
    return Fail("a plugin would be given broken JSON");
  }
  return CheckUrlReadsBack(server->url);
}

}  // namespace

// A peer's never leads to a file, a program, a proxy or an unverified server.
Result<> FuzzKubeconfig(std::string_view input) {
  return CheckAsAPeers(input).and_then([&] { return CheckAsOurOwn(input); });
}

}  // namespace berth::fuzz
