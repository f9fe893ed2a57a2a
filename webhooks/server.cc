#include "webhooks/server.h"

#include <spdlog/spdlog.h>

#include "webhooks/admission.h"

namespace berth::webhooks {

// A review holds two versions of an object, and the API server takes up to 3 MiB for each.
constexpr size_t kMaxReviewBytes = 7 << 20;

Server::Server(kube::ClientConfig config, kube::Metrics& metrics, GuardHook& guard,
               ServerOptions options)
    : config_(std::move(config)),
      guard_(guard),
      options_(std::move(options)),
      review_seconds_(metrics.Histogram("berth_webhook_review_duration_seconds",
                                        "How long an admission review took.")),
      certificate_expiry_(metrics.Gauge("berth_webhook_certificate_expiry_timestamp_seconds",
                                        "When the certificate in use expires.")) {}

Result<> Server::Start() {
  std::optional<kube::Url>& url = options_.certificates.url;
  if (url && (!url->tls || !url->user_info.empty())) {
    return Fail("the webhook's URL must start with https:// and hold no user name");
  }
  auto client = kube::Client::For(config_);
  if (!client) return Fail(client.error());
  client_ = std::move(*client);

  auto http = kube::HttpServer::Listen(
      loop_, {.address = options_.address, .tls = true, .max_body_bytes = kMaxReviewBytes},
      [this](kube::HttpRequest request) { return Answer(std::move(request)); });
  if (!http) return Fail(http.error());
  http_ = std::move(*http);
  spdlog::info("serving webhooks on {}", http_->address().ToString());

  if (url && url->address.port == 0) url->address.port = http_->address().port;
  profiles_.emplace(*client_);
  device_classes_.emplace(*client_);
  claim_templates_.emplace(*client_);
  slices_.emplace(*client_);
  rotator_.emplace(loop_, *client_, options_.certificates,
                   [this](const kube::KeyPair& certificate) { return Install(certificate); });
  thread_.emplace(loop_, Run());
  return {};
}

Result<> Server::Ready() const {
  if (!has_certificate_) return Fail("the webhook has no certificate that the API server trusts");
  return {};
}

kube::Task<> Server::Run() {
  kube::TaskGroup tasks(loop_);
  tasks.Spawn(http_->Run());
  tasks.Spawn(profiles_->Run());
  tasks.Spawn(device_classes_->Run());
  tasks.Spawn(claim_templates_->Run());
  tasks.Spawn(slices_->Run());
  tasks.Spawn(rotator_->Run());
  co_await tasks.Join();
}

kube::Task<kube::HttpResponse> Server::Answer(kube::HttpRequest request) {
  const std::string path = request.target.substr(0, request.target.find('?'));
  const std::string hook = path.substr(path.rfind('/') + 1);
  const PodMutation mutation = FindPodMutation(hook);
  if (mutation == nullptr && hook != "validate" && hook != "guard") {
    co_return kube::TextResponse(404, "no such webhook\n");
  }
  if (request.method != "POST") co_return kube::TextResponse(405, "POST an AdmissionReview\n");

  const Time start = Now();
  const auto is_ours = [this](std::string_view name) { return HasProfile(std::string(name)); };
  Result<std::string> answer;
  if (hook == "guard") {
    answer = co_await AnswerForTheGuard(std::move(request.body));
  } else if (mutation != nullptr) {
    answer = AnswerMutation(request.body, mutation, Devices());
  } else {
    answer = AnswerReview(request.body, is_ours);
  }
  review_seconds_.Observe(Seconds(Now() - start));
  if (!answer) co_return kube::TextResponse(400, answer.error().message + "\n");
  kube::HttpResponse response{200, {{"Content-Type", "application/json"}}, std::move(*answer)};
  co_return response;
}

kube::Task<Result<std::string>> Server::AnswerForTheGuard(std::string review) {
  const Result<GuardRequest> request = ReadGuardRequest(review);
  if (!request) co_return Fail(request.error());
  api::Ruling ruling;
  if (request->review) ruling = co_await guard_.Rule(&loop_, *request->review);
  co_return AnswerGuardRequest(*request, ruling);
}

DeviceLookups Server::Devices() const {
  return {api::CollectDeviceClasses(device_classes_->objects() | std::views::values),
          [this](const std::string& key) { return claim_templates_->Find(key); },
          [this] { return api::UnsupportedFieldAmong(slices_->objects() | std::views::values); }};
}

bool Server::HasProfile(const std::string& name) const {
  return options_.profiles.contains(name) || profiles_->Find(name) != nullptr;
}

Result<> Server::Install(const kube::KeyPair& certificate) {
  const Result<kube::CertificateInfo> info = kube::Inspect(certificate);
  if (!info) return Fail(info.error());
  if (Result<> set = http_->SetCertificate(certificate); !set) return set;
  certificate_expiry_.Set(Seconds(info->not_after.time_since_epoch()));
  has_certificate_ = true;
  return {};
}

}  // namespace berth::webhooks
