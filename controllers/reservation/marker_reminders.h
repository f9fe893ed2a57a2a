#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/pod.h"
#include "api/shield_pod.h"

namespace berth::reservation {

// Says which markers to touch, since a restarted kube-scheduler forgets a marker until it changes.
//
// While the guard keeps that scheduler out anyway, markers are touched once it has tried for one's
// node. Its pods show that, whichever replica it was that refused them. Otherwise only the stalest
// is, so that none stays forgotten until a day when there is no guard. Pure.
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

  using Markers = std::map<std::string, Marker>;  // By key.

  std::map<std::string, Markers> markers_;        // By node.
  std::map<std::string, std::string> tried_for_;  // By a pending pod's UID: a node, or "" for any.
  bool may_have_forgotten_all_ = true;            // What an earlier leader had seen is not known.
  Time next_round_;
};

}  // namespace berth::reservation
