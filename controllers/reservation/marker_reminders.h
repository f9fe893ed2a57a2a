#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/pod.h"
#include "api/shield_pod.h"

namespace berth::reservation {

// Says which markers to touch, since a restarted kube-scheduler forgets a marker until it changes.
//
// While the guard keeps that scheduler out anyway, a marker is touched only once the scheduler has
// tried for its node. Its pods show that, whichever replica it was that refused them. Pure.
class MarkerReminders {
 public:
  // Of a watch: `old` is null for a new object, and `now` for one that has gone.
  void OnShieldPod(const api::ShieldPod* old, const api::ShieldPod* now, Time seen);
  void OnPod(const api::Pod* old, const api::Pod* now);

  // The keys of the markers, which then count as touched. Ask once a second.
  std::vector<std::string> TakeDue(bool is_guarded, Time now);

 private:
  struct Marker {
    Time first_seen;
    Time touched;
  };

  // By node, and then by key.
  std::map<std::string, std::map<std::string, Marker>> markers_;
  std::map<std::string, std::string> tried_for_;  // By a pending pod's UID: a node, or "" for any.
  bool may_have_forgotten_all_ = true;            // What an earlier leader had seen is not known.
  Time next_round_;
};

}  // namespace berth::reservation
