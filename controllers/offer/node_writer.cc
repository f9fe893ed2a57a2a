#include "controllers/offer/node_writer.h"

#include "controllers/offer/node_codec.h"

namespace berth::offer {
namespace {

std::string EncodeEviction(const api::ObjectMeta& pod) {
  return fmt::format(R"({{"apiVersion":"policy/v1","kind":"Eviction",)"
                     R"("metadata":{{"name":"{}"}},"deleteOptions":{}}})",
                     pod.name, kube::DeleteOnly(pod.uid));
}

}  // namespace

kube::Task<Result<>> NodeWriter::CatchUp(std::string watched_version) {
  if (node_ && node_->meta.resource_version == watched_version) co_return Result<>();
  co_return co_await Read();
}

kube::Task<Result<>> NodeWriter::Read() {
  const Result<std::optional<VirtualNode>> found = co_await nodes_.Get(name_);
  co_return found.map([this](const auto& node) { node_ = node; });
}

kube::Task<Result<>> NodeWriter::Write(VirtualNode wanted) {
  if (!node_) {
    const Result<> created = Remember(co_await nodes_.Create(EncodeNewNode(wanted)));
    if (!created) co_return created;
    co_return co_await RenewLease();
  }

  const std::optional<std::string> patch = EncodeNodePatch(*node_, wanted);
  const std::optional<std::string> status_patch = EncodeNodeStatusPatch(*node_, wanted);
  Result<> written = co_await RenewLease();
  if (written && patch) {
    written = Remember(co_await nodes_.Patch(name_, kube::PatchType::kMerge, *patch));
  }
  if (written && status_patch) {
    written = Remember(
        co_await nodes_.Patch(name_, kube::PatchType::kStrategic, *status_patch, "status"));
  }
  co_return written;
}

kube::Task<Result<>> NodeWriter::RemoveWhatIsDue(bool twins_remain) {
  const auto pods = co_await kube::Api<BoundPod>(client_).List("spec.nodeName=" + name_);
  if (!pods) co_return Fail(pods.error());

  const PodRemovals removals =
      PlanRemovals(*pods, twins_remain, node_->DrainStarted().value_or(Now()), Now());
  const Result<> removed = co_await RemovePods(&removals);
  if (!removals.drained) co_return removed;
  co_return co_await RemoveNode();
}

Result<> NodeWriter::Remember(const Result<VirtualNode>& written) {
  return written.map([this](const VirtualNode& node) { node_ = node; });
}

kube::Task<Result<>> NodeWriter::RenewLease() {
  const std::string lease = EncodeNodeLease(node_->meta, Now());
  Result<std::string> reply =
      co_await client_.Patch({kNodeLeaseKind, kNodeLeaseNamespace, name_}, kube::PatchType::kMerge,
                             lease, kube::Priority::kLease);
  if (!reply && reply.error().code == kube::kNotFound) {
    reply = co_await client_.Create({kNodeLeaseKind, kNodeLeaseNamespace}, lease,
                                    kube::Priority::kLease);
  }
  co_return reply.map([](const std::string&) {});
}

// Tries every pod, and reports the last failure.
kube::Task<Result<>> NodeWriter::RemovePods(const PodRemovals* removals) {
  Result<> outcome;
  for (const api::ObjectMeta& pod : removals->evictions) {
    const Result<> evicted = kube::DoneOrStale(
        co_await client_.Create({BoundPod::kKind, pod, "eviction"}, EncodeEviction(pod)));
    // That is how a disruption budget says "not yet".
    if (!evicted && evicted.error().code != kube::kTooManyRequests) outcome = evicted;
  }
  for (const api::ObjectMeta& pod : removals->deletions) {
    const std::string options =
        kube::DeleteOnly(pod.uid, removals->by_force ? 0 : kDeletionGrace.count());
    const Result<> deleted =
        kube::DoneOrStale(co_await client_.Delete({BoundPod::kKind, pod}, options));
    if (!deleted) outcome = deleted;
  }
  co_return outcome;
}

// The Lease goes first, since only the Node would remind a later leader of it.
kube::Task<Result<>> NodeWriter::RemoveNode() {
  Result<> removed =
      kube::DoneOrStale(co_await client_.Delete({kNodeLeaseKind, kNodeLeaseNamespace, name_}));
  if (removed) {
    const std::string only_ours = kube::DeleteOnly(node_->meta.uid);
    removed = kube::DoneOrStale(co_await nodes_.Delete(name_, only_ours));
  }
  if (removed) removed = co_await Read();
  co_return removed;
}

}  // namespace berth::offer
