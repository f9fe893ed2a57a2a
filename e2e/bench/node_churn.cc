#include "e2e/bench/node_churn.h"

#include <nlohmann/json.hpp>

#include "api/node.h"
#include "e2e/bench/manifests.h"
#include "e2e/lab/steps.h"

namespace berth::bench {

NodeChurn::NodeChurn(std::unique_ptr<Admin> admin, int first)
    : thread_([this, admin = std::move(admin), first](const std::stop_token& stop) {
        constexpr int kEachSecond = 10;
        auto due = std::chrono::steady_clock::now();
        for (int next = first; outcome_ && !stop.stop_requested(); ++next) {
          std::vector<Write> writes = {{api::Node::kKind, PlainNode(next).dump()}};
          if (next - kEachSecond >= first)
            writes.push_back(DeletionOf({api::Node::kKind, "", NodeName(next - kEachSecond)}));
          outcome_ = lab::Succeeded(admin->Send(std::move(writes)));
          std::this_thread::sleep_until(due += std::chrono::milliseconds(1000 / kEachSecond));
        }
      }) {}

Result<> NodeChurn::Stop() {
  thread_.request_stop();
  thread_.join();
  return outcome_;
}

}  // namespace berth::bench
