#pragma once

#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "e2e/chaos/manifests.h"
#include "kube/client/client.h"
#include "kube/http/loop_thread.h"

namespace berth::chaos {

// Creates and deletes pods, gangs, Reservations, groups and offers, ten a second, for as long as it
// lives. What the API server refuses meanwhile is let go.
class Churn {
 public:
  Churn(std::unique_ptr<kube::Client> client, unsigned seed);

 private:
  struct Seat {
    const Sort* sort = nullptr;
    std::string name;
    std::vector<Piece> pieces;  // Those that may exist.
    bool busy = false;
  };

  kube::Task<> Run();
  kube::Task<> PickSeats();
  kube::Task<> Toggle(Seat* seat);

  std::minstd_rand random_;
  std::vector<Seat> seats_;
  int64_t names_ = 0;
  kube::Loop loop_;
  std::unique_ptr<kube::Client> client_;
  kube::TaskGroup tasks_{loop_};
  std::optional<kube::LoopThread> thread_;
};

}  // namespace berth::chaos
