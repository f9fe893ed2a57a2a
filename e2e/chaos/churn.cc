#include "e2e/chaos/churn.h"

namespace berth::chaos {

Churn::Churn(std::unique_ptr<kube::Client> client, unsigned seed)
    : random_(seed), client_(std::move(client)) {
  for (const Sort& sort : Sorts()) seats_.insert(seats_.end(), sort.seats, {&sort});
  thread_.emplace(loop_, Run());
}

kube::Task<> Churn::Run() {
  for (Seat& seat : seats_) {
    if (random_() % 2 == 0) tasks_.Spawn(Toggle(&seat));
  }
  tasks_.Spawn(PickSeats());
  co_await tasks_.Join();
}

kube::Task<> Churn::PickSeats() {
  while (true) {
    co_await kube::Sleep(std::chrono::milliseconds(100));
    tasks_.Spawn(Toggle(&seats_[random_() % seats_.size()]));
  }
}

kube::Task<> Churn::Toggle(Seat* seat) {
  if (std::exchange(seat->busy, true)) co_return;
  const Sort& sort = *seat->sort;
  if (seat->taken) {
    const Result<std::string> reply = co_await client_->Delete({sort.kind, sort.ns, seat->name});
    seat->taken = !reply && reply.error().code != kube::kNotFound;
  } else {
    if (seat->name.empty() || !sort.keeps_name) {
      seat->name = fmt::format("{}-{}", sort.name, ++names_);
    }
    std::string manifest = sort.make(seat->name, random_);
    (void)co_await client_->Create({sort.kind, sort.ns}, std::move(manifest));
    seat->taken = true;  // A create that failed may have landed.
  }
  seat->busy = false;
}

}  // namespace berth::chaos
