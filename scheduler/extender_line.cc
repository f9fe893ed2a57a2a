#include "scheduler/extender_line.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace berth::scheduler {

void ExtenderLine::Ask(const std::vector<QueuedPod*>& pods, AskExtenders ask, Time now) {
  if (!std::ranges::all_of(pods, [&](const QueuedPod* it) { return IsFreeFor(*it->pod); })) {
    // A group's other members must not be called from the line, as they could do nothing yet.
    for (QueuedPod* it : pods) {
      IsFreeFor(*it->pod) ? queue_.Park(*it, now) : queue_.Resume(*it, QueuedPod::State::kInLine);
    }
    return;
  }
  std::vector<PodPtr>& call = calls_.emplace_back();
  for (QueuedPod* it : pods) {
    call.push_back(it->pod);
    it->awaits_answer = true;
  }
  decisions_.emplace_back(std::move(ask));
}

void ExtenderLine::Answer(const AskExtenders& ask, const ExtenderAnswers& answers) {
  const auto call = std::ranges::find_if(calls_, [&](const std::vector<PodPtr>& pods) {
    return std::ranges::count(pods, ask.questions.front().pod) != 0;
  });
  std::set<std::string> failed;
  for (size_t i = 0; i < answers.size(); ++i) {
    const api::Pod& asked = *ask.questions[i].pod;
    QueuedPod* pod = queue_.Find(asked.meta.uid);
    if (!answers[i]) failed.insert(asked.meta.uid);
    if (!answers[i] || pod == nullptr || !SchedulesAlike(asked, *pod->pod)) continue;
    pod->answer.nodes.insert(answers[i]->nodes.begin(), answers[i]->nodes.end());
    for (const auto& [node, proposed] : ask.questions[i].victims) {
      pod->answer.proposed[node] = proposed;
      const ProposedVictims* theirs = api::Find(answers[i]->victims, node);
      pod->answer.victims[node] = theirs != nullptr ? *theirs : ProposedVictims();
    }
  }
  for (const PodPtr& it : *call) {
    QueuedPod* pod = queue_.Find(it->meta.uid);
    if (pod == nullptr || !std::exchange(pod->awaits_answer, false)) continue;
    if (!failed.contains(it->meta.uid)) queue_.Resume(*pod, QueuedPod::State::kActive);
  }
  calls_.erase(call);
  may_move_ = true;
}

void ExtenderLine::Move() {
  if (may_move_) may_move_ = queue_.CallFromLine([&](const api::Pod& it) { return IsFreeFor(it); });
}

bool ExtenderLine::IsFreeFor(const api::Pod& pod) const {
  return std::ranges::none_of(calls_ | std::views::join,
                              [&](const PodPtr& it) { return extenders_.JudgeBoth(pod, *it); });
}

}  // namespace berth::scheduler
