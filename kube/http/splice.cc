#include "kube/http/splice.h"

#include "kube/http/connection.h"
#include "kube/http/task_group.h"

namespace berth::kube {
namespace {

class Splicer {
 public:
  Splicer(Loop& loop, Connection* one, Connection* other, SpliceLimits limits)
      : one_(one), other_(other), limits_(limits), directions_(loop) {}

  Task<> Run() {
    ExpireAfter(limits_.idle);
    directions_.Spawn(Carry(one_, other_));
    directions_.Spawn(Carry(other_, one_));
    co_await directions_.Join();
  }

 private:
  // Closing a socket that has bytes unread, or that gets more, resets it and loses what it has yet
  // to deliver. So a side is read to its end even when nobody takes its bytes.
  Task<> Carry(Connection* from, Connection* to) {
    Result<> writable;
    for (Result<bool> more = true; more.value_or(false); more = co_await from->Read()) {
      std::string bytes = std::exchange(from->input(), {});
      if (!writable || bytes.empty()) continue;
      writable = co_await to->Write(std::move(bytes));
      if (!ending_) ExpireAfter(limits_.idle);
    }
    co_await to->FinishWriting();
    if (std::exchange(ending_, true)) co_return directions_.Cancel();

    while (to->HasUndelivered()) co_await Sleep(std::chrono::milliseconds(250));
    ExpireAfter(limits_.linger);
  }

  void ExpireAfter(Duration patience) {
    one_->ExpireAfter(patience);
    other_->ExpireAfter(patience);
  }

  Connection* one_;
  Connection* other_;
  SpliceLimits limits_;
  bool ending_ = false;
  TaskGroup directions_;
};

}  // namespace

Task<> Splice(Loop* loop, Connection* one, Connection* other, SpliceLimits limits) {
  Splicer splicer(*loop, one, other, limits);
  co_await splicer.Run();
}

}  // namespace berth::kube
