// The Applier's part for ProvisioningRequests.

#include <nlohmann/json.hpp>

#include "api/codec/provisioning_request.h"
#include "api/codec/reservation.h"
#include "base/text.h"
#include "cli/model/applier.h"
#include "controllers/provisioning/plan.h"

namespace berth::cli {
namespace {

provisioning::Templates TemplatesIn(const std::string& ns, const Snapshot& snapshot) {
  const auto ranges = snapshot.In<LimitRange>(ns);
  return {.find =
              [&snapshot, ns](const std::string& name) {
                return snapshot.Find<api::PodTemplate>(ns + "/" + name);
              },
          .context = {.ns = ns,
                      .limit_ranges = {ranges.begin(), ranges.end()},
                      .find_runtime_class = [&snapshot](const std::string& name) {
                        return snapshot.Find<RuntimeClass>(name);
                      }}};
}

}  // namespace

// It replaces any request of the same name, since a request's spec can't be edited.
Result<> Applier::Provision(const Json& object) {
  using Request = api::ProvisioningRequest;
  auto request = codec::Decode<Request>(document_.Parse(object.dump()).value());
  const std::string subject = fmt::format("{} {}", Request::kKind.name, request.meta.name);
  if (request.class_name != api::kHoldClass) {
    warnings.insert(fmt::format("{} is left out: its class is {}, and Berth serves {}", subject,
                                Quote(request.class_name), api::kHoldClass));
    return {};
  }
  request.meta.uid = fmt::format("request-{}", made.size());
  request.meta.created = now_;
  request.conditions.clear();

  std::vector<const api::Reservation*> earlier;
  for (const auto& it : snapshot_.In<api::Reservation>(request.meta.ns)) {
    if (provisioning::RequestKeyOf(it->meta) == request.meta.Key()) earlier.push_back(it.get());
  }
  const provisioning::RequestPlan plan =
      provisioning::PlanRequest(&request, earlier, TemplatesIn(request.meta.ns, snapshot_), now_);
  if (const api::Condition* failed = provisioning::FindTrue(plan.conditions, Request::kFailed))
    return Fail("{}", failed->message);
  if (plan.awaits_templates) {
    unjudged.insert(
        fmt::format("{} is left out: {}", subject,
                    api::FindCondition(plan.conditions, Request::kProvisioned)->message));
  }
  for (const api::ObjectMeta& it : plan.to_delete) snapshot_.Of<api::Reservation>().erase(it.Key());
  for (const api::Reservation& it : plan.to_create) {
    Json member = Json::parse(codec::EncodeNew(it, &Request::kKind));
    member["metadata"]["namespace"] = request.meta.ns;
    Stamp(member);
    StoreReservation(member);
  }
  return {};
}

}  // namespace berth::cli
