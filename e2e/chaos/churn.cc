#include "e2e/chaos/churn.h"

namespace berth::chaos {
namespace {

std::vector<Piece> PiecesOf(const Sort& sort, const std::string& name, std::minstd_rand& random) {
  if (sort.make_several != nullptr) return sort.make_several(name, random);
  return {{sort.kind, name, sort.make(name, random)}};
}

}  // namespace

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
  if (std::vector<Piece>& pieces = seat->pieces; !pieces.empty()) {
    while (!pieces.empty()) {
      const Result<std::string> reply =
          co_await client_->Delete({pieces.back().kind, sort.ns, pieces.back().name});
      if (!reply && reply.error().code != kube::kNotFound) break;
      pieces.pop_back();
    }
  } else {
    if (seat->name.empty() || !sort.keeps_name) {
      seat->name = fmt::format("{}-{}", sort.name, ++names_);
    }
    pieces = PiecesOf(sort, seat->name, random_);
    // A create that failed may have landed.
    for (const Piece& it : pieces) (void)co_await client_->Create({it.kind, sort.ns}, it.manifest);
  }
  seat->busy = false;
}

}  // namespace berth::chaos
