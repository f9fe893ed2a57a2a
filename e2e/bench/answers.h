#pragma once

#include <string>

#include "base/result.h"

namespace berth::bench {

// Times firm Reservations from their creation to their answer, in the cluster of $KUBECONFIG, where
// Berth runs. In each pair the second wants the room of the first. It prints the result, and fails
// on a wrong answer or if the stock scheduler's rival pod gets in.
Result<> TimeAnswers(int pairs, const std::string& cpu);

}  // namespace berth::bench
