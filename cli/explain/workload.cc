#include <algorithm>

#include "cli/explain/holds.h"
#include "cli/explain/phrases.h"
#include "cli/explain/workload_survey.h"
#include "cli/output/words.h"

namespace berth::cli {
namespace {

using Waiters = std::vector<const WorkloadSurvey::Waiter*>;

// By what their scheduler says, the largest group first.
std::vector<Waiters> GroupWaiters(const std::vector<WorkloadSurvey::Waiter>& all) {
  std::map<std::string, Waiters> by_message;
  for (const WorkloadSurvey::Waiter& it : all) {
    std::string message = it.pod.not_scheduled ? it.pod.not_scheduled->message : "";
    std::erase_if(message, [](char c) { return c >= '0' && c <= '9'; });  // Counts of nodes vary.
    by_message[message].push_back(&it);
  }
  std::vector<Waiters> groups;
  std::ranges::move(by_message | std::views::values, std::back_inserter(groups));
  std::ranges::stable_sort(groups, std::greater(), &Waiters::size);
  return groups;
}

const api::Condition* EndOfJob(const WorkloadSurvey& survey) {
  const auto found = std::ranges::find_if(survey.conditions, [](const api::Condition& it) {
    return it.IsTrue() && (it.type == "Complete" || it.type == "Failed");
  });
  return found != survey.conditions.end() ? &*found : nullptr;
}

std::pair<std::string, Style> VerdictOn(const WorkloadSurvey& survey) {
  if (const api::Condition* end = EndOfJob(survey)) {
    return {end->type, end->type == "Failed" ? Style::kBad : Style::kGood};
  }
  if (!survey.waiting.empty()) return {"Waiting", Style::kBad};
  if (!survey.refusal.empty()) return {"CannotCreate", Style::kBad};
  if (!survey.starting.empty() || std::ssize(survey.running) < survey.wanted) {
    return {"Starting", Style::kCaution};
  }
  if (!survey.running.empty()) return {"Running", Style::kGood};
  return {survey.is_suspended ? "Suspended" : "Idle", Style::kPlain};
}

std::string Headline(const WorkloadSurvey& survey, const std::string& verdict) {
  if (verdict == "Complete") return "is complete";
  if (verdict == "Failed") return "has failed: " + EndOfJob(survey)->message;
  if (verdict == "Suspended") return "is suspended, and runs no pods";
  if (verdict == "Idle") return "wants no pods now";
  std::string text =
      fmt::format("runs {} of its {}", survey.running.size(), Count(survey.wanted, "pod"));
  if (const size_t count = survey.waiting.size(); count > 0) {
    text += fmt::format("; {} {} for a node", count, count == 1 ? "waits" : "wait");
  }
  if (const size_t count = survey.starting.size(); count > 0) {
    text += fmt::format("; {} {} starting", count, count == 1 ? "is" : "are");
  }
  return survey.refusal.empty() ? text : text + ". It can't create pods: " + survey.refusal;
}

// The example's explanation becomes the body of the workload's.
void ExplainByExample(Explanation& it, const WorkloadSurvey::Waiter& example,
                      const Snapshot& visible, const SimulationInput* input) {
  codec::Document document;
  Explanation pod = ExplainPod(document.Parse(example.json).value(), visible, input);
  it.notes.push_back(std::move(pod.summary));
  std::ranges::move(pod.notes, std::back_inserter(it.notes));
  it.advice = std::move(pod.advice);
  it.last_resort = std::move(pod.last_resort);
  it.diagnosis = std::move(pod.diagnosis);
  it.pods->example = example.pod.meta.name;
}

std::vector<const api::Reservation*> ReservationsOf(const WorkloadSurvey& survey,
                                                    const Snapshot& visible) {
  std::vector<api::ObjectMeta> pods = survey.running;
  for (const auto* list : {&survey.waiting, &survey.starting}) {
    for (const WorkloadSurvey::Waiter& it : *list) pods.push_back(it.pod.meta);
  }
  pods.push_back(survey.next_pod);
  // A hold on delete may be for a pod that is known only by its name.
  const api::Reservation::Controller workload{survey.kind, survey.meta.name};
  for (const auto& it : visible.In<api::Reservation>(survey.meta.ns)) {
    if (!it->spec.replaces || it->spec.replaces->workload != workload) continue;
    pods.emplace_back(survey.next_pod).name = it->spec.replaces->name;
  }
  return ReservationsOwnedBy(pods, visible);
}

void NoteReservations(Explanation& it, const WorkloadSurvey& survey, const Snapshot& visible,
                      Time now) {
  const std::vector<const api::Reservation*> owned = ReservationsOf(survey, visible);
  for (const api::Reservation* reservation : owned)
    it.reservations.push_back(reservation->meta.name);
  for (const api::Reservation* reservation : owned | std::views::take(kReservationsShown)) {
    const std::string text = DescribeOwned(*reservation, now);
    if (std::ranges::count(it.notes, "It owns " + text) != 0) continue;  // The example said it.
    it.notes.push_back("Its pods own " + text);
    const api::Condition* outsider =
        api::FindCondition(reservation->status.conditions, "OwnerNotScheduledByBerth");
    if (outsider != nullptr && outsider->IsTrue())
      it.notes.push_back(AsSentence("But " + outsider->message));
  }
  if (owned.size() > kReservationsShown) {
    it.notes.push_back(
        fmt::format("Its pods own {} more; -o json lists all.", owned.size() - kReservationsShown));
  }
  if (owned.empty() && std::ranges::count(visible.forbidden, api::Reservation::kKind.plural) == 0) {
    it.notes.emplace_back("Its pods own no Reservation.");
  }
}

}  // namespace

Explanation ExplainWorkload(const WorkloadSurvey& survey, const Snapshot& visible,
                            const SimulationInput* input) {
  Explanation it{.kind = survey.kind, .meta = survey.meta, .conditions = survey.conditions};
  it.pods = {survey.wanted, std::ssize(survey.running), std::ssize(survey.starting),
             std::ssize(survey.waiting)};
  std::tie(it.verdict, it.mood) = VerdictOn(survey);
  it.summary =
      AsSentence(fmt::format("{} {} {}", it.kind, it.meta.Key(), Headline(survey, it.verdict)));

  const std::vector<Waiters> groups = GroupWaiters(survey.waiting);
  if (!groups.empty()) {
    ExplainByExample(it, *groups[0][0], visible, input);
  } else if (!survey.starting.empty()) {
    ExplainByExample(it, survey.starting[0], visible,
                     nullptr);  // Scores would be beside the point.
  }
  for (const Waiters& group : groups | std::views::drop(1) | std::views::take(3)) {
    it.notes.push_back(fmt::format("There is another reason for {}; see berth explain pod/{}",
                                   Count(std::ssize(group), "pod"), group[0]->pod.meta.name));
  }
  NoteReservations(it, survey, visible, input != nullptr ? input->now : Now());
  return it;
}

}  // namespace berth::cli
