#include "scheduler/driver/extender_client.h"

#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "base/file.h"
#include "base/text.h"
#include "kube/http/base64.h"
#include "scheduler/driver/binding.h"
#include "scheduler/driver/extender_replies.h"

namespace berth::scheduler {
namespace {

WholeObject DecodeWhole(codec::Value object) {
  return {codec::DecodeMeta(object["metadata"]), object.Json()};
}

Result<std::string> ReadPem(const ExtenderConfig::Pem& pem) {
  return pem.data.empty() && !pem.file.empty() ? ReadFile(pem.file) : pem.data;
}

Result<std::unique_ptr<kube::HttpClient>> ConnectTo(const ExtenderConfig& config) {
  const std::array pems = {ReadPem(config.authorities), ReadPem(config.certificate),
                           ReadPem(config.key)};
  for (const Result<std::string>& pem : pems) {
    if (!pem) return Fail(pem.error());
  }
  auto http = kube::HttpClient::Create({.url = kube::Url::Parse(config.url_prefix).value(),
                                        .authorities = *pems[0],
                                        .server_name = config.server_name,
                                        .skip_verification = config.skips_verification});
  if (!http) return http;
  if (Result<> set = (*http)->SetCertificate({*pems[1], *pems[2]}); !set) return Fail(set.error());
  return http;
}

// The failure of a call, unless it is to be passed over. A URL may hold a password, which
// Url::ToString leaves out.
Result<> UnlessIgnored(const Result<>& outcome, const ExtenderConfig& config, bool is_ignored) {
  if (outcome) return {};
  Result<> failure = Fail("extender {}: {}", kube::Url::Parse(config.url_prefix)->ToString(),
                          outcome.error().message);
  if (!is_ignored) return failure;
  spdlog::warn("passing over {}", failure.error().message);
  return {};
}

}  // namespace

Result<std::unique_ptr<ExtenderClient>> ExtenderClient::Create(
    kube::Manager& manager, Cluster& cluster, const std::vector<ExtenderConfig>& configs) {
  std::unique_ptr<ExtenderClient> self(new ExtenderClient(manager.client(), cluster.ledger));
  const auto keep = [&](Cache& cache, const api::Kind& kind) {
    if (!cache) manager.AddCache(cache.emplace(manager.client(), kind, DecodeWhole));
  };
  for (const ExtenderConfig& config : configs) {
    auto http = ConnectTo(config);
    if (!http)
      return Fail("extenders[{}].tlsConfig: {}", self->servers_.size(), http.error().message);
    self->servers_.push_back({config, std::move(*http)});
    cluster.extenders.push_back(config);
    if (config.is_node_cache_capable) continue;
    if (!config.filter_verb.empty() || !config.prioritize_verb.empty())
      keep(self->nodes_, api::Node::kKind);
    if (!config.preempt_verb.empty()) keep(self->pods_, api::Pod::kKind);
  }
  return self;
}

kube::Task<Result<ExtenderAnswer>> ExtenderClient::Ask(const ExtenderQuestion* question) {
  const Result<std::string> pod = co_await client_.Get({api::Pod::kKind, question->pod->meta});
  if (!pod) co_return Fail("reading the pod for an extender: {}", pod.error().message);
  if (question->victims.empty()) co_return co_await JudgeNodes(question, *pod);
  co_return co_await JudgeVictims(question, *pod);
}

kube::Task<Result<ExtenderAnswer>> ExtenderClient::JudgeNodes(const ExtenderQuestion* question,
                                                              std::string pod) {
  ExtenderAnswer answer;
  std::vector<std::string> nodes = question->nodes;
  for (const Server& server : servers_) {
    const ExtenderConfig& config = server.config;
    if (nodes.empty() || config.filter_verb.empty() || !config.Concerns(*question->pod)) continue;
    const auto reply = co_await Post(&server, config.filter_verb, NodesRequest(server, pod, nodes));
    const Result<> read = reply ? ReadFilterReply(*reply, nodes, answer) : Fail(reply.error());
    if (auto done = UnlessIgnored(read, config, config.is_ignorable); !done)
      co_return Fail(done.error());
  }
  for (const std::string& node : nodes) answer.nodes[node] = {};
  for (const Server& server : servers_) {
    const ExtenderConfig& config = server.config;
    if (nodes.size() < 2 || config.prioritize_verb.empty() || !config.Concerns(*question->pod))
      continue;
    const auto reply =
        co_await Post(&server, config.prioritize_verb, NodesRequest(server, pod, nodes));
    const Result<> read =
        reply ? ReadPrioritizeReply(*reply, config.weight, answer) : Fail(reply.error());
    (void)UnlessIgnored(read, config, /*is_ignored=*/true);
  }
  co_return answer;
}

kube::Task<Result<ExtenderAnswer>> ExtenderClient::JudgeVictims(const ExtenderQuestion* question,
                                                                std::string pod) {
  VictimsByNode victims = question->victims;
  for (const bool ignorable : {false, true}) {
    for (const Server& server : servers_) {
      const ExtenderConfig& config = server.config;
      if (config.is_ignorable != ignorable || victims.empty()) continue;
      if (config.preempt_verb.empty() || !config.Concerns(*question->pod)) continue;
      const auto reply =
          co_await Post(&server, config.preempt_verb, VictimsRequest(server, pod, victims));
      const Result<> read = reply ? ReadPreemptReply(*reply, victims) : Fail(reply.error());
      if (auto done = UnlessIgnored(read, config, ignorable); !done) co_return Fail(done.error());
    }
  }
  co_return ExtenderAnswer{.victims = std::move(victims)};
}

// The extender's Binding carries no annotations, so they are written first.
kube::Task<std::optional<Result<>>> ExtenderClient::Bind(const scheduler::Bind* bind) {
  const api::ObjectMeta& pod = bind->pod->meta;
  const auto server = std::ranges::find_if(servers_, [&](const Server& it) {
    return !it.config.bind_verb.empty() && it.config.Concerns(*bind->pod);
  });
  if (server == servers_.end()) co_return std::nullopt;

  // Even with none to write, this keeps a leader whose Lease has lapsed from going on.
  const Result<std::string> annotated = co_await client_.Patch(
      {api::Pod::kKind, pod}, kube::PatchType::kMerge,
      codec::EncodeAnnotationsPatch(pod, bind->annotations), kube::Priority::kBind);
  if (!annotated) co_return Result<>(Fail(annotated.error()));

  std::string request = fmt::format(R"({{"PodName":{},"PodNamespace":{},"PodUID":{},"Node":{}}})",
                                    codec::DumpString(pod.name), codec::DumpString(pod.ns),
                                    codec::DumpString(pod.uid), codec::DumpString(bind->node));
  const auto reply = co_await Post(&*server, server->config.bind_verb, std::move(request));
  const bool is_pending = co_await IsStillPending(&client_, &pod);
  if (!is_pending) co_return Result<>();
  Result<> outcome = reply ? ReadBindReply(*reply) : Fail(reply.error());
  if (outcome) outcome = Fail("it reported success, but the pod is not bound");
  outcome = UnlessIgnored(outcome, server->config, server->config.is_ignorable);
  if (outcome) co_return std::nullopt;
  co_return outcome;
}

std::string ExtenderClient::NodesRequest(const Server& server, std::string_view pod,
                                         const std::vector<std::string>& nodes) const {
  const bool by_name = server.config.is_node_cache_capable;
  std::vector<std::string> items;
  for (const std::string& name : nodes) {
    if (by_name) {
      items.push_back(codec::DumpString(name));
    } else if (const auto node = nodes_->Find(name)) {
      items.push_back(node->json);
    }
  }
  return by_name
             ? fmt::format(R"({{"Pod":{},"Nodes":null,"NodeNames":[{}]}})", pod, Join(items, ","))
             : fmt::format(
                   R"({{"Pod":{},"Nodes":{{"metadata":{{}},"items":[{}]}},"NodeNames":null}})", pod,
                   Join(items, ","));
}

std::string ExtenderClient::VictimsRequest(const Server& server, std::string_view pod,
                                           const VictimsByNode& victims) const {
  const bool by_uid = server.config.is_node_cache_capable;
  std::vector<std::string> nodes;
  for (const auto& [node, proposed] : victims) {
    std::vector<std::string> items;
    for (const std::string& uid : proposed.uids) {
      const Resident* victim = ledger_.FindPod(uid);
      if (by_uid) {
        items.push_back(fmt::format(R"({{"UID":{}}})", codec::DumpString(uid)));
      } else if (const auto whole =
                     victim != nullptr ? pods_->Find(victim->pod->meta.Key()) : nullptr) {
        items.push_back(whole->json);
      }
    }
    nodes.push_back(fmt::format(R"({}:{{"Pods":[{}],"NumPDBViolations":{}}})",
                                codec::DumpString(node), Join(items, ","),
                                proposed.budgets_broken));
  }
  const std::string map = "{" + Join(nodes, ",") + "}";
  return fmt::format(R"({{"Pod":{},"NodeNameToVictims":{},"NodeNameToMetaVictims":{}}})", pod,
                     by_uid ? "null" : map, by_uid ? map : "null");
}

kube::Client::Reply ExtenderClient::Post(const Server* server, std::string verb, std::string body) {
  kube::HttpRequest request{.method = "POST",
                            .target = "/" + verb,
                            .headers = {{"Content-Type", "application/json"}},
                            .body = std::move(body)};
  if (const std::string user = kube::Url::Parse(server->config.url_prefix)->user_info;
      !user.empty()) {
    request.headers.emplace_back("Authorization", "Basic " + kube::EncodeBase64(user));
  }
  const kube::HttpLimits limits{.timeout = server->config.timeout};
  Result<kube::HttpResponse> response = co_await server->http->Send(&request, limits);
  if (!response) co_return Fail("{}: {}", verb, response.error().message);
  if (response->status != 200) co_return Fail("{}: status {}", verb, response->status);
  co_return std::move(response->body);
}

}  // namespace berth::scheduler
