#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/result.h"
#include "scheduler/framework/feasible_nodes.h"
#include "scheduler/ledger/resident.h"

// Scheduler extenders are web services, and the engine waits for nobody. So a cycle that needs
// one's word ends with a question, and runs again once the driver has brought the answer.
namespace berth::scheduler {

struct Extender {
  struct ManagedResource {
    std::string name;
    bool is_ignored_by_scheduler = false;
  };

  std::string filter_verb;  // Each is empty if it is not to be called.
  std::string prioritize_verb;
  std::string preempt_verb;
  std::string bind_verb;
  std::vector<ManagedResource> managed_resources;

  bool Concerns(const api::Pod& pod) const;
};

// The extenders of all profiles, in the order in which they are called.
class Extenders : public std::vector<Extender> {
 public:
  // Whether one that the pod concerns has this verb.
  bool Have(std::string Extender::* verb, const api::Pod& pod) const;
  bool Judge(const api::Pod& pod) const;  // By any verb but bind.
  bool Ignore(std::string_view resource) const;

  // Whether one that judges the one pod judges the other too.
  bool JudgeBoth(const api::Pod& a, const api::Pod& b) const;
};

struct ProposedVictims {
  std::vector<std::string> uids;
  int64_t budgets_broken = 0;
};
using VictimsByNode = std::map<std::string, ProposedVictims>;

// In the CycleState of a pod that extenders judge: what they have said in this attempt.
struct ExtenderAnswer {
  struct Node {
    std::string rejection;  // Empty if it passed.
    Cure cure = Cure::kNone;
    int64_t score = 0;  // Weighted.
  };

  std::unordered_map<std::string, Node> nodes;
  VictimsByNode proposed;  // What they were asked about,
  VictimsByNode victims;   // and what they made of it, on the nodes that they left in.
};

// In the CycleState of a cycle that has ended for want of an answer. It has nodes or victims.
struct ExtenderQuestion {
  PodPtr pod;
  std::vector<std::string> nodes;  // To filter, and then to score.
  VictimsByNode victims;
};

// A decision: put these questions, one after the other, and give the answers to Engine::Answer. As
// in kube-scheduler, an extender has one call at a time, other than to bind.
struct AskExtenders {
  std::vector<ExtenderQuestion> questions;  // Several for a PodGroup.
};
using ExtenderAnswers = std::vector<Result<ExtenderAnswer>>;

}  // namespace berth::scheduler
