#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "api/codec/device_class.h"
#include "api/codec/resource_claim.h"
#include "api/codec/resource_slice.h"
#include "api/codec/scheduler_profile.h"
#include "kube/client/client.h"
#include "kube/http/http_server.h"
#include "kube/http/loop_thread.h"
#include "kube/runtime/metrics.h"
#include "kube/runtime/service.h"
#include "webhooks/certificate_rotator.h"
#include "webhooks/device_support.h"
#include "webhooks/guard_hook.h"

namespace berth::webhooks {

struct ServerOptions {
  kube::HostPort address;           // --webhook-address
  CertificateOptions certificates;  // --namespace and --webhook-url, whose port 0 means ours.
  std::set<std::string> profiles;   // Those that run without a SchedulerProfile.
};

// Serves the admission webhooks and keeps their certificates, on a thread of its own, so that only
// the guard ever waits for the scheduler. Hand it to Manager::AddService.
class Server final : public kube::Service {
 public:
  Server(kube::ClientConfig config, kube::Metrics& metrics, GuardHook& guard,
         ServerOptions options);

  Result<> Start() override;
  void Stop() override { thread_.reset(); }
  Result<> Ready() const override;

 private:
  kube::Task<> Run();
  kube::Task<kube::HttpResponse> Answer(kube::HttpRequest request);
  kube::Task<Result<std::string>> AnswerForTheGuard(std::string review);
  DeviceLookups Devices() const;
  bool HasProfile(const std::string& name) const;
  Result<> Install(const kube::KeyPair& certificate);

  kube::ClientConfig config_;
  GuardHook& guard_;
  ServerOptions options_;
  prometheus::Histogram& review_seconds_;
  prometheus::Gauge& certificate_expiry_;
  std::atomic<bool> has_certificate_ = false;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::unique_ptr<kube::HttpServer> http_;
  std::optional<kube::Informer<api::SchedulerProfile>> profiles_;
  std::optional<kube::Informer<api::DeviceClass>> device_classes_;
  std::optional<kube::Informer<api::ResourceClaimTemplate>> claim_templates_;
  std::optional<kube::Informer<api::ResourceSlice>> slices_;
  std::optional<CertificateRotator> rotator_;
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::webhooks
