#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "kube/client/client.h"
#include "kube/http/task_group.h"
#include "kube/http/url.h"
#include "kube/runtime/informer.h"
#include "webhooks/registration.h"
#include "webhooks/rotation.h"

namespace berth::webhooks {

struct CertificateOptions {
  std::string ns;                // Berth's.
  std::optional<kube::Url> url;  // Where the API server reaches us, if not through the Service.
  RotationPolicy policy;
  Duration check_period = std::chrono::seconds(30);
  std::function<Time()> clock = Now;
};

// Keeps the Secret, the API server's trust and this replica's certificate in step, in that order.
// Every replica runs one: each write is a compare-and-swap, and a loser adopts what the winner
// made.
class CertificateRotator {
 public:
  // Called with each new certificate, once the API server has been told to trust it.
  using Installer = std::function<Result<>(const kube::KeyPair&)>;

  CertificateRotator(kube::Loop& loop, kube::Client& client, CertificateOptions options,
                     Installer install);

  // Runs until it is cancelled.
  kube::Task<> Run();

 private:
  kube::Task<> Keep();
  kube::Task<Result<>> Reconcile(bool claim_url);
  kube::Task<Result<>> Register(api::Kind kind, std::shared_ptr<const Registration> registration,
                                std::string bundle, bool claim_url);
  kube::Task<Result<Certificates>> RotateSecret();
  std::vector<std::string> Hosts() const;

  kube::Client& client_;
  CertificateOptions options_;
  Installer install_;
  kube::KeyPair installed_;
  kube::Informer<MutatingRegistration> mutating_;
  kube::Informer<ValidatingRegistration> validating_;
  kube::Signal registration_changed_;
  kube::TaskGroup tasks_;
};

}  // namespace berth::webhooks
