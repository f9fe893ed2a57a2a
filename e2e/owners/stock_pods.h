#pragma once

#include <string>
#include <vector>

#include "api/node.h"
#include "e2e/owners/observer.h"

// Pods for kube-scheduler, as JSON. They tolerate every taint.
namespace berth::owners {

// Those that take all that kube-scheduler sees as free on the node, beside `residents`.
std::vector<std::string> PodsToFill(const std::string& case_name, const api::Node& node,
                                    const Objects<api::Pod>& residents);

// Those that would take the first crumb of CPU or memory to come free on any of the case's nodes.
std::vector<std::string> PodsToWait(const std::string& case_name);

}  // namespace berth::owners
