#include "controllers/reservation/shield_claim_writer.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include "api/codec/claim_writes.h"
#include "api/codec/meta.h"
#include "scheduler/devices/devices.h"
#include "scheduler/write_rules.h"

template <>
berth::reservation::HeldDevices berth::codec::Decode(Value object) {
  reservation::HeldDevices held{DecodeMeta(object["metadata"])};
  for (const auto& [key, value] : object["data"].Fields()) held.keys.emplace(key);
  return held;
}

namespace berth::reservation {
namespace {

// The longest key that a ConfigMap takes. The guard alone keeps a device with a longer one.
constexpr size_t kLongestKey = 253;

}  // namespace

ShieldClaimWriter::ShieldClaimWriter(kube::Manager& manager, scheduler::Driver& driver,
                                     bool enabled)
    : client_(manager.client()),
      ns_(manager.options().ns),
      stored_(client_, {.ns = ns_, .fields = fmt::format("metadata.name={}", HeldDevices::kName)}),
      controller_(manager.loop(), manager.metrics(), "held-devices", 1,
                  [this](const std::string& /*key*/) { return StoreList(); }) {
  scheduler::devices::ShieldClaims& shields =
      driver.engine().Get<scheduler::devices::Devices>().shields();
  shields.Use(ns_, enabled);
  stored_.OnChange([this, &shields](const auto& /*old*/, const auto& now) {
    shields.SetListed(now ? now->keys : std::set<std::string>());
    controller_.Enqueue(ns_);
  });
  manager.AddCache(stored_);
  driver.Handle(this, &ShieldClaimWriter::Create);
  driver.Handle(this, &ShieldClaimWriter::Delete);
  driver.Handle(this, &ShieldClaimWriter::List);
  manager.WhileLeading(controller_.Run());
}

kube::Task<> ShieldClaimWriter::Create(scheduler::devices::CreateShieldClaim shield) {
  Result<std::string> reply = co_await client_.Create(
      {api::ResourceClaim::kKind, ns_}, codec::EncodeShieldClaim(shield.name, shield.device_class),
      kube::Priority::kBind);
  if (reply || reply.error().code == kube::kConflict) {
    reply = co_await client_.Patch(
        {api::ResourceClaim::kKind, ns_, shield.name, "status"}, kube::PatchType::kMerge,
        codec::EncodeShieldAllocationPatch(shield.device, shield.node), kube::Priority::kBind);
  }
  if (!reply)
    spdlog::warn("shielding device {}: {}", shield.device.ToString(), reply.error().message);
}

kube::Task<> ShieldClaimWriter::Delete(scheduler::devices::DeleteShieldClaim shield) {
  if (shield.frees_the_device) {
    std::string patch = codec::EncodeClaimReleasePatch(api::ResourceClaim{shield.claim});
    const Result<std::string> cleared =
        co_await client_.Patch({api::ResourceClaim::kKind, shield.claim, "status"},
                               kube::PatchType::kMerge, std::move(patch));
    if (!cleared)
      spdlog::debug("clearing ResourceClaim {}: {}", shield.claim.Key(), cleared.error().message);
  }
  const Result<std::string> reply = co_await client_.Delete(
      {api::ResourceClaim::kKind, shield.claim}, kube::DeleteOnly(shield.claim.uid));
  if (!reply && scheduler::IsSetback(reply.error()))
    spdlog::warn("deleting ResourceClaim {}: {}", shield.claim.Key(), reply.error().message);
}

void ShieldClaimWriter::List(scheduler::devices::ListHeldDevices list) {
  std::erase_if(list.keys, [](const std::string& it) { return it.size() > kLongestKey; });
  wanted_ = std::move(list.keys);
  controller_.Enqueue(ns_);
}

kube::Task<Result<kube::Requeue>> ShieldClaimWriter::StoreList() {
  const auto stored = stored_.Find(fmt::format("{}/{}", ns_, HeldDevices::kName));
  if (!wanted_ || (stored ? stored->keys == *wanted_ : wanted_->empty())) co_return kube::kDone;
  nlohmann::json list = {{"apiVersion", HeldDevices::kKind.api_version},
                         {"kind", HeldDevices::kKind.name}};
  list["metadata"]["name"] = HeldDevices::kName;
  for (const std::string& key : *wanted_) list["data"][key] = "";
  const Result<std::string> reply =
      co_await client_.Patch({HeldDevices::kKind, ns_, HeldDevices::kName}, kube::PatchType::kApply,
                             codec::Dump(list), kube::Priority::kBind);
  if (!reply) co_return Fail(reply.error());
  co_return kube::kDone;
}

}  // namespace berth::reservation
