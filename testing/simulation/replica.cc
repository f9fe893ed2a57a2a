#include "testing/simulation/replica.h"

#include "scheduler/config/built_in.h"
#include "scheduler/config/profile_decoder.h"

namespace berth::scheduler::simulation {

std::unique_ptr<Engine> NewEngine(const World& world) {
  static const ProfilePtr kProfile =
      ParseProfile(std::string(kBuiltInProfile), R"({"pluginConfig": [{"name": "Coscheduling",
      "args": {"holdAfterSeconds": 5, "holdForSeconds": 240}}]})")
          .value();
  // The safety net would hide a lost wake-up.
  auto engine = std::make_unique<Engine>(ProgramPlugins(), kProfile,
                                         Queue::Backoff{.longest_parked = std::chrono::years(1)});
  engine->Get<Reservations>().UseShields(kBerthNamespace, world.has_shields);
  return engine;
}

Replica::Replica(World& world)
    : world_(world),
      engine_(NewEngine(world)),
      watches_(world),
      executor_(world, *engine_, watches_) {
  std::vector<std::function<void()>> first_lists;
  Kinds::ForEach([&]<typename T>() {
    watches_.Of<T>().OnChange([this](const Ptr<T>& old, const Ptr<T>& now) {
      if (leads_) {
        world_.Trace([&] {
          return now ? fmt::format("watch   {} @{}", now->meta.Key(), now->meta.resource_version)
                     : fmt::format("watch   {} is gone", old->meta.Key());
        });
      }
      last_event_ = world_.timeline.now();
      Feed(*engine_, old, now, world_.BerthsNow());
    });
    first_lists.emplace_back([this] { watches_.Of<T>().Relist(); });
  });
  world.dice.Shuffle(first_lists);
  for (const auto& list : first_lists) list();
}

void Replica::Lead() {
  Kinds::ForEach([this]<typename T>() {
    world_.dice.Percent(50) ? watches_.Of<T>().Relist() : watches_.Of<T>().CatchUp();
  });
  leads_ = true;
  last_event_ = world_.timeline.now();
}

void Replica::Stop() {
  Kinds::ForEach([this]<typename T>() { watches_.Of<T>().Stop(); });
  executor_.Stop();
}

}  // namespace berth::scheduler::simulation
