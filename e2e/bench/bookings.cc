#include "e2e/bench/bookings.h"

#include <array>

#include <nlohmann/json.hpp>

#include "api/pod.h"
#include "api/reservation.h"
#include "api/time.h"
#include "e2e/bench/stopwatch.h"
#include "e2e/lab/berth.h"
#include "e2e/lab/steps.h"
#include "e2e/nodes/simulated_nodes.h"

namespace berth::bench {
namespace {

constexpr int kBookingsPerTeam = 100;

// The first team shares the namespace of the timed pods.
std::string NamespaceOfTeam(int team) {
  return team == 0 ? "default" : fmt::format("team-{}", team);
}

// The periods have no common factor, so sizes and windows come in all combinations.
nlohmann::json NumberedBooking(int number) {
  constexpr std::array kSlots = {1, 1, 1, 2, 2, 4, 8, 16};
  constexpr std::array kGpus = {1, 2, 4, 8, 8};
  const int gpus = kGpus.at(number % kGpus.size());
  const Time tomorrow = std::chrono::ceil<std::chrono::hours>(Now()) + std::chrono::days(1);
  const nlohmann::json spec = {
      {"resources",
       {{"nvidia.com/gpu", gpus}, {"cpu", 2 * gpus}, {"memory", fmt::format("{}Gi", 8 * gpus)}}},
      {"count", kSlots.at(number % kSlots.size())},
      {"startAt", api::FormatTime(tomorrow + std::chrono::hours(number * 37 % 167))},
      {"ttl", fmt::format("{}h", 1 + number % 23)},
      {"firm", true},
      {"atEnd", "Evict"},
      {"owners", {{{"placeholder", "absent"}}}}};
  return {{"apiVersion", api::Reservation::kKind.api_version},
          {"kind", api::Reservation::kKind.name},
          {"metadata", {{"name", fmt::format("booking-{}", number)}}},
          {"spec", spec}};
}

Result<> BookForATeam(Admin& admin, int team, int bookings) {
  constexpr api::Kind kNamespaces{"v1", "Namespace", "namespaces"};
  const std::string ns = NamespaceOfTeam(team);
  Result<> done;
  if (team != 0) {
    const nlohmann::json object = {{"metadata", {{"name", ns}}}};
    done = lab::Succeeded(admin.Send({{kNamespaces, object.dump()}}));
  }
  const kube::Target reservations{api::Reservation::kKind, ns};
  std::vector<Write> requests;
  requests.reserve(bookings);
  for (int i = 0; i < bookings; ++i)
    requests.push_back({reservations, NumberedBooking(team * kBookingsPerTeam + i).dump()});
  if (done) done = lab::Succeeded(admin.Send(std::move(requests)));
  return done.and_then([&] {
    return admin.AwaitAll(reservations, "Booked",
                          [](codec::Value it) { return StatusOf(it, api::kBooked) == "True"; });
  });
}

}  // namespace

Result<> BookTheComingWeek(const lab::ControlPlane& plane, Admin& admin, int bookings) {
  std::unique_ptr<lab::SimulatedNodes> kubelets;
  std::unique_ptr<lab::Berth> berth;
  Result<> done = lab::Keep(
      lab::SimulatedNodes::Start(plane.kubeconfig(), lab::SimulatedNodes::Duties::kPodsOnly),
      kubelets);
  if (done) done = lab::Keep(lab::Berth::Start(plane), berth);
  for (int team = 0, left = bookings; done && left > 0; ++team, left -= kBookingsPerTeam)
    done = BookForATeam(admin, team, std::min(left, kBookingsPerTeam));
  return done.and_then([&] {
    return admin.AwaitAll(api::Pod::kKind, "running", [](codec::Value pod) {
      return pod["status"]["phase"].View() == "Running" && !pod["metadata"]["deletionTimestamp"];
    });
  });
}

}  // namespace berth::bench
