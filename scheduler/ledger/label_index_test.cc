#include "scheduler/ledger/label_index.h"

#include <deque>
#include <random>

#include <gmock/gmock.h>

namespace berth::scheduler {
namespace {

class Labels : public ::testing::Test {
 protected:
  void Add(const std::string& ns, api::StringMap labels) {
    const api::Pod pod{.meta = {.ns = ns, .labels = std::move(labels)}};
    index_.Add(residents_.emplace_back(Resident{std::make_shared<api::Pod>(pod)}));
  }

  std::deque<Resident> residents_;
  LabelIndex index_;
};

TEST_F(Labels, TheRarestLabelOfTheNamespaceGivesTheCandidates) {
  for (int i = 0; i < 1000; ++i) {
    Add("shop", {{"a-tier", "web"}, {"app", std::to_string(i / 2)}});
    Add("other", {{"app", "7"}});
  }
  const auto selector = api::LabelSelector::Exactly({{"a-tier", "web"}, {"app", "7"}});
  EXPECT_EQ(index_.Candidates({std::set<std::string>{"shop"}, selector}).value().size(), 2);
}

TEST_F(Labels, NoMatchIsMissedOrGivenTwiceAndNoPodThatHasGoneIsGiven) {
  std::minstd_rand dice(1);
  const auto any = [&] { return std::to_string(dice() % 3); };
  for (int round = 0; round < 1000; ++round) {
    Add(any(), {{any(), any()}, {any(), any()}});
    if (dice() % 3 == 0) {
      index_.Remove(residents_.front());
      residents_.pop_front();
    }
    PodQuery query{.selector = {{{.key = any(), .values = {any(), any()}}}}};
    if (dice() % 3 != 0) query.namespaces = std::set{any(), any()};

    const std::vector<const Resident*> candidates = index_.Candidates(query).value();
    const auto matches = [&](const Resident& it) { return query.Matches(it.pod->meta); };
    ASSERT_EQ(std::ranges::count_if(candidates, [&](const auto* it) { return matches(*it); }),
              std::ranges::count_if(residents_, matches));
  }
}

}  // namespace
}  // namespace berth::scheduler
