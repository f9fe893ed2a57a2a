#include "cli/planning/booking.h"

#include <csignal>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/reservation.h"
#include "api/time.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

// While it lives, a request to stop the process is only noted.
class Interruptions {
 public:
  Interruptions() {
    for (const int signal : {SIGHUP, SIGINT, SIGTERM})
      handlers_[signal] = std::signal(signal, Note);
  }
  ~Interruptions() {
    for (const auto& [signal, handler] : handlers_) std::signal(signal, handler);
  }
  Interruptions(const Interruptions&) = delete;
  Interruptions& operator=(const Interruptions&) = delete;

  static bool Any() { return noted != 0; }

 private:
  using Handler = void (*)(int);

  static void Note(int /*signal*/) { noted = 1; }

  static inline volatile std::sig_atomic_t noted = 0;
  std::map<int, Handler> handlers_;  // Those from before.
};

// Only if it is as it was read: it may have been booked for its old start since.
Result<> MoveToEarliestStart(Cluster& cluster, const api::Reservation& it) {
  const nlohmann::json patch = {
      {"metadata", {{"resourceVersion", it.meta.resource_version}}},
      {"spec", {{"startAt", api::FormatTime(*it.status.earliest_start)}}}};
  const Result<> moved = cluster.Patch({api::Reservation::kKind, it.meta}, kube::PatchType::kMerge,
                                       codec::Dump(patch));
  return moved || moved.error().code == kube::kConflict ? Result<>() : moved;
}

Result<BookingAnswer> AwaitAnswer(Cluster& cluster, const BookingRequest& request) {
  BookingAnswer answer;
  const auto is_answered = [&]() -> Result<bool> {
    if (Interruptions::Any()) return Fail("interrupted");
    const Result<> read = cluster.Read(
        {api::Reservation::kKind, request.meta},
        [&](codec::Value it) { answer = {codec::Decode<api::Reservation>(it), it.Json()}; });
    if (!read) return Fail(read.error());
    const api::Reservation& it = answer.reservation;
    const api::Condition* booked = api::FindCondition(it.status.conditions, api::kBooked);
    if (booked == nullptr && api::IsFinal(it.status.phase)) return Fail("it has ended");
    if (booked == nullptr || booked->observed_generation < it.meta.generation ||
        booked->status == "Unknown") {
      return false;
    }
    answer.is_booked = booked->IsTrue();
    if (answer.is_booked || !request.takes_earliest || !it.status.earliest_start) return true;
    return MoveToEarliestStart(cluster, it).map([] { return false; });
  };
  return cluster.Await(is_answered, request.patience, "Berth has not answered").map([&] {
    return std::move(answer);
  });
}

}  // namespace

Result<BookingAnswer> AskForBooking(Cluster& cluster, const BookingRequest& request,
                                    const std::function<Result<>()>& create) {
  const Interruptions deferred;
  if (const Result<> created = create(); !created) return Fail(created.error());
  Result<BookingAnswer> answer = AwaitAnswer(cluster, request);
  if (answer && answer->is_booked) return answer;

  const std::string why = answer ? "it was not booked" : answer.error().message;
  if (const Result<> deleted = cluster.Delete({api::Reservation::kKind, request.meta}); !deleted) {
    return Fail("{}, and {}\nBerth may yet book it. To prevent that: kubectl delete rsv/{} -n {}",
                why, deleted.error().message, request.meta.name, request.meta.ns);
  }
  if (answer) return answer;
  return Fail("{}; Reservation {} is deleted again", why, request.meta.Key());
}

std::string DescribeBooking(const api::Reservation& reservation, Time now) {
  const auto& [terms, unopened] = reservation.status.booking.value();
  std::set<std::string> nodes(unopened.begin(), unopened.end());
  for (const api::Reservation::Slot& slot : reservation.status.slots) nodes.insert(slot.node);
  const char* afterwards =
      terms.at_end == api::Reservation::AtEnd::kEvict
          ? " Berth evicts its pods in time for the end."
          : " Its pods may stay after the end, so nobody can book that room for later.";
  return fmt::format("from {} {}, on {}.{}", ShowMoment(terms.start, now),
                     terms.end ? "to " + ShowMoment(*terms.end, now) : "without an end",
                     ShowList({nodes.begin(), nodes.end()}), terms.end ? afterwards : "");
}

std::string DescribeRefusal(const api::Reservation& reservation, Time now) {
  const api::Reservation::Status& status = reservation.status;
  const api::Condition& booked = *api::FindCondition(status.conditions, api::kBooked);
  const std::string way_out =
      status.earliest_start
          ? fmt::format(
                "The earliest start is {}. To book that: --start {}",
                ShowMoment(std::chrono::ceil<std::chrono::minutes>(*status.earliest_start), now),
                api::FormatTime(*status.earliest_start))
          : "No later start would do either.";
  return fmt::format("not booked ({}): {}\n{}\nNothing is left in the cluster.", booked.reason,
                     booked.message, way_out);
}

}  // namespace berth::cli
