#include "cli/planning/reserve.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/pod.h"
#include "api/codec/pod_template.h"
#include "api/codec/reservation.h"
#include "api/offloading.h"
#include "api/scheduler_profile.h"
#include "api/workload.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/model/admission.h"
#include "cli/model/quotas.h"
#include "cli/model/reference.h"
#include "cli/model/snapshot.h"
#include "cli/output/structured.h"
#include "cli/output/words.h"
#include "cli/planning/booking.h"
#include "cli/planning/reservation_draft.h"
#include "scheduler/framework/profile.h"
#include "scheduler/reservations/slot_size.h"
#include "webhooks/validators.h"

namespace berth::cli {
namespace {

constexpr std::array<KindWithAlias, 8> kReservable = {{{api::Deployment::kKind, "deploy"},
                                                       {api::StatefulSet::kKind, "sts"},
                                                       {api::Job::kKind, "job"},
                                                       {api::CronJob::kKind, "cj"},
                                                       {api::PodTemplate::kKind, "podtemplate"},
                                                       {api::ReplicaSet::kKind, "rs"},
                                                       {api::ReplicationController::kKind, "rc"},
                                                       {api::Pod::kKind, "pod"}}};

// Both err towards no, where the user may not read what would tell.
bool IsAProfileOfBerth(Cluster& cluster, const std::string& scheduler) {
  const auto ignore = [](codec::Value /*object*/) {};
  return scheduler == scheduler::kBuiltInProfile ||
         cluster.Read({api::SchedulerProfile::kKind, "", scheduler}, ignore);
}

bool HasOptedIn(Cluster& cluster, const std::string& ns) {
  api::StringMap labels;
  static_cast<void>(cluster.Read({api::Namespace::kKind, "", ns}, [&](codec::Value it) {
    labels = it["metadata"]["labels"].StringMap();
  }));
  return api::NamespaceSendsPodsToBerth(labels);
}

// A namesake doesn't count, so that a draft can be applied over it.
bool IsAdopted(Cluster& cluster, codec::Value workload, const ReserveOptions& options) {
  const api::ObjectMeta meta = codec::DecodeMeta(workload["metadata"]);
  const api::Reservation::Controller wanted{workload["kind"].String(), meta.name};
  bool found = false;
  static_cast<void>(cluster.ForEach({api::Reservation::kKind, meta.ns}, [&](codec::Value object) {
    const auto it = codec::Decode<api::Reservation>(object);
    found |= it.spec.adopt && it.spec.like && it.spec.like->workload == wanted &&
             !api::IsFinal(it.status.phase) &&
             it.meta.name != (options.name.empty() ? meta.name : options.name);
  }));
  return found;
}

// Owners that were waiting may have claimed every slot before it is seen to be Ready.
Result<> AwaitHeld(Cluster& cluster, const api::ObjectMeta& meta, Duration patience) {
  std::string state = "Berth has not looked at it";
  const auto is_held = [&]() -> Result<bool> {
    api::Reservation::Status status;
    const Result<> read = cluster.Read({api::Reservation::kKind, meta}, [&](codec::Value it) {
      status = codec::Decode<api::Reservation>(it).status;
    });
    if (!read) return Fail(read.error());
    const api::Condition* ready = api::FindCondition(status.conditions, "Ready");
    if (ready == nullptr) return false;
    if (ready->IsTrue() || status.phase == api::Reservation::Phase::kClaimed) return true;
    state = ready->message;
    if (api::IsFinal(status.phase)) return Fail("it has ended");
    if (ready->reason == "OwnerNotScheduledByBerth" || ready->reason == "WorkloadUnusable") {
      return Fail("its pods would not run in it");
    }
    return false;
  };
  const Result<> held = cluster.Await(is_held, patience, "it is not held");
  if (held) return {};
  return Fail("{}: {}\nThe Reservation stays. To see why: berth explain rsv/{} -n {}",
              held.error().message, state, meta.name, meta.ns);
}

Result<> CreateReservation(Cluster& cluster, const api::ObjectMeta& meta,
                           const std::string& draft) {
  Result<> created = cluster.Create({api::Reservation::kKind, meta.ns}, draft);
  switch (created ? 0 : created.error().code) {
    case kube::kConflict:
      return Fail(
          "Reservation {} exists. Give another --name, or change it: kubectl scale rsv/{} "
          "--replicas N",
          meta.Key(), meta.name);
    case kube::kForbidden:
      return Fail("{}\nAn admin grants that with the ClusterRole berth-reservation-editor.",
                  created.error().message);
    case kube::kNotFound:
      return Fail("this cluster has no Reservations; install Berth first");
    default:
      return created;
  }
}

// The JSON of the workload's next pod, as admission leaves it. The API server is asked in a dry
// run, so that every webhook has its say. If it declines, the pod is worked out from `rules`, which
// are from Snapshot::ReadForAdmission. Fails if no such pod could be created, whatever else ended.
Result<std::string> NextPodOf(codec::Value workload, Cluster& cluster, const Snapshot& rules) {
  if (workload["kind"].View() == api::Pod::kKind.name) return workload.Json();
  const std::string ns = workload["metadata"]["namespace"].String();
  nlohmann::json pod = nlohmann::json::parse(webhooks::PodIn(workload).value().Json());
  pod.update({{"apiVersion", "v1"}, {"kind", "Pod"}});
  pod["metadata"]["namespace"] = ns;
  pod["metadata"]["name"] = nullptr;
  pod["metadata"]["generateName"] = workload["metadata"]["name"].String() + "-";
  // Its containers mount these, so it is not valid without them.
  for (const codec::Value claim : workload["spec"]["volumeClaimTemplates"].Items()) {
    const std::string name = claim["metadata"]["name"].String();
    pod["spec"]["volumes"].push_back(
        {{"name", name}, {"persistentVolumeClaim", {{"claimName", name}}}});
  }
  const kube::Target dry_run = kube::Target(api::Pod::kKind, ns).With("dryRun", "All");
  Result<std::string> admitted = cluster.Post(dry_run, codec::Dump(pod));
  if (admitted && nlohmann::json::accept(*admitted)) return admitted;

  const Admission admission = Admission::Of(pod, rules);
  if (!admission.refusal.empty()) {
    return Fail("the API server would refuse its pods: {}", admission.refusal);
  }
  return codec::Dump(pod);
}

// What Berth can't work out from the template, and would learn only from the first pod.
api::Additions AdditionsTo(codec::Value workload, codec::Value admitted, const Snapshot& rules) {
  const std::string ns = workload["metadata"]["namespace"].String();
  const auto ranges = rules.In<LimitRange>(ns);
  // Not everybody may read RuntimeClasses.
  const auto runtime_class = [&](const std::string& name) {
    const auto known = rules.Find<RuntimeClass>(name);
    return known ? known
                 : std::make_shared<const RuntimeClass>(
                       RuntimeClass{.overhead = admitted["spec"]["overhead"].ResourceList()});
  };
  const auto templated = codec::PodFromTemplate(webhooks::PodIn(workload)->Json(),
                                                {.ns = ns,
                                                 .limit_ranges = {ranges.begin(), ranges.end()},
                                                 .find_runtime_class = runtime_class});
  if (!templated || workload["kind"].View() == api::Pod::kKind.name) return {};
  return api::Additions::Between(*templated->pod.spec, *codec::Decode<api::Pod>(admitted).spec);
}

// Fails, saying how many would be, unless `count` more such pods are within the quotas now.
Result<> CheckQuotasAdmit(int64_t count, codec::Value pod, const Snapshot& rules) {
  const auto next = codec::Decode<api::Pod>(pod);
  QuotaTally quotas(rules);
  int64_t waiting = 0;
  for (const scheduler::PodPtr& it : rules.In<api::Pod>(next.meta.ns)) {
    quotas.Count(*it);
    // One of its kind that waits for a node has been admitted already, and will take a slot.
    const bool waits = it->node_name.empty() && !it->finished && !it->meta.deleted;
    if (waits && it->spec->requests == next.spec->requests &&
        api::LabelSelector::Exactly(next.meta.labels).Matches(it->meta.labels)) {
      ++waiting;
    }
  }
  for (int64_t admitted = waiting; admitted < count; ++admitted) {
    if (const Result<> within = quotas.Admit(next); !within) {
      return Fail("only {} of these {} could be created now. For the next, {}", admitted,
                  Count(count, "pod"), within.error().message);
    }
  }
  return {};
}

struct Draft {
  std::string json;
  api::Resources size;
  int64_t asked_for = 0;
  Result<> quota_verdict;
  bool has_claims = false;
};

// Whatever may keep the workload's pods out of its slots gets a warning.
Result<Draft> DraftFor(Cluster& cluster, codec::Value workload, const ReserveOptions& options,
                       const Console& console) {
  const std::string ns = workload["metadata"]["namespace"].String();
  const Result<Snapshot> rules = Snapshot::ReadForAdmission(cluster, ns);
  if (!rules) return Fail(rules.error());
  const Result<std::string> next = NextPodOf(workload, cluster, *rules);
  if (!next) return Fail("{}: {}", options.workload, next.error().message);
  codec::Document document;
  const codec::Value pod = document.Parse(*next).value();
  const bool has_opted_in = HasOptedIn(cluster, ns);
  api::Additions additions = AdditionsTo(workload, pod, *rules);
  if (has_opted_in && additions.scheduler_name == scheduler::kBuiltInProfile)
    additions.scheduler_name.clear();
  Result<std::string> json = DraftReservation(
      workload, pod, {std::move(additions), IsAdopted(cluster, workload, options)}, options);
  if (!json) return Fail(json.error());

  const std::string scheduler = pod["spec"]["schedulerName"].String(webhooks::kStockScheduler);
  if (!(has_opted_in && api::IsStockScheduler(scheduler)) &&
      !IsAProfileOfBerth(cluster, scheduler)) {
    console.Warn(
        fmt::format("the scheduler of {} is {}, and only Berth's pods can claim a slot. Set "
                    "schedulerName: berth, or label the namespace berth.dev/schedule=true",
                    options.workload, scheduler));
  }
  Draft draft{std::move(*json), scheduler::SizeOf(*codec::Decode<api::Pod>(pod).spec),
              PodsAskedFor(workload, options)};
  draft.has_claims = static_cast<bool>(pod["spec"]["resourceClaims"]);
  draft.quota_verdict = CheckQuotasAdmit(draft.asked_for, pod, *rules);
  if (!draft.quota_verdict) console.Warn(draft.quota_verdict.error().message);
  return draft;
}

// The JSON of the workload. A pod stands for the one at the top of its controllers, as far as those
// are of kinds that a Reservation can be like.
Result<std::string> ReadWorkload(Cluster& cluster, const std::string& ns, Reference subject) {
  const bool follows_controllers = subject.kind.name == api::Pod::kKind.name;
  for (int depth = 0;; ++depth) {
    std::string json;
    api::OwnerReference above;
    const Result<> read = cluster.Read({subject.kind, ns, subject.name}, [&](codec::Value it) {
      json = it.Json();
      above = codec::DecodeMeta(it["metadata"]).controller.value_or(above);
    });
    if (!read && read.error().code == kube::kNotFound) {
      return Fail("there is no {} {} in namespace {}; choose another with -n", subject.kind.name,
                  Quote(subject.name), ns);
    }
    if (!read) return Fail(read.error());
    const auto* known =
        std::ranges::find(kReservable, above.kind, [](const auto& it) { return it.kind.name; });
    if (!follows_controllers || known == kReservable.end() || depth == 2) return json;
    subject = {known->kind, above.name};
  }
}

Result<Draft> DraftAsAsked(Cluster& cluster, const ReserveOptions& options,
                           const Console& console) {
  const std::string ns = options.ns.empty() ? cluster.ns() : options.ns;
  codec::Document document;
  if (options.workload.empty()) {
    return DraftReservationOfSize(ns, options).map([&](std::string json) {
      const auto spec = codec::Decode<api::Reservation>(document.Parse(json).value()).spec;
      return Draft{std::move(json), spec.size, spec.count};
    });
  }
  const Result<std::string> workload =
      ReadWorkload(cluster, ns, ParseReference(options.workload, kReservable).value());
  if (!workload) return Fail(workload.error());
  return DraftFor(cluster, document.Parse(*workload).value(), options, console);
}

std::string DescribeSlots(const Draft& draft, const api::Reservation& reservation) {
  const int64_t present = reservation.spec.count - draft.asked_for;
  return fmt::format(
      "{} of {}{}{}", Count(reservation.spec.count, "slot"), ShowSize(draft.size),
      draft.has_claims ? ", with the devices of a pod's claims" : "",
      present > 0 ? fmt::format(", {} of them for the pods that it has", present) : "");
}

Result<> SubmitDraft(Cluster& cluster, const Draft& draft, const api::Reservation& reservation,
                     const ReserveOptions& options, const Console& console) {
  if (!options.dry_run) {
    if (Result<> made = CreateReservation(cluster, reservation.meta, draft.json); !made)
      return made;
  }
  if (IsStructured(options.output)) {
    PrintStructured(nlohmann::ordered_json::parse(draft.json), options.output, console.out);
  } else {
    console.Say(fmt::format("Reservation {} {}: {}.", reservation.meta.Key(),
                            options.dry_run ? "would be created" : "created",
                            DescribeSlots(draft, reservation)));
  }
  return {};
}

Result<> BookDraft(Cluster& cluster, const Draft& draft, const api::Reservation& reservation,
                   const ReserveOptions& options, const Console& console) {
  const api::ObjectMeta& meta = reservation.meta;
  const Result<BookingAnswer> answer = AskForBooking(
      cluster, {meta, options.takes_earliest, std::chrono::seconds(options.timeout_seconds)},
      [&] { return CreateReservation(cluster, meta, draft.json); });
  if (!answer) return Fail(answer.error());
  if (IsStructured(options.output)) {
    auto stored = nlohmann::ordered_json::parse(answer->json);
    stored["metadata"].erase("managedFields");
    PrintStructured(stored, options.output, console.out);
  } else if (answer->is_booked) {
    console.Say(
        fmt::format("Reservation {} is booked: {}, {}", meta.Key(),
                    DescribeSlots(draft, reservation), DescribeBooking(answer->reservation, Now())),
        "", Style::kGood);
  }
  if (answer->is_booked) return {};
  return Fail("{}", DescribeRefusal(answer->reservation, Now()));
}

Result<ReserveOptions> CheckedReserveOptions(const ReserveOptions& flags) {
  Result<ReserveOptions> options = flags.Resolved();
  if (!options || options->workload.empty()) return options;
  const Result<Reference> subject = ParseReference(options->workload, kReservable);
  return subject ? options : Fail("--for: {}", subject.error().message);
}

}  // namespace

Result<ExitCode> Reserve(const ReserveOptions& flags, const Console& console) {
  const Result<ReserveOptions> checked = CheckedReserveOptions(flags);
  if (!checked) {
    console.Complain(checked.error().message);
    return ExitCode::kWrongCall;
  }
  const ReserveOptions& options = *checked;
  kube::Loop loop;
  Result<Cluster> cluster = Cluster::Connect(loop, {options.kubeconfig, options.context});
  if (!cluster) return Fail(cluster.error());
  const Result<Draft> draft = DraftAsAsked(*cluster, options, console);
  if (!draft) return Fail(draft.error());

  codec::Document document;
  const auto reservation = codec::Decode<api::Reservation>(document.Parse(draft->json).value());
  const api::ObjectMeta& meta = reservation.meta;
  if (reservation.spec.start_at && reservation.Expiry().value_or(Time::max()) <= Now()) {
    return Fail("with --start {} it would be over already", options.start_at);
  }
  if (!reservation.spec.spread_by.empty()) {
    console.Warn(fmt::format(
        "its pods must keep apart by {}. Slots spread among themselves, but may land beside "
        "a pod that runs already, where no other can claim them",
        reservation.spec.spread_by));
  }
  const auto submit = options.firm && !options.dry_run ? BookDraft : SubmitDraft;
  if (const Result<> done = submit(*cluster, *draft, reservation, options, console); !done) {
    return Fail(done.error());
  }
  if (options.workload.empty() && !IsStructured(options.output)) {
    console.Say(
        fmt::format("To claim it, a pod needs schedulerName: berth and the annotation {}: {}",
                    api::kPlaceholderKey, meta.name));
  }
  if (!options.wait || options.dry_run) return ExitCode::kSuccess;

  console.out.flush();
  const Result<> held = AwaitHeld(*cluster, meta, std::chrono::seconds(options.timeout_seconds));
  if (!held) return Fail(held.error());
  if (!draft->quota_verdict && !reservation.spec.start_at) {
    return Fail("every slot is held, but a quota would refuse some of the pods");
  }
  if (!IsStructured(options.output)) console.Say("Every slot is held.", "", Style::kGood);
  return ExitCode::kSuccess;
}

}  // namespace berth::cli
