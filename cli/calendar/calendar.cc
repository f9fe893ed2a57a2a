#include "cli/calendar/calendar.h"

#include <set>

#include "api/codec/object_file.h"
#include "api/codec/reservation.h"
#include "api/cron.h"
#include "api/node.h"
#include "api/time.h"
#include "base/text.h"
#include "cli/calendar/views.h"
#include "cli/cluster.h"
#include "cli/manifests.h"
#include "cli/moment.h"
#include "cli/output/structured.h"

namespace berth::cli {
namespace {

// Takes from each object only what a calendar needs, so a large cluster needs little memory.
class CalendarSource {
 public:
  CalendarSource(const CalendarOptions& options, Time now) : options_(options), now_(now) {}

  Result<> ReadFiles() {
    const auto add = [&](const codec::FiledObject& object) {
      const auto is = [&](const api::Kind& kind) {
        return object.kind == kind.name && object.api_version == kind.api_version;
      };
      if (is(api::Reservation::kKind)) AddReservation(object.value);
      if (is(api::Node::kKind)) AddNode(object.value);
    };
    for (const std::string& path : options_.paths) {
      const Result<std::vector<std::string>> files = ExpandPath(path);
      if (!files) return Fail(files.error());
      for (const std::string& file : *files) {
        const Result<std::string> text = ReadInput(file);
        if (!text) return Fail(text.error());
        const Result<> read = codec::ForEachObject(*text, add);
        if (!read) return Fail("{}: {}", file, read.error().message);
      }
    }
    return {};
  }

  Result<> ReadCluster(const Console& console) {
    kube::Loop loop;
    Result<Cluster> cluster = Cluster::Connect(loop, {options_.kubeconfig, options_.context});
    if (!cluster) return Fail(cluster.error());
    const auto list = [&](const std::string& ns) {
      return cluster->ForEach({api::Reservation::kKind, ns},
                              [&](codec::Value it) { AddReservation(it); });
    };
    Result<> listed = list(options_.ns);
    const bool may_narrow = options_.ns.empty() && !options_.all_namespaces;
    if (!listed && listed.error().code == kube::kForbidden && may_narrow) {
      console.Warn(fmt::format("you may not list all Reservations, so this is only namespace {}",
                               cluster->ns()));
      listed = list(cluster->ns());
    }
    if (!listed && listed.error().code == kube::kNotFound) {
      return Fail("this cluster has no Reservations; install Berth first");
    }
    if (!listed || IsStructured(options_.output)) return listed;

    const kube::Target nodes =
        kube::Target(api::Node::kKind)
            .With("fieldSelector", options_.node.empty() ? "" : "metadata.name=" + options_.node);
    listed = cluster->ForEach(nodes, [&](codec::Value it) { AddNode(it); });
    return listed || listed.error().code == kube::kForbidden ? Result<>() : listed;
  }

  // A misspelt resource would otherwise look like a free one.
  void WarnIfNobodyHas(const std::string& resource, const Console& console) const {
    std::set<std::string_view> known;
    for (const auto& [name, amount] : capacity) known.insert(name);
    for (const Window& window : windows) {
      for (const auto& [name, amount] : window.amounts) known.insert(name);
    }
    if (known.empty() || known.contains(resource)) return;
    console.Warn(fmt::format("nothing has the resource {}: {}", Quote(resource),
                             Suggest(resource, {known.begin(), known.end()})));
  }

  std::vector<Window> windows;
  api::Resources capacity;

 private:
  void AddReservation(codec::Value object) {
    auto reservation = codec::Decode<api::Reservation>(object);
    api::ObjectMeta& meta = reservation.meta;
    if (meta.ns.empty()) meta.ns = options_.ns.empty() ? "default" : options_.ns;
    if (meta.created == Time()) meta.created = now_;
    if (!options_.ns.empty() && meta.ns != options_.ns) return;
    std::ranges::move(WindowsOf(reservation), std::back_inserter(windows));
  }

  void AddNode(codec::Value object) {
    if (!options_.node.empty() && object["metadata"]["name"].View() != options_.node) return;
    capacity += api::Resources(object["status"]["allocatable"].ResourceList());
  }

  const CalendarOptions& options_;
  Time now_;
};

Result<Agenda::Request> AgendaRequestFor(const CalendarOptions& options) {
  Agenda::Request request{.now = options.at.value_or(Now()),
                          .zone = absl::LocalTimeZone(),
                          .resource = options.resource,
                          .node = options.node};
  if (!options.zone.empty()) {
    const Result<absl::TimeZone> zone = api::FindTimeZone(options.zone);
    if (!zone) return Fail("--time-zone {}: {}", Quote(options.zone), zone.error().message);
    request.zone = *zone;
  }
  if (!options.from.empty()) {
    const Result<Time> from = ParseMoment(options.from, request.zone);
    if (!from) return Fail("--from: {}", from.error().message);
    request.from = *from;
  }
  if (!options.span.empty()) {
    request.span = api::ParseDuration(options.span).value_or(Duration());
    if (*request.span < std::chrono::minutes(1) || *request.span > std::chrono::days(366)) {
      return Fail("--for: {} is not a length of time from 1m to 366d", Quote(options.span));
    }
  }
  return request;
}

}  // namespace

Result<ExitCode> ShowCalendar(const CalendarOptions& options, const Console& console) {
  const Result<Agenda::Request> request = AgendaRequestFor(options);
  if (!request) {
    console.Complain(request.error().message);
    return ExitCode::kWrongCall;
  }
  CalendarSource source(options, request->now);
  const Result<> read = options.paths.empty() ? source.ReadCluster(console) : source.ReadFiles();
  if (!read) return Fail(read.error());
  if (!options.resource.empty()) source.WarnIfNobodyHas(options.resource, console);

  const Agenda agenda = Agenda::Of(std::move(source.windows), source.capacity, *request);
  if (IsStructured(options.output)) {
    PrintAgendaAsData(agenda, options.output, console.out);
  } else if (options.output == "svg") {
    DrawAsSvg(Chart::Of(agenda, options.rows), console.out);
  } else {
    DrawInTerminal(Chart::Of(agenda, options.rows), console);
    if (options.output == "wide" && !agenda.windows.empty()) {
      console.out << '\n';
      ListWindows(agenda, console);
    }
  }
  return ExitCode::kSuccess;
}

}  // namespace berth::cli
