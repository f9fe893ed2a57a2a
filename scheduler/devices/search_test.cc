// The allocator against a model that tries every choice in order, and judges only whole solutions.

#include <algorithm>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "scheduler/devices/allocator.h"
#include "scheduler/devices/testing.h"

namespace berth::scheduler::devices {
namespace {

class BruteForce {
 public:
  struct Gift {
    size_t claim;
    std::string request;
    int device;
    bool is_admin;

    bool operator==(const Gift&) const = default;
  };

  explicit BruteForce(uint32_t seed)
      : random_(seed), devices_(1 + Below(7)), claims_(1 + Below(2)) {
    for (Device& it : devices_) it = {Below(3), Below(4) - 1, Below(7) == 0};
    for (api::ResourceClaim& claim : claims_) {
      for (int i = Below(2); i >= 0; --i)
        claim.spec.requests.push_back(RandomRequest(fmt::format("r{}", i)));
      while (Below(3) == 0) {
        const api::DeviceRequest& first = claim.spec.requests[0];
        const std::vector<std::vector<std::string>> lists = {
            {}, {first.name}, {first.alternatives[0].name, "r0"}};
        claim.spec.constraints.push_back({lists[Below(3)], {"a.io", "numa"}});
      }
    }
  }

  std::optional<std::vector<Gift>> Solve() {
    return Extend(0, 0) ? std::optional(gifts_) : std::nullopt;
  }

  std::optional<std::vector<Gift>> AskTheAllocator() const {
    std::string list;
    for (size_t i = 0; i < devices_.size(); ++i) {
      list +=
          fmt::format("{{name: '{}', attributes: {{kind: {{int: {}}}, {}: {{int: {}}}}}}},", i,
                      devices_[i].kind, devices_[i].numa < 0 ? "other" : "numa", devices_[i].numa);
    }
    Inventory inventory;
    inventory.Apply(ClassFrom("any"));
    inventory.Apply(SliceFrom("s", PoolField("p") + "nodeName: n1, devices: [" + list + "]"));
    std::vector<const api::ResourceClaim*> claims(claims_.size());
    for (size_t i = 0; i < claims.size(); ++i) claims[i] = &claims_[i];
    const Allocator allocator = Allocator::Prepare(inventory, claims).value();
    // An earlier question must leave nothing behind.
    EXPECT_TRUE(allocator.Fits({.name = "n1"}, [](DeviceNumber) { return false; }));
    const Allocations result =
        allocator
            .Allocate({.name = "n1"},
                      [&](DeviceNumber it) {
                        return devices_[std::stoi(inventory.IdOf(it).device)].is_busy;
                      })
            .value();
    if (!result.fit.fits()) return std::nullopt;
    std::vector<Gift> gifts;
    for (size_t i = 0; i < claims.size(); ++i) {
      for (const auto& it : result.claims[i].results)
        gifts.push_back({i, it.request, std::stoi(it.id.device), it.admin_access});
    }
    return gifts;
  }

 private:
  using Alternative = api::DeviceRequest::Alternative;

  struct Device {
    int kind;
    int numa;  // Negative if it has none.
    bool is_busy;
  };

  int Below(int limit) { return static_cast<int>(random_() % limit); }

  api::DeviceRequest RandomRequest(const std::string& name) {
    api::DeviceRequest request{name};
    const int alternatives = 1 + Below(2);
    for (int i = 0; i < alternatives; ++i) {
      request.alternatives.push_back(
          {.name = alternatives == 1 ? name : fmt::format("{}/a{}", name, i),
           .device_class = "any",
           .selectors = {fmt::format("device.attributes['a.io'].kind != {}", Below(4))},
           .all = Below(8) == 0,
           .count = 1 + Below(5) / 2,
           .admin_access = alternatives == 1 && Below(5) == 0});
    }
    return request;
  }

  bool Extend(size_t claim, size_t request) {
    if (claim == claims_.size()) return IsSolution();
    if (request == claims_[claim].spec.requests.size()) return Extend(claim + 1, 0);
    for (const Alternative& asked : claims_[claim].spec.requests[request].alternatives) {
      std::vector<int> matching;
      for (int i = 0; i < std::ssize(devices_); ++i) {
        if (devices_[i].kind != asked.selectors[0].back() - '0') matching.push_back(i);
      }
      const size_t count = asked.all ? matching.size() : asked.count;
      if (count == 0 || count > matching.size()) continue;
      std::vector<char> is_chosen(count, 1);
      is_chosen.resize(matching.size());
      do {
        for (size_t i = 0; i < matching.size(); ++i) {
          if (is_chosen[i] != 0)
            gifts_.push_back({claim, asked.name, matching[i], asked.admin_access});
        }
        if (AreDevicesFree() && Extend(claim, request + 1)) return true;
        gifts_.resize(gifts_.size() - count);
      } while (std::prev_permutation(is_chosen.begin(), is_chosen.end()));
    }
    return false;
  }

  bool AreDevicesFree() const {
    for (size_t i = 0; i < gifts_.size(); ++i) {
      const Gift& a = gifts_[i];
      if (devices_[a.device].is_busy && !a.is_admin) return false;
      for (size_t j = 0; j < i; ++j) {
        const Gift& b = gifts_[j];
        if (a.device == b.device && (a.claim == b.claim || !a.is_admin)) return false;
      }
    }
    return true;
  }

  bool IsSolution() const {
    for (size_t claim = 0; claim < claims_.size(); ++claim) {
      for (const api::DeviceConstraint& constraint : claims_[claim].spec.constraints) {
        std::set<int> numas;
        for (const Gift& gift : gifts_) {
          bool is_bound = constraint.requests.empty();
          for (const std::string& name : constraint.requests)
            is_bound |= gift.request.starts_with(name);
          if (gift.claim == claim && is_bound) numas.insert(devices_[gift.device].numa);
        }
        if (numas.size() > 1 || numas.contains(-1)) return false;
      }
    }
    return true;
  }

  std::mt19937 random_;
  std::vector<Device> devices_;
  std::vector<api::ResourceClaim> claims_;
  std::vector<Gift> gifts_;
};

TEST(DeviceSearch, FindsTheFirstSolutionThatBruteForceFinds) {
  constexpr int kCases = 2000;
  int solved = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    BruteForce model(seed);
    const auto expected = model.Solve();
    ASSERT_TRUE(model.AskTheAllocator() == expected) << "seed " << seed;
    solved += expected ? 1 : 0;
  }
  EXPECT_GT(solved, kCases / 5);
  EXPECT_LT(solved, kCases * 4 / 5);
}

}  // namespace
}  // namespace berth::scheduler::devices
