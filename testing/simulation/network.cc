#include "testing/simulation/network.h"

#include <utility>

namespace berth::scheduler::simulation {
namespace {

using namespace std::chrono_literals;

enum class Mishap { kRefused, kLost, kReplyLost, kLandsLate };

Error AnyRefusal(Dice& dice) {
  return dice.OneOf<Error>(
      {{"forbidden", 403}, {"too many requests", 429}, {"failed calling webhook", 500}});
}

Error AnyTimeout(Dice& dice) {
  return dice.OneOf<Error>({{"no reply", 0}, {"etcd timed out", 500}, {"gateway timed out", 504}});
}

}  // namespace

void Send(World& world, Request request, ReplyHandler on_reply) {
  Timeline& timeline = world.timeline;
  Dice& dice = world.dice;
  if (!dice.Percent(world.faults.failed_requests)) {
    timeline.After(world.Latency(), [&world, request = std::move(request), on_reply] {
      const Result<> reply = request();
      world.timeline.After(world.Latency(), [on_reply, reply] { on_reply(reply); });
    });
    return;
  }

  const Mishap mishap =
      dice.OneOf({Mishap::kRefused, Mishap::kLost, Mishap::kReplyLost, Mishap::kLandsLate});
  const Error error = mishap == Mishap::kRefused ? AnyRefusal(dice) : AnyTimeout(dice);
  const Duration wait = dice.Lag(30s);
  const auto land = [request = std::move(request)] { (void)request(); };
  if (mishap == Mishap::kReplyLost) timeline.After(dice.Lag(wait), land);
  if (mishap == Mishap::kLandsLate) timeline.After(wait + dice.Lag(59s), land);
  timeline.After(wait, [on_reply = std::move(on_reply), error] { on_reply(Fail(error)); });
}

}  // namespace berth::scheduler::simulation
