#pragma once

#include <map>
#include <string>

#include "api/codec/cover.h"
#include "kube/runtime/manager.h"
#include "scheduler/framework/decision.h"

namespace berth::scheduler {

struct ShieldOptions {
  bool enabled = true;
  std::string image;  // Empty for that of Berth's own Deployment.
};

// Makes and removes the pods that are shields and markers.
class CoverWriter {
 public:
  // Registers with `manager`, and must outlive its Run.
  CoverWriter(kube::Manager& manager, const ShieldOptions& options);

  // Unlike the scheduler's informer of pods, it has those that have finished.
  kube::Informer<api::Cover>& informer() { return covers_; }

  kube::Client::Reply Raise(const RaiseCover* raise);   // Answers as EnsureCreated does.
  kube::Task<bool> IsMissing(const api::Cover* cover);  // False if there is no telling.
  kube::Task<> Drop(DropCover drop);

  // A restarted kube-scheduler forgets a marker until it changes. Runs until it is cancelled.
  kube::Task<> KeepMarkersKnown();

 private:
  kube::Client& client_;
  std::string ns_;
  std::string image_;
  kube::Informer<api::Cover> covers_;
  kube::Informer<api::OwnDeployment> berth_;
  std::map<std::string, Time> markers_;  // By key: when each was first seen.
};

}  // namespace berth::scheduler
