#include "controllers/virtual_kubelet/peer_holds.h"

#include <ranges>

#include "api/codec/reservation.h"
#include "api/peer_hold.h"
#include "controllers/virtual_kubelet/copier.h"

namespace berth::virtual_kubelet {
namespace {

constexpr Duration kWatchPoll = std::chrono::seconds(1);

// One that the peer deletes sooner than this would only be deleted again.
constexpr Duration kShortestLife = std::chrono::minutes(1);

}  // namespace

bool PeerHolds::OnHomeChange(const ReservationPtr& old, const ReservationPtr& now) {
  const std::string& uid = (now ? now : old)->meta.uid;
  const bool is_involved = now && Involves(now->status, node_);
  if (!is_involved && !entries_.contains(uid)) return false;
  entries_[uid].home = is_involved ? now : nullptr;
  return true;
}

PeerHolds::ReservationPtr PeerHolds::AtHome(const std::string& uid) const {
  const Entry* entry = api::Find(entries_, uid);
  return entry != nullptr ? entry->home : nullptr;
}

std::vector<std::string> PeerHolds::Uids() const {
  const auto uids = entries_ | std::views::keys;
  return {uids.begin(), uids.end()};
}

void PeerHolds::AddIdleRoomTo(Bill& bill) const {
  for (const Entry& it : entries_ | std::views::values) {
    if (it.home) bill.AddIdleRoom(it.home->meta, api::IdleOn(it.home->status, node_));
  }
}

kube::Task<Result<kube::Requeue>> PeerHolds::Reconcile(std::string uid, Remote* remote,
                                                       HoldCircumstances circumstances) {
  Entry& entry = entries_[uid];
  const ReservationPtr home = entry.home;
  const ReservationPtr there =
      remote != nullptr ? remote->CachedHold(RemoteHoldName(uid)) : nullptr;
  if (there && there->meta.uid == entry.written.uid &&
      (entry.is_deleted || there->meta.generation < entry.written.generation))
    co_return Now() + kWatchPoll;

  HoldStep step = entry.planner.Next(home.get(), there.get(), circumstances);
  Result<> outcome = co_await Act(uid, &step, there, remote);
  if (!outcome && step.action == HoldStep::Action::kApply) {
    const Cause cause = PeerFailure("take the Reservation", outcome.error());
    if (cause.reason == kPeerRefused && step.answer->granted < step.asked)
      Refuse(*step.answer, cause.message, circumstances.now);
  }
  if (home) {
    const Result<> reported = co_await Report(home, step.answer);
    if (outcome) outcome = reported;
  }
  if (!entries_.at(uid).home && !there) entries_.erase(uid);
  co_return outcome.map([&] { return step.again; });
}

kube::Task<Result<>> PeerHolds::Act(std::string uid, HoldStep* step, ReservationPtr there,
                                    Remote* remote) {
  if (step->action == HoldStep::Action::kNone) co_return Result<>();
  kube::Api<api::Reservation> reservations(*remote->client(), remote->client()->config().ns);
  if (step->action == HoldStep::Action::kDelete) {
    const Result<> deleted = kube::DoneOrStale(
        co_await reservations.Delete(there->meta.name, kube::DeleteOnly(there->meta.uid)));
    entries_.at(uid).written = there->meta;
    entries_.at(uid).is_deleted = deleted.has_value();
    co_return deleted;
  }
  const Result<api::Reservation> applied = co_await reservations.Patch(
      step->wanted.meta.name, kube::PatchType::kApply, codec::EncodeNew(step->wanted, nullptr));
  if (!applied) co_return Fail(applied.error());
  Entry& entry = entries_.at(uid);
  if (!there && applied->meta.uid != entry.written.uid) {
    if (!entry.is_deleted && Now() < entry.created_at + kShortestLife)
      Refuse(*step->answer, "it deleted the Reservation as soon as that was made.", Now());
    entry.created_at = Now();
  }
  entry.written = applied->meta;
  entry.is_deleted = false;
  co_return Result<>();
}

// The scheduler writes the rest of the status, and neither write lands over a newer one.
kube::Task<Result<>> PeerHolds::Report(ReservationPtr home,
                                       std::optional<api::Reservation::PeerAnswer> answer) {
  api::Reservation::Status status = home->status;
  status.peers = WithAnswer(std::move(status.peers), node_, answer);
  if (status.peers == home->status.peers) co_return Result<>();
  co_return kube::DoneOrStale(
      co_await kube::Api<api::Reservation>(home_, home->meta.ns).UpdateStatus(home->meta, status));
}

}  // namespace berth::virtual_kubelet
