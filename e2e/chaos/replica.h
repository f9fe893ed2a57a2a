#pragma once

#include <memory>
#include <optional>
#include <string>

#include "e2e/chaos/fault_proxy.h"
#include "e2e/lab/berth.h"

namespace berth::chaos {

// One of Berth's replicas, behind a proxy of its own.
class Replica {
 public:
  static Result<std::unique_ptr<Replica>> Start(const lab::ControlPlane& cluster, std::string name);

  // Starts it again if it has ended, as its kubelet would. Fails if it ended for any reason but our
  // signals or the loss of its Lease.
  Result<> Revive();

  const lab::Process& process() const { return berth_->process(); }
  int launches() const { return launches_; }
  bool IsReady() const { return berth_->HttpGet("/readyz").has_value(); }
  FaultProxy& proxy() { return *proxy_; }

  // Of a line of /metrics, such as `berth_leader`. Nothing if it doesn't answer.
  std::optional<int64_t> Metric(std::string_view series) const;
  std::string EndOfLog() const;

 private:
  Replica(const lab::ControlPlane& cluster, std::string name)
      : cluster_(cluster), name_(std::move(name)) {}
  Result<> Launch();

  const lab::ControlPlane& cluster_;
  std::string name_;
  std::unique_ptr<FaultProxy> proxy_;
  std::unique_ptr<lab::Berth> berth_;
  int launches_ = 0;
};

}  // namespace berth::chaos
