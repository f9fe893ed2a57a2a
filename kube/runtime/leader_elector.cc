#include "kube/runtime/leader_elector.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/meta.h"
#include "api/time.h"
#include "base/text.h"
#include "kube/client/api.h"
#include "kube/runtime/backoff.h"

namespace berth::kube {

constexpr api::Kind kLeaseKind{"coordination.k8s.io/v1", "Lease", "leases"};

LeaderElector::LeaderElector(Client& client, ElectionOptions options)
    : client_(client), options_(std::move(options)) {}

Task<> LeaderElector::Acquire() {
  for (std::string reported_holder;;) {
    const Result<bool> leading = co_await TryToLead();
    if (leading.value_or(false) && TimeLeft() > Duration::zero()) co_return;
    if (!leading && leading.error().code != kConflict) {
      spdlog::warn("cannot take the Lease {}/{}: {}", options_.ns, options_.name,
                   leading.error().message);
    } else if (std::exchange(reported_holder, lease_.holder) != lease_.holder) {
      spdlog::info("standing by: {} leads", Printable(lease_.holder));
    }
    renewed_ = Clock::time_point();  // A win that came too late is no term that could lapse.
    const Duration pause = Jittered(options_.retry_period / 5);
    const auto to_expiry = std::chrono::ceil<Duration>(expires_ - Clock::now());
    co_await Sleep(to_expiry > Duration::zero() ? std::min(pause, to_expiry) : pause);
  }
}

Task<Error> LeaderElector::Hold() {
  for (std::string reported;;) {
    co_await Sleep(reported.empty() ? options_.retry_period : options_.retry_period / 5);
    const Result<bool> leading = co_await TryToLead();
    if (leading && !*leading) break;
    const std::string failure = leading ? "" : leading.error().message;
    if (std::exchange(reported, failure) != failure && !leading) {
      spdlog::warn("cannot renew the Lease: {}", failure);
    }
  }
  if (lease_.holder.empty() || lease_.holder == options_.identity) {
    co_return Fail("it was deleted or released").value();
  }
  co_return Fail("{} has taken it", Quote(lease_.holder)).value();
}

Task<Result<>> LeaderElector::Release() {
  if (!ever_claimed_) co_return Result<>();
  // Read first, since a write that was cancelled may have arrived.
  const Result<> read = co_await Read();
  if (!read || lease_.holder != options_.identity) co_return read;
  Lease lease = lease_;
  lease.holder.clear();
  lease.duration = std::chrono::seconds(1);
  co_return co_await Write(lease);
}

// False if the Lease is someone else's.
Task<Result<bool>> LeaderElector::TryToLead() {
  if (!options_.fit_to_lead()) co_return Fail("the main loop has stalled");
  const Clock::time_point start = Clock::now();
  const Result<> read = co_await Read();
  if (!read) {
    // Its holder may be cut off too, and gets the first chance afterwards.
    expires_ = std::max(expires_, Clock::now() + (2 * options_.retry_period));
    co_return Fail(read.error());
  }

  Lease lease = lease_;
  const bool is_ours = lease.holder == options_.identity;
  const bool has_led = renewed_.load() != Clock::time_point();
  if (has_led && (!is_ours || (lease.meta.resource_version.empty() && HasLapsed())))
    co_return false;
  if (!is_ours) {
    follows_another_ |= !lease.meta.resource_version.empty();
    if (!lease.holder.empty() && Clock::now() < expires_) co_return false;
    if (!lease.meta.resource_version.empty()) ++lease.transitions;
    lease.holder = options_.identity;
    lease.acquired = Now();
  }
  lease.duration = options_.lease_duration;
  ever_claimed_ = true;
  const Result<> written = co_await Write(lease);
  if (!written) co_return Fail(written.error());
  renewed_ = start;
  co_return true;
}

Task<Result<>> LeaderElector::Read() {
  const Target target(kLeaseKind, options_.ns, options_.name);
  const Result<std::string> reply = co_await client_.Get(target, Priority::kLease);
  if (reply || reply.error().code != kNotFound) co_return Observe(reply);
  // Deleting the Lease doesn't stop its holder, which keeps its claim until that runs out.
  lease_.meta = {};
  co_return Result<>();
}

Task<Result<>> LeaderElector::Write(Lease lease) {
  const Time now = Now();
  std::string body = codec::Dump(
      {{"apiVersion", kLeaseKind.api_version},
       {"kind", kLeaseKind.name},
       {"metadata",
        {{"name", options_.name},
         {"resourceVersion", lease.meta.resource_version},
         {"labels", lease.meta.labels},
         {"annotations", lease.meta.annotations}}},
       {"spec",
        {{"holderIdentity", lease.holder},
         {"leaseDurationSeconds", std::chrono::ceil<std::chrono::seconds>(lease.duration).count()},
         {"acquireTime", api::FormatMicroTime(lease.acquired.value_or(now))},
         {"renewTime", api::FormatMicroTime(now)},
         {"leaseTransitions", lease.transitions}}}});
  if (lease.meta.resource_version.empty()) {
    const Target leases(kLeaseKind, options_.ns);
    co_return Observe(co_await client_.Create(leases, std::move(body), Priority::kLease));
  }
  const Target target(kLeaseKind, options_.ns, options_.name);
  co_return Observe(co_await client_.Update(target, std::move(body), Priority::kLease));
}

Result<> LeaderElector::Observe(const Result<std::string>& reply) {
  return Decoded(reply, [this](codec::Value object) {
    const codec::Value spec = object["spec"];
    Lease lease{.meta = codec::DecodeMeta(object["metadata"]),
                .holder = spec["holderIdentity"].String(),
                .duration = std::chrono::seconds(spec["leaseDurationSeconds"].Integer()),
                .acquired = spec["acquireTime"].Time(),
                .transitions = spec["leaseTransitions"].Integer()};
    if (lease.meta.resource_version != lease_.meta.resource_version) {
      expires_ = Clock::now() + lease.duration;
    }
    lease_ = std::move(lease);
  });
}

Duration LeaderElector::TimeLeft() const {
  return options_.renew_deadline - std::chrono::ceil<Duration>(Clock::now() - renewed_.load());
}

}  // namespace berth::kube
