#pragma once

#include <string>
#include <vector>

#include "scheduler/insight/diagnosis.h"

// A Diagnosis in plain words.
namespace berth::cli {

// The nodes that were rejected for the same reasons.
struct RejectedGroup {
  std::string why;
  std::vector<const scheduler::Obstacles*> nodes;  // The closest first.
};

// The largest first.
std::vector<RejectedGroup> GroupByReason(const scheduler::Diagnosis& diagnosis);

// "too little cpu (2); cordoned (1)"
std::string DescribeRejections(const scheduler::Diagnosis& diagnosis);
// "wants 4 CPUs, 1.5 free, 2 held by shop/launch until 09:30"
std::string DescribeObstacles(const scheduler::Obstacles& obstacles, Time now);
// All that keeps the pod off the node but a lack of room: "tainted gpu". Empty if nothing does.
std::string DescribeBarriers(const scheduler::Obstacles& obstacles);
// "Uncordon the node and lower the cpu request to 1500m"
std::string DescribeRemedy(const scheduler::Remedy& remedy);

// Whether a scheduler's message gives its reasons by node, rather than one for the whole pod.
bool ListsNodes(std::string_view message);
// Such a message, like DescribeRejections.
std::string DescribeSchedulerMessage(std::string_view message);

// With a full stop, unless it has an end already.
std::string AsSentence(std::string text);

}  // namespace berth::cli
