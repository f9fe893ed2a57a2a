#include "cli/explain/stay.h"

#include <algorithm>

#include "base/text.h"
#include "cli/explain/phrases.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

std::string NameOfLender(const std::string& uid, const Snapshot& visible) {
  for (const auto& [key, reservation] : visible.Of<api::Reservation>()) {
    if (reservation->meta.uid == uid) return "Reservation " + key;
  }
  return "a Reservation";
}

bool IsKeptOutByABooking(const scheduler::Diagnosis& diagnosis) {
  return std::ranges::any_of(diagnosis.rejected, [](const scheduler::Obstacles& node) {
    return std::ranges::any_of(node.shortages, [](const scheduler::Shortage& it) {
      return it.wanted <= it.usage.free + it.usage.booked;
    });
  });
}

}  // namespace

void NoteStay(Explanation& it, const api::Pod& pod, const Snapshot& visible, Time now) {
  if (pod.finished || pod.meta.deleted || api::IsStockScheduler(pod.spec->scheduler_name)) return;
  const scheduler::Stay stay = scheduler::Stay::Of(pod.meta.annotations);
  if (stay.IsBorrowed()) {
    it.notes.push_back(
        fmt::format("It borrows the idle room of {}, and is evicted when an owner needs that.",
                    NameOfLender(stay.lender, visible)));
  } else if (stay.until && !api::Claim::Of(pod.meta.annotations)) {
    it.notes.emplace_back("It backfills room that is needed later.");
  }
  if (!stay.until) return;
  it.notes.push_back(fmt::format("It must be gone by {}, so Berth evicts it {} before that.",
                                 ShowMoment(*stay.until, now),
                                 ShowSpan(*stay.until - scheduler::EvictionFor(*stay.until, pod))));
}

std::string DescribeGuest(const scheduler::Guest& guest, Time now) {
  return fmt::format("fits on {} by {}{}", guest.node,
                     guest.lender.empty() ? "backfilling room that is needed later"
                                          : "borrowing the idle room of " + guest.lender,
                     guest.until ? ", and must be gone by " + ShowMoment(*guest.until, now) : "");
}

void NoteReservedRoom(Explanation& it, const api::Pod& pod, bool is_berths) {
  if (it.verdict != "Unschedulable") return;
  const std::string& message = it.diagnosis ? it.diagnosis->message : pod.not_scheduled->message;
  for (const std::string_view sentence : Split(message, '.')) {
    if (sentence.ends_with(" borrow")) it.notes.push_back(AsSentence(std::string(Trim(sentence))));
  }
  const bool may_be_in_the_way =
      it.diagnosis ? !is_berths && IsKeptOutByABooking(*it.diagnosis)
                   : message.find(" reserved for other pods") != std::string::npos;
  if (!may_be_in_the_way) return;
  it.notes.push_back(fmt::format(
      "A pod {}may use booked room if its activeDeadlineSeconds, or its Job's, ends before the "
      "window. If the "
      R"(Reservation lends, it may instead have the annotation berth.dev/borrow: "true", and is then evicted when an owner comes.)",
      is_berths ? "" : "with schedulerName: berth "));
}

}  // namespace berth::cli
