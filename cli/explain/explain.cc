#include "cli/explain/explain.h"

#include <algorithm>
#include <array>

#include "api/codec/offer.h"
#include "api/codec/pod.h"
#include "api/codec/reservation.h"
#include "base/text.h"
#include "cli/explain/explanation.h"
#include "cli/model/reference.h"
#include "cli/output/structured.h"

namespace berth::cli {
namespace {

constexpr std::array<KindWithAlias, 4> kExplainable = {{{api::Pod::kKind, "pod"},
                                                        {api::Reservation::kKind, "rsv"},
                                                        {api::ResourceOffer::kKind, "offer"},
                                                        {api::Advertisement::kKind, "adv"}}};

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

// They are an extra, so it is no failure if they may not be read.
std::vector<Explanation::Event> FetchEvents(Cluster& cluster, const api::ObjectMeta& object) {
  constexpr api::Kind kEvent{"v1", "Event", "events"};
  std::vector<Explanation::Event> events;
  const kube::Target about_it = kube::Target(kEvent, object.ns.empty() ? "default" : object.ns)
                                    .With("fieldSelector", "involvedObject.uid=" + object.uid);
  static_cast<void>(cluster.ForEach(about_it, [&](codec::Value event) {
    Time last_seen;
    for (const codec::Value time :
         {event["eventTime"], event["lastTimestamp"], event["series"]["lastObservedTime"]}) {
      last_seen = std::max(last_seen, time.Time().value_or(Time()));
    }
    events.push_back({last_seen, event["reason"].String(), event["message"].String()});
  }));
  std::ranges::stable_sort(events, {}, &Explanation::Event::last_seen);
  return events;
}

// The object was read before the list, and is the one that is being explained.
Explanation ExplainObject(codec::Value object, SimulationInput* input) {
  const std::string_view kind = object["kind"].View();
  if (input != nullptr) input->snapshot.Add(object["apiVersion"].View(), kind, object);
  if (object["spec"]["containers"]) return ExplainPod(object, input);
  if (object["spec"]["owners"])
    return ExplainReservation(codec::Decode<api::Reservation>(object), input);
  if (object["metadata"]["namespace"])
    return ExplainOffer(codec::Decode<api::ResourceOffer>(object), input);
  return ExplainOffer(codec::Decode<api::Advertisement>(object), input);
}

}  // namespace

Result<ExitCode> Explain(const ExplainOptions& options, const Console& console) {
  const std::string text = Join(options.subject, "/");
  const Result<Reference> subject =
      ParseReference(text.find('/') == std::string::npos ? "pod/" + text : text, kExplainable);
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
  Explanation explanation = ExplainObject(document.Parse(*json).value(), input ? &*input : nullptr);
  explanation.events = FetchEvents(*cluster, explanation.meta);
  if (input && input->berth.is_down()) {
    explanation.notes.insert(explanation.notes.begin(), input->berth.Notice());
  }
  if (!input) {
    explanation.notes.emplace_back(
        "You may not list the cluster's nodes, pods and Reservations, so this is only what its "
        "conditions and Events say.");
  }
  if (IsStructured(options.output)) {
    PrintAsData(explanation, options.output, Now(), console.out);
  } else {
    PrintAsText(explanation, options.output == "wide", Now(), console);
  }
  return ExitCode::kSuccess;
}

}  // namespace berth::cli
