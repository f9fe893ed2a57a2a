#pragma once

#include <optional>

#include "api/offer_terms.h"
#include "controllers/virtual_kubelet/status.h"

namespace berth::virtual_kubelet {

struct Circumstances {
  bool namespace_offloads = true;
  std::optional<std::string> stays_home;  // A reason that lies outside the pod.
  bool accepting = true;                  // False once its offer has ended.
  bool reachable = true;                  // If not, nothing is known of the twin.
  bool awaits_its_gang = false;           // A mate on the node has yet to be sent.
  api::LimitRange limits;
  Duration patience{};  // With a pod that gets nowhere. Zero is for ever.
  Time now;
};

// The status is written first, and the action is taken only if that worked.
struct Step {
  enum class Action {
    kNone,
    kCreateTwin,
    kSend,  // Copy what the twin mounts, and then record that it may run.
    kUngate,
    kRefresh,  // Bring the twin and its copies up to date.
    kDeleteCopies,
    kDeleteTwin,
    kRecallTwin,  // Delete it, unless it has changed since it was seen.
    kDeletePod,   // With its own grace, so it stays until its twin has ended.
    kRemovePod,
  };

  PodStatus status;
  Action action = Action::kNone;
  std::optional<Time> again;  // When time alone will change the answer.
};

// The next step in a home pod's life. `twin` is null if the peer has none. `departed` is the last
// that was seen of one that has gone, if anything.
Step NextStep(const HomePod& pod, const Twin* twin, const Twin* departed, const Circumstances& c);

}  // namespace berth::virtual_kubelet
