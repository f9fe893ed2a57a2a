#include "controllers/provisioning/plan.h"

#include <algorithm>
#include <ranges>

#include "api/time.h"
#include "base/text.h"

namespace berth::provisioning {
namespace {

using Request = api::ProvisioningRequest;
using Made = std::vector<const api::Reservation*>;
using Phase = api::Reservation::Phase;

constexpr std::string_view kPatienceKey = "ValidUntilSeconds";

Result<Duration> PatienceOf(const Request& request) {
  constexpr int64_t kMostSeconds = int64_t{365} * 24 * 3600;
  const std::string* text = api::Find(request.parameters, kPatienceKey);
  if (text == nullptr) return std::chrono::hours(1);
  const int64_t seconds = ParseInteger(*text).value_or(0);
  if (seconds >= 1 && seconds <= kMostSeconds) return std::chrono::seconds(seconds);
  return Fail(
      "spec.parameters[{}]: Invalid value: {}: must be a whole number of seconds from 1 to {}",
      kPatienceKey, Quote(*text), kMostSeconds);
}

// Other parameters are no error: Kueue passes a job's to the requests of all its checks.
std::string AcceptanceOf(const Request& request) {
  std::vector<std::string> ignored;
  for (const std::string& key : request.parameters | std::views::keys) {
    if (key != kPatienceKey) ignored.push_back(Quote(key));
  }
  if (ignored.empty()) return "Berth serves this request";
  return fmt::format("Berth serves this request. It reads the parameter {}, and ignores {}",
                     kPatienceKey, Join(ignored, ", "));
}

// Why a request is not provisioned yet.
struct Lack {
  std::string reason;
  std::string message;
};

class RequestPlanner {
 public:
  RequestPlanner(const Request& request, Made own, Time now, RequestPlan& plan)
      : request_(request), own_(std::move(own)), now_(now), plan_(plan) {}

  void UntilProvisioned(const Templates& templates) {
    if (!request_.errors.empty()) return GiveUp("InvalidSpec", api::ToString(request_.errors));
    const Result<Duration> patience = PatienceOf(request_);
    if (!patience) return GiveUp("InvalidSpec", patience.error().message);
    const Result<std::vector<Member>> members = MembersOf(request_);
    if (!members) return GiveUp("InvalidSpec", members.error().message);
    Set(Request::kAccepted, "True", "Accepted", AcceptanceOf(request_));

    const Result<std::optional<Lack>> lack = Gather(*members, templates, *patience);
    if (!lack) return GiveUp("CannotBeHeld", lack.error().message);
    const Time deadline = request_.meta.created + *patience;
    if (!*lack) {
      Set(Request::kProvisioned, "True", "Held", "Berth holds room for every pod");
    } else if (now_ >= deadline) {
      GiveUp("TimedOut", fmt::format("there was no room by {} ({}): {}", api::FormatTime(deadline),
                                     kPatienceKey, (*lack)->message));
    } else {
      Set(Request::kProvisioned, "False", (*lack)->reason, (*lack)->message);
      plan_.next_look = deadline;
    }
  }

  // Nothing is made any more: a member that has gone may have been spent.
  void SinceProvisioned(Time since) {
    const auto is_spent = [](const auto* it) { return it->status.phase == Phase::kClaimed; };
    const size_t wanted = MembersOf(request_).value_or(std::vector<Member>()).size();
    if (own_.size() >= wanted && std::ranges::all_of(own_, is_spent)) return;

    // Such a pod would wait behind the shields of its own job.
    for (const api::Reservation* it : own_) {
      if (const api::Condition* advice =
              FindTrue(it->status.conditions, "OwnerNotScheduledByBerth")) {
        return Set(Request::kBookingExpired, "True", advice->type,
                   fmt::format("Berth freed the room: {}, or label the namespace {}=true",
                               advice->message, api::kScheduleLabel));
      }
    }
    if (now_ < since + kBookingTime) {
      plan_.next_look = since + kBookingTime;
    } else {
      Set(Request::kBookingExpired, "True", "Unclaimed",
          "Berth freed the room that no pod had claimed by " +
              api::FormatTime(since + kBookingTime));
    }
  }

 private:
  // Nothing if all room is held. Fails if it never will be.
  Result<std::optional<Lack>> Gather(const std::vector<Member>& members, const Templates& templates,
                                     Duration patience) {
    std::vector<Lack> lacks;
    for (const Member& member : members) {
      const auto there =
          std::ranges::find(own_, member.name, [](const auto* it) { return it->meta.name; });
      const Result<std::optional<Lack>> lack =
          there != own_.end() ? LackOf(**there)
                              : Make(member, std::ssize(members), templates, patience);
      if (!lack) return Fail("spec.podSets[{}]: {}", member.pod_set, lack.error().message);
      if (!*lack) continue;
      lacks.push_back(
          {(*lack)->reason, fmt::format("spec.podSets[{}]: {}", member.pod_set, (*lack)->message)});
    }
    // A group holds nothing until it is whole.
    if (plan_.awaits_templates) plan_.to_create.clear();
    return Summarize(std::move(lacks));
  }

  Result<std::optional<Lack>> Make(const Member& member, int64_t group_size,
                                   const Templates& templates, Duration patience) {
    const Result<api::Pod> pod = PodOf(request_, member.pod_set, templates);
    if (!pod) {
      plan_.awaits_templates = true;
      return Lack{"WaitingForTemplate", pod.error().message};
    }
    if (const Result<> usable = CheckCanClaim(*pod); !usable) {
      return Fail("PodTemplate {}: {}", request_.pod_sets[member.pod_set].pod_template,
                  usable.error().message);
    }
    plan_.to_create.push_back(ReservationFor(request_, member, group_size, *pod, patience));
    return Unanswered(member.name);
  }

  static Lack Unanswered(const std::string& name) {
    return {"Reserving", fmt::format("Reservation {} has no answer yet", name)};
  }

  // Slots that pods have spent already are as good as held.
  static Result<std::optional<Lack>> LackOf(const api::Reservation& member) {
    const api::Condition* ready = api::FindCondition(member.status.conditions, "Ready");
    if (ready == nullptr || member.meta.deleted) return Unanswered(member.meta.name);
    if (ready->IsTrue() || member.status.phase == Phase::kClaimed) return std::nullopt;
    std::string message = fmt::format("Reservation {}: {}", member.meta.name, ready->message);
    if (api::IsFinal(member.status.phase)) return Fail("{}", message);
    return Lack{ready->reason, std::move(message)};
  }

  // Members that only wait for others are named only if no other is left.
  static std::optional<Lack> Summarize(std::vector<Lack> lacks) {
    constexpr size_t kMostShown = 3;
    if (lacks.empty()) return std::nullopt;
    const auto only_waits = [](const Lack& it) {
      return it.reason == "WaitingForGroup" || it.reason == "Reserving";
    };
    if (std::ranges::all_of(lacks, only_waits)) return lacks.front();
    std::erase_if(lacks, only_waits);
    std::vector<std::string> messages;
    for (const Lack& it : lacks | std::views::take(kMostShown)) messages.push_back(it.message);
    if (lacks.size() > kMostShown)
      messages.push_back(fmt::format("and {} more", lacks.size() - kMostShown));
    return Lack{lacks.front().reason, Join(messages, "; ")};
  }

  void GiveUp(const std::string& reason, const std::string& message) {
    plan_.to_create.clear();
    plan_.awaits_templates = false;
    Set(Request::kProvisioned, "False", reason, message);
    Set(Request::kFailed, "True", reason, message);
  }

  void Set(std::string_view type, std::string status, std::string reason,
           const std::string& message) {
    constexpr size_t kLongestMessage = 4096;
    api::SetCondition(plan_.conditions,
                      {std::string(type), std::move(status), std::move(reason),
                       std::string(Truncate(message, kLongestMessage)), request_.meta.generation},
                      now_);
  }

  const Request& request_;
  Made own_;
  Time now_;
  RequestPlan& plan_;
};

}  // namespace

const api::Condition* FindTrue(const api::Conditions& conditions, std::string_view type) {
  const api::Condition* it = api::FindCondition(conditions, type);
  return it != nullptr && it->IsTrue() ? it : nullptr;
}

RequestPlan PlanRequest(const Request* request, const Made& made, const Templates& templates,
                        Time now) {
  RequestPlan plan;
  if (request != nullptr) plan.conditions = request->conditions;
  const bool is_open = request != nullptr && request->class_name == api::kHoldClass &&
                       !request->meta.deleted &&
                       FindTrue(request->conditions, Request::kFailed) == nullptr &&
                       FindTrue(request->conditions, Request::kBookingExpired) == nullptr;
  Made own;
  for (const api::Reservation* it : made) {
    if (is_open && api::Get(it->meta.labels, kRequestUidLabel) == request->meta.uid) {
      own.push_back(it);
    } else if (!it->meta.deleted) {
      plan.to_delete.push_back(it->meta);
    }
  }
  if (!is_open) return plan;

  RequestPlanner planner(*request, std::move(own), now, plan);
  if (const api::Condition* provisioned = FindTrue(request->conditions, Request::kProvisioned)) {
    planner.SinceProvisioned(provisioned->last_transition);
  } else {
    planner.UntilProvisioned(templates);
  }
  return plan;
}

}  // namespace berth::provisioning
