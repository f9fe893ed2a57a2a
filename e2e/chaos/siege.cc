#include "e2e/chaos/siege.h"

#include "e2e/lab/steps.h"
#include "e2e/lab/wait.h"

namespace berth::chaos {

Result<> Siege::Begin() {
  return lab::Succeeded(kubectl_({"create", "--filename=-"}, ThePool())).and_then([&] {
    return SendRival();
  });
}

Result<> Siege::SendRival() {
  const auto is_held = [&] {
    return arena_.ReviveReplicas() &&
           kubectl_.Get("reservations", "{.items[0].status.phase}") == "Held";
  };
  if (!lab::WaitUntil(is_held)) return Fail("the Pool does not get its node");
  launches_ = Launches();
  return lab::Succeeded(kubectl_({"create", "--filename=-"}, RivalOfThePool())).and_then([&] {
    return AwaitGuard();
  });
}

Result<> Siege::Check() {
  if (Result<> back = AwaitGuard(); !back) return back;
  const bool is_excused = std::exchange(launches_, Launches()) != Launches();
  const Result<std::string> node = kubectl_.Get("pod/rival", "{.spec.nodeName}");
  if (!node || node->empty()) return lab::Succeeded(node);
  if (!is_excused) return Fail("a stock pod got held room, though both replicas were running");
  ++openings_;
  return lab::Succeeded(kubectl_({"delete", "pod/rival", "--force"})).and_then([&] {
    return SendRival();
  });
}

// Until both replicas are ready, and the rival is refused or has got in.
Result<> Siege::AwaitGuard() {
  const std::string path = fmt::format("--raw=/api/v1/namespaces/{}/bindings?dryRun=All", kPooled);
  const std::string binding =
      fmt::format(R"({{"metadata": {{"name": "rival"}}, "target": {{"name": "{}"}}}})", kPooled);
  const bool is_back = lab::WaitUntil([&] {
    const auto& [first, second] = arena_.replicas();
    if (!arena_.ReviveReplicas() || !first->IsReady() || !second->IsReady()) return false;
    const Result<std::string> reply = kubectl_({"create", path, "--filename=-"}, binding);
    return !reply && reply.error().message.find("(Conflict)") != std::string::npos;
  });
  if (!is_back) return Fail("the guard does not refuse a Binding to held room");
  return {};
}

int Siege::Launches() const {
  return arena_.replicas()[0]->launches() + arena_.replicas()[1]->launches();
}

}  // namespace berth::chaos
