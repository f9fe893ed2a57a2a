#include "scheduler/write_rules.h"

#include <algorithm>
#include <utility>

namespace berth::scheduler {
namespace {

constexpr int kObjectMissing = 404;
constexpr int kObjectDiffers = 409;

NextMove EndWith(Result<> outcome, Duration pause = {}) {
  return {NextMove::Kind::kEnd, pause, std::move(outcome)};
}

}  // namespace

bool IsSetback(const Error& error) {
  return error.code != kObjectMissing && error.code != kObjectDiffers;
}

void FailedTries::Add(Error error, Time now) {
  if (IsAmbiguous(error)) lands_by_ = now + kLongestInFlight;
  if (error.code >= kFirstServerError) ++server_errors_;
  last_ = std::move(error);
}

bool FailedTries::AreExhausted() const {
  constexpr int kMostServerErrors = 20;
  return server_errors_ >= kMostServerErrors;
}

Duration FailedTries::NextPause() {
  return pause_ = std::clamp<Duration>(2 * pause_, std::chrono::milliseconds(100),
                                       std::chrono::seconds(5));
}

NextMove CreationRules::AfterReply(const Result<>& reply, Time now) {
  if (reply || reply.error().code == kObjectDiffers) return EndWith({});
  tries_.Add(reply.error(), now);
  if (!tries_.MayYetLand(now)) return EndWith(reply);
  if (tries_.AreExhausted()) return EndWith(reply, kLongestInFlight);
  return {NextMove::Kind::kSend, tries_.NextPause()};
}

NextMove BindingRules::AfterReply(const Result<>& reply, Time now) {
  if (reply) return EndWith({});
  tries_.Add(reply.error(), now);
  if (!tries_.MayHaveLanded() && reply.error().code != kObjectDiffers) return EndWith(reply);
  return {NextMove::Kind::kLookUp};
}

NextMove BindingRules::AfterLookUp(PodState state, Time asked) {
  // For all we know, a pod that is gone ran first.
  if (state == PodState::kBound || (state == PodState::kGone && tries_.MayHaveLanded())) {
    return EndWith({});
  }
  if (state != PodState::kUnknown && !tries_.MayYetLand(asked)) return EndWith(Fail(tries_.last()));
  return {tries_.AreExhausted() ? NextMove::Kind::kLookUp : NextMove::Kind::kSend,
          tries_.NextPause()};
}

ReportFate FateOf(const ReportUnscheduled& report, const api::Pod* as_watched) {
  if (as_watched == nullptr || as_watched->meta.uid != report.pod->meta.uid ||
      !as_watched->node_name.empty()) {
    return ReportFate::kForget;
  }
  // Not the generation: API servers before 1.34 drop it, and we would write for ever.
  const auto& shown = as_watched->not_scheduled;
  const bool is_shown = shown && shown->reason == report.condition.reason &&
                        shown->message == report.condition.message &&
                        as_watched->nominated_node == report.nominated_node;
  return is_shown ? ReportFate::kKeep : ReportFate::kWrite;
}

bool DeservesAnEvent(const ReportUnscheduled& report) {
  return !report.follows || FateOf(report, report.pod.get()) == ReportFate::kWrite;
}

}  // namespace berth::scheduler
