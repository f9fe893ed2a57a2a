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
// "Uncordon the node and lower the cpu request to 1500m"
std::string DescribeRemedy(const scheduler::Remedy& remedy);

}  // namespace berth::cli
