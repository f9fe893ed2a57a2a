#pragma once

#include <fstream>
#include <functional>
#include <memory>
#include <string>

#include "api/codec/pod.h"
#include "e2e/differential/generator.h"
#include "e2e/differential/outcome.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/control_plane.h"
#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::differential {

// A real scheduler and volume controller on a real control plane that holds a World. Any failure
// of theirs ends the run.
class Oracle {
 public:
  enum class Scheduler { kStock, kBerth };

  explicit Oracle(const World& world, Scheduler scheduler = Scheduler::kStock);

  const lab::ControlPlane& plane() const { return *plane_; }
  const std::string& config() const { return config_; }  // The path of the scheduler's.

  // Returns the object as stored.
  std::string Create(const Object& object);
  void ForceDelete(const api::ObjectMeta& pod);
  // kube-scheduler follows bound and pending pods with separate handlers, so on a busy machine it
  // may try a new pod before it has forgotten one that was deleted earlier.
  void AwaitDeletions();

  template <typename T>
  std::vector<std::shared_ptr<const T>> List() {
    std::vector<std::shared_ptr<const T>> all;
    Must(client_->List(T::kKind, [&](codec::Value item) {
      all.push_back(std::make_shared<const T>(codec::Decode<T>(item)));
    }));
    return all;
  }

  template <typename T>
  std::shared_ptr<const T> Get(std::string_view ns, std::string_view name) {
    codec::Document document;
    return std::make_shared<const T>(
        codec::Decode<T>(document.Parse(Must(client_->Get({T::kKind, ns, name}))).value()));
  }

  // Waits until the pod is bound, or refused and any `expected_victims` many are terminating.
  // `pod` becomes what is stored then.
  Outcome Await(api::Pod& pod, size_t expected_victims);

 private:
  std::string Must(kube::Client::Reply request);
  void AwaitVolumes();
  void Provision(const api::Pod& pod);
  void ReadScores(const std::string& pod_key, Outcome& outcome);

  std::unique_ptr<lab::ControlPlane> plane_;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  std::unique_ptr<lab::Process> volume_controller_;
  std::unique_ptr<lab::Process> scheduler_;
  std::unique_ptr<lab::Berth> berth_;
  int sentinels_ = 0;
  std::string config_;
  std::ifstream log_;  // Only kube-scheduler's has scores.
};

template <typename T>
T Parsed(std::string_view json) {
  codec::Document document;
  return codec::Decode<T>(document.Parse(json).value());
}

}  // namespace berth::differential
