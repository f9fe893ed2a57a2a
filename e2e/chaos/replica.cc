#include "e2e/chaos/replica.h"

#include <csignal>

#include "base/file.h"
#include "base/text.h"
#include "e2e/lab/steps.h"

namespace berth::chaos {

Result<std::unique_ptr<Replica>> Replica::Start(const lab::ControlPlane& cluster,
                                                std::string name) {
  std::unique_ptr<Replica> replica(new Replica(cluster, std::move(name)));
  Result<> started = lab::Keep(FaultProxy::Start(cluster), replica->proxy_);
  if (started) started = replica->Launch();
  return started.map([&] { return std::move(replica); });
}

Result<> Replica::Launch() {
  const auto token = cluster_.ServiceAccountToken("berth-system", "berth");
  if (!token) return Fail(token.error());
  const auto kubeconfig =
      cluster_.files().Write(name_ + ".kubeconfig", proxy_->KubeconfigWith(*token));
  if (!kubeconfig) return Fail(kubeconfig.error());
  const lab::Arguments flags = {"--kubeconfig=" + kubeconfig->string(),
                                "--journal=" + (cluster_.files() / (name_ + ".db")).string()};
  ++launches_;
  return lab::Keep(lab::Berth::Launch(cluster_, flags), berth_);
}

Result<> Replica::Revive() {
  const std::optional<int> code = process().Wait(Duration::zero());
  if (!code) return {};
  const bool deposed = code == 1 && EndOfLog().find("lost the Lease") != std::string::npos;
  if (code != 0 && code != 128 + SIGKILL && !deposed) {
    return Fail("replica {} exited with {}", name_, *code);
  }
  return Launch();
}

std::optional<int64_t> Replica::Metric(std::string_view series) const {
  const std::string metrics = berth_->HttpGet("/metrics").value_or("");
  const std::string start = fmt::format("{} ", series);
  for (const std::string_view line : Split(metrics, '\n')) {
    if (line.starts_with(start)) return ParseInteger(line.substr(start.size()));
  }
  return std::nullopt;
}

std::string Replica::EndOfLog() const {
  constexpr size_t kBytes = 20'000;
  const std::string log = ReadFile(berth_->log()).value_or("");
  return log.substr(log.size() - std::min(log.size(), kBytes));
}

}  // namespace berth::chaos
