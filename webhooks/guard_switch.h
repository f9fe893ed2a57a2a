#pragma once

#include <functional>

#include "kube/runtime/manager.h"
#include "webhooks/registration.h"

namespace berth::webhooks {

// Has the API server call the guard only while it is needed, and for a minute after. The leader
// does that by giving the guard's hooks their rules, which the manifests leave out.
class GuardSwitch {
 public:
  // Registers with `manager`, and must outlive its Run.
  GuardSwitch(kube::Manager& manager, std::function<bool()> is_needed);

  bool is_on() const;

 private:
  kube::Task<> Run();
  kube::Task<Result<>> Set(std::shared_ptr<const Registration> registration, bool on);

  kube::Manager& manager_;
  std::function<bool()> is_needed_;
  kube::Informer<ValidatingRegistration> registrations_;
  prometheus::Gauge& on_gauge_;
  kube::Signal changed_;
};

}  // namespace berth::webhooks
