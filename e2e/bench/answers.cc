#include "e2e/bench/answers.h"

#include "api/reservation.h"
#include "api/time.h"
#include "e2e/bench/rival.h"
#include "e2e/bench/stopwatch.h"
#include "e2e/lab/steps.h"
#include "kube/client/kubeconfig.h"

namespace berth::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kTwoHours = R"({{
  "apiVersion": "berth.dev/v1alpha1", "kind": "Reservation", "metadata": {{"name": "{}"}},
  "spec": {{"resources": {{"cpu": "{}", "memory": "{}Mi"}}, "startAt": "{}", "ttl": "2h",
           "firm": true, "atEnd": "Evict", "owners": [{{"placeholder": "absent"}}]}}}})";

class Questioner {
 public:
  Questioner(Admin& admin, std::string cpu) : admin_(admin), cpu_(std::move(cpu)) {}

  // Each pair wants more memory than the last, so that its yes waits for a new shield.
  Result<> AskTwice(int number) {
    const Time start = first_start_ + number * 4h;
    const Result<double> yes =
        Ask(fmt::format("first-{}", number), number, start,
            [](codec::Value it) { return StatusOf(it, api::kBooked) == "True"; });
    if (!yes) return Fail(yes.error());
    if (Result<> added = number == 0 ? AddRival(cpu_) : Result<>(); !added) return added;
    const Result<double> no =
        Ask(fmt::format("second-{}", number), number, start + 1h, [&](codec::Value it) {
          return StatusOf(it, api::kBooked) == "False" &&
                 it["status"]["earliestStart"].Time() == start + 2h;
        });
    if (!no) return Fail(no.error());
    yeses_.push_back(*yes);
    noes_.push_back(*no);
    return {};
  }

  void Print() const {
    fmt::print("{} yeses, from creation to Booked: {}\n", yeses_.size(), MedianAndSlowest(yeses_));
    fmt::print("{} noes, to their earliestStart: {}\n", noes_.size(), MedianAndSlowest(noes_));
  }

 private:
  Result<double> Ask(const std::string& name, int mebibytes, Time start,
                     const std::function<bool(codec::Value)>& is_answered) {
    return TimeUntil(admin_, api::Reservation::kKind, name,
                     fmt::format(kTwoHours, name, cpu_, 1 + mebibytes, api::FormatTime(start)),
                     is_answered);
  }

  Admin& admin_;
  std::string cpu_;
  Time first_start_ = std::chrono::ceil<std::chrono::hours>(Now() + 1h);
  std::vector<double> yeses_;
  std::vector<double> noes_;
};

}  // namespace

Result<> TimeAnswers(int pairs, const std::string& cpu) {
  const auto admin = kube::LoadConfig({}).and_then([](const auto& it) { return Admin::For(it); });
  if (!admin) return Fail(admin.error());
  Questioner questioner(**admin, cpu);
  Result<> done;
  for (int i = 0; done && i < pairs; ++i) done = questioner.AskTwice(i);
  if (done) done = CheckThatTheRivalWaits();
  if (done) done = lab::Succeeded(lab::OutputOf({"kubectl", "delete", "pod/rival"}));
  if (done) done = lab::Succeeded(lab::OutputOf({"kubectl", "delete", "reservations", "--all"}));
  return done.map([&] { questioner.Print(); });
}

}  // namespace berth::bench
