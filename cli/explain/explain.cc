#include "cli/explain/explain.h"

#include "api/codec/offer.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "base/text.h"
#include "cli/explain/events.h"
#include "cli/explain/workload_survey.h"
#include "cli/model/reference.h"
#include "cli/output/structured.h"

namespace berth::cli {
namespace {

std::vector<KindWithAlias> ExplainableKinds() {
  std::vector<KindWithAlias> kinds = {{api::Pod::kKind, "pod"},
                                      {api::Reservation::kKind, "rsv"},
                                      {api::ResourceOffer::kKind, "offer"},
                                      {api::Advertisement::kKind, "adv"}};
  kinds.insert(kinds.end(), kPodControllers.begin(), kPodControllers.end());
  return kinds;
}

// An offer's namespace is seldom the context's, so without -n all are searched for one.
Result<std::string> FetchSubject(Cluster& cluster, const Reference& subject,
                                 const ExplainOptions& options) {
  const std::string& chosen = options.input.ns;
  std::string ns = chosen.empty() ? cluster.ns() : chosen;
  if (!subject.kind.namespaced) ns.clear();
  std::string json;
  const auto keep = [&](codec::Value object) { json = object.Json(); };
  const bool is_offer = subject.kind.name == api::ResourceOffer::kKind.name;
  const bool anywhere =
      subject.kind.namespaced && (options.all_namespaces || (is_offer && chosen.empty()));
  if (!options.all_namespaces) {
    const Result<> read = cluster.Read({subject.kind, ns, subject.name}, keep);
    if (read) return json;
    if (read.error().code != kube::kNotFound) return Fail(read.error());
  }

  std::vector<std::string> places;
  const kube::Target namesakes =
      kube::Target(subject.kind).With("fieldSelector", "metadata.name=" + subject.name);
  const Result<> listed = cluster.ForEach(namesakes, [&](codec::Value object) {
    keep(object);
    places.push_back("-n " + object["metadata"]["namespace"].String());
  });
  if (places.size() == 1 && (anywhere || !subject.kind.namespaced)) return json;
  if (!listed && options.all_namespaces) return Fail(listed.error());
  if (places.empty() && is_offer &&
      cluster.Read({api::Advertisement::kKind, "", subject.name}, keep))
    return json;
  if (places.size() > 1 && anywhere)
    return Fail("several have that name; choose with {}", Join(places, " or "));
  return Fail("there is no {} {}{}; {}", subject.kind.name, Quote(subject.name),
              anywhere || ns.empty() ? "" : " in namespace " + ns,
              places.empty() ? fmt::format("see kubectl get {} -A", subject.kind.plural)
                             : "try " + Join(places, " or "));
}

// What bears on holds in one namespace, as far as it may be listed.
Result<Snapshot> ReadNamespace(Cluster& cluster, const std::string& ns) {
  Snapshot snapshot;
  for (const api::Kind& kind :
       {api::Reservation::kKind, api::Pod::kKind, api::ReplicaSet::kKind, api::Job::kKind}) {
    const auto add = [&](codec::Value it) { snapshot.Add(kind.api_version, kind.name, it); };
    const Result<> listed = cluster.ForEach({kind, ns}, add);
    if (listed || listed.error().code == kube::kNotFound) continue;
    if (listed.error().code != kube::kForbidden) return Fail(listed.error());
    snapshot.forbidden.emplace_back(kind.plural);
  }
  return snapshot;
}

Explanation ExplainAnyOffer(codec::Value object, const SimulationInput* input) {
  if (object["metadata"]["namespace"])
    return ExplainOffer(codec::Decode<api::ResourceOffer>(object), input);
  return ExplainOffer(codec::Decode<api::Advertisement>(object), input);
}

// The object was read before the list, and is the one that is being explained.
Result<Explanation> ExplainObject(Cluster& cluster, const api::Kind& kind, codec::Value object,
                                  SimulationInput* input) {
  if (input != nullptr)
    input->snapshot.Add(object["apiVersion"].View(), object["kind"].View(), object);
  if (kind.name == api::ResourceOffer::kKind.name || kind.name == api::Advertisement::kKind.name) {
    return ExplainAnyOffer(object, input);
  }
  const Result<Snapshot> own =
      input != nullptr ? Result<Snapshot>()
                       : ReadNamespace(cluster, object["metadata"]["namespace"].String());
  if (!own) return Fail(own.error());
  const Snapshot& visible = input != nullptr ? input->snapshot : *own;
  if (kind.name == api::Pod::kKind.name) return ExplainPod(object, visible, input);
  if (kind.name == api::Reservation::kKind.name) {
    return ExplainReservation(codec::Decode<api::Reservation>(object), visible, input);
  }
  const Result<WorkloadSurvey> survey = SurveyWorkload(cluster, kind.name, object);
  if (!survey) return Fail(survey.error());
  return ExplainWorkload(*survey, visible, input);
}

}  // namespace

Result<ExitCode> Explain(const ExplainOptions& options, const Console& console) {
  const std::string text = Join(options.subject, "/");
  const Result<Reference> subject = ParseReference(
      text.find('/') == std::string::npos ? "pod/" + text : text, ExplainableKinds());
  if (!subject) {
    console.Complain(subject.error().message);
    return ExitCode::kWrongCall;
  }

  kube::Loop loop;
  Result<Cluster> cluster =
      Cluster::Connect(loop, {options.input.kubeconfig, options.input.context});
  if (!cluster) return Fail(cluster.error());
  const Result<std::string> json = FetchSubject(*cluster, *subject, options);
  if (!json) return Fail(json.error());
  Result<SimulationInput> input = SimulationInput::Load(options.input, console);
  if (!input && input.error().code != kube::kForbidden) return Fail(input.error());

  codec::Document document;
  Result<Explanation> explained = ExplainObject(
      *cluster, subject->kind, document.Parse(*json).value(), input ? &*input : nullptr);
  if (!explained) return Fail(explained.error());
  Explanation& explanation = *explained;
  explanation.events = FetchEvents(*cluster, explanation.meta);
  if (input && input->berth.is_down()) {
    explanation.notes.insert(explanation.notes.begin(), input->berth.Notice());
  }
  if (!input) {
    explanation.notes.emplace_back(
        "You may not list the cluster's nodes, pods and Reservations, so this goes only by "
        "what you may read in the namespace.");
  }
  if (IsStructured(options.output)) {
    PrintAsData(explanation, options.output, Now(), console.out);
  } else {
    PrintAsText(explanation, options.output == "wide", Now(), console);
  }
  return ExitCode::kSuccess;
}

}  // namespace berth::cli
