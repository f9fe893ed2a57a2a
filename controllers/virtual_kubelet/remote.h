#pragma once

#include <memory>
#include <string>
#include <vector>

#include "api/codec/reservation.h"
#include "controllers/virtual_kubelet/budget_mirror.h"
#include "controllers/virtual_kubelet/field_support.h"
#include "controllers/virtual_kubelet/pending_creates.h"
#include "controllers/virtual_kubelet/pods.h"
#include "controllers/virtual_kubelet/twin_event.h"
#include "kube/client/api.h"
#include "kube/http/task_group.h"
#include "kube/runtime/informer.h"

namespace berth::virtual_kubelet {

using TwinPtr = std::shared_ptr<const Twin>;

// One virtual node's twins, as seen over one unbroken link. After an outage or a change of
// credentials there is a new Remote, so that nothing is ever decided from before it.
class Remote {
 public:
  using Reply = kube::Client::Reply;

  Remote(kube::Loop& loop, std::shared_ptr<kube::Client> client, const std::string& origin,
         bool takes_holds = false);

  // Follows the twins, their Events and the holds until Close.
  static kube::Task<> Run(std::shared_ptr<Remote> self);
  void Close();

  const std::shared_ptr<kube::Client>& client() const { return client_; }
  kube::Informer<Twin>& twins() { return twins_; }
  kube::Informer<TwinEvent>& events() { return events_; }
  kube::Informer<api::Reservation>& holds() { return holds_; }
  BudgetMirror& budgets() { return budgets_; }
  TwinPtr Cached(const std::string& name) const;
  std::shared_ptr<const api::Reservation> CachedHold(const std::string& name) const;
  bool MayKeepHolds() const { return may_keep_holds_; }

  // Whether one is cached, or may have been created without the watch having shown it.
  bool KnowsOfTwins() const;

  // Null only if the peer itself says that there is none, since the cache may be behind.
  kube::Task<Result<TwinPtr>> Find(std::string name);

  // Fails with kInvalid if the peer would drop a field of the pod.
  kube::Task<Result<>> CheckNothingIsDropped(std::string pod);

  Reply Create(std::string name, std::string pod);
  Reply Patch(const Twin& twin, std::string strategic_patch, std::string_view subresource = {});
  Reply Ungate(const Twin& twin);

  // Never by force: only the twin's own node can tell that it has stopped.
  Reply Delete(const Twin& twin, std::optional<Duration> grace = std::nullopt);
  Reply DeleteIfUnchanged(const Twin& twin);

 private:
  kube::Target At(std::string_view name) const { return {Twin::kKind, client_->config().ns, name}; }

  kube::Task<> FollowOnceAllowed(kube::Reflector* cache, bool* is_allowed);
  kube::Task<> FollowUpCreates();
  kube::Task<bool> WatchMissesAny(std::vector<std::string> names);

  std::shared_ptr<kube::Client> client_;
  std::string origin_;
  kube::Informer<Twin> twins_;
  kube::Informer<TwinEvent> events_;
  kube::Informer<api::Reservation> holds_;
  BudgetMirror budgets_;
  bool may_read_events_ = true;
  bool may_keep_holds_;
  int creates_in_flight_ = 0;
  PendingCreates pending_;
  FieldSupport fields_;
  bool closed_ = false;
  kube::TaskGroup tasks_;
};

}  // namespace berth::virtual_kubelet
