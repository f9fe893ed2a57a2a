#include "webhooks/certificate_rotator.h"

#include <spdlog/spdlog.h>

#include "kube/runtime/backoff.h"
#include "webhooks/certificate_secret.h"

namespace berth::webhooks {

constexpr kube::Backoff kCertificateBackoff{std::chrono::milliseconds(50),
                                            std::chrono::seconds(15)};

CertificateRotator::CertificateRotator(kube::Loop& loop, kube::Client& client,
                                       CertificateOptions options, Installer install)
    : client_(client),
      options_(std::move(options)),
      install_(std::move(install)),
      mutating_(client, {.fields = fmt::format("metadata.name={}", Registration::kName)}),
      validating_(client, {.fields = fmt::format("metadata.name={}", Registration::kName)}),
      tasks_(loop) {
  const auto notify = [this](const auto&, const auto&) { registration_changed_.Notify(); };
  mutating_.OnChange(notify);
  validating_.OnChange(notify);
}

kube::Task<> CertificateRotator::Run() {
  tasks_.Spawn(mutating_.Run());
  tasks_.Spawn(validating_.Run());
  tasks_.Spawn(Keep());
  co_await tasks_.Join();
}

kube::Task<> CertificateRotator::Keep() {
  while (!mutating_.Synced() || !validating_.Synced()) {
    co_await kube::Sleep(std::chrono::milliseconds(10));
  }
  if (mutating_.objects().empty()) {
    spdlog::warn("there is no {} {}, so labels on namespaces have no effect: apply config/default",
                 MutatingRegistration::kKind.name, Registration::kName);
  }
  if (validating_.objects().empty()) {
    spdlog::warn("there is no {} {}, so nothing is validated: apply config/default",
                 ValidatingRegistration::kKind.name, Registration::kName);
  }

  // Replicas with different URLs must not answer each other's patches for ever. So a replica takes
  // the URL from another only when it starts and at its regular checks.
  bool claim_url = true;
  for (int failures = 0;;) {
    const Result<> outcome = co_await Reconcile(claim_url);
    if (outcome) {
      failures = 0;
      claim_url = !co_await registration_changed_.WaitFor(options_.check_period);
      continue;
    }
    const bool lost_a_race = outcome.error().code == kube::kConflict;
    spdlog::log(lost_a_race ? spdlog::level::debug : spdlog::level::warn,
                "cannot keep the webhook's certificates: {}", outcome.error().message);
    co_await kube::Sleep(kube::Jittered(kCertificateBackoff.After(++failures)));
  }
}

kube::Task<Result<>> CertificateRotator::Reconcile(bool claim_url) {
  // Taken before the Secret is read, so that we can't overwrite a newer bundle with an older one.
  const auto mutating = mutating_.Find(std::string(Registration::kName));
  const auto validating = validating_.Find(std::string(Registration::kName));
  const Result<Certificates> certificates = co_await RotateSecret();
  if (!certificates) co_return Fail(certificates.error());

  const std::string bundle = certificates->Bundle();
  Result<> registered = co_await Register(MutatingRegistration::kKind, mutating, bundle, claim_url);
  if (!registered) co_return registered;
  registered = co_await Register(ValidatingRegistration::kKind, validating, bundle, claim_url);
  if (!registered) co_return registered;

  if (certificates->serving == installed_) co_return Result<>();
  const Result<> installed = install_(certificates->serving);
  if (installed) installed_ = certificates->serving;
  co_return installed;
}

kube::Task<Result<>> CertificateRotator::Register(api::Kind kind,
                                                  std::shared_ptr<const Registration> registration,
                                                  std::string bundle, bool claim_url) {
  if (!registration) co_return Result<>();
  std::string url;
  if (options_.url && (claim_url || !registration->PointsAtAReplica())) {
    url = options_.url->ToString();
  }
  const std::optional<std::string> patch = registration->PatchTo(bundle, url);
  if (!patch) co_return Result<>();
  const kube::Target target(kind, registration->meta);
  const auto patched = co_await client_.Patch(target, kube::PatchType::kStrategic, *patch);
  if (!patched) co_return Fail(patched.error());
  co_return Result<>();
}

kube::Task<Result<Certificates>> CertificateRotator::RotateSecret() {
  Result<CertificateSecret> secret = co_await LoadSecret(&client_, options_.ns);
  if (!secret) co_return Fail(secret.error());
  Result<Certificates> next =
      Rotate(secret->certificates, Hosts(), options_.policy, options_.clock());
  if (!next || *next == secret->certificates) co_return next;

  secret->certificates = *next;
  const Result<std::string> saved = co_await SaveSecret(client_, *secret);
  if (!saved) co_return Fail(saved.error());
  spdlog::info("stored new webhook certificates in the Secret {}", secret->meta.Key());
  co_return next;
}

std::vector<std::string> CertificateRotator::Hosts() const {
  std::vector<std::string> hosts = {fmt::format("berth-webhook.{}.svc", options_.ns)};
  if (options_.url) {
    // An address is spelt as it will be when it is read back from the certificate.
    const std::string& host = options_.url->address.host;
    const std::optional<kube::IpAddress> ip = kube::IpAddress::Parse(host);
    hosts.push_back(ip ? ip->ToString() : host);
  }
  return hosts;
}

}  // namespace berth::webhooks
