#include "cli/model/simulation_input.h"

#include <algorithm>

#include "api/codec/meta.h"
#include "api/codec/object_file.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/configuration_file.h"
#include "cli/manifests.h"
#include "cli/model/pod_count.h"
#include "cli/model/replicas.h"
#include "cli/output/progress.h"
#include "cli/output/words.h"
#include "cli/validation/judgement.h"

namespace berth::cli {
namespace {

using codec::FiledObject;

constexpr size_t kLargestDump = size_t{2} << 30;

// An object with a UID has been stored by an API server, and is taken as it is. Any other is a
// manifest, to be applied. So is a stored workload in a file without pods, as it may be edited.
class FileReader {
 public:
  struct Pending {
    std::string subject;  // "FILE:LINE: KIND NAME"
    std::string kind;
    std::string json;
  };

  FileReader(SimulationInput& input, const Console& console, Progress& progress)
      : input_(input), console_(console), progress_(progress) {}

  Result<> Read(const std::string& path) {
    const Result<std::vector<std::string>> files = ExpandPath(path);
    if (!files) return Fail(files.error());
    for (const std::string& file : *files) {
      const Result<std::string> text = ReadFile(file == "-" ? "/dev/stdin" : file, kLargestDump);
      if (!text) return Fail(text.error());
      const Result<> read =
          codec::ForEachObject(*text, [&](const FiledObject& it) { Take(file, it); });
      if (!read) return Fail("{}: {}", Printable(file), read.error().message);
      if (!std::exchange(file_has_pods_, false))
        std::ranges::move(stored_workloads_, std::back_inserter(manifests_));
      stored_workloads_.clear();
    }
    return {};
  }

  bool found_any() const { return objects_ > 0; }
  bool found_nodes() const { return found_nodes_; }

  std::vector<Pending> TakeManifests() {
    std::ranges::stable_sort(manifests_, {},
                             [](const Pending& it) { return Applier::TurnOf(it.kind); });
    return std::move(manifests_);
  }

  // For when they will not be applied.
  void RejectInvalidManifests() {
    for (const Pending& it : manifests_) {
      const api::FieldErrors errors = JudgeManifest(it.json).errors;
      if (!errors.empty()) Reject(it.subject, api::ToString(errors));
    }
  }

  void Reject(const std::string& subject, const std::string& why) {
    progress_.Clear();
    console_.Complain(fmt::format("{}: {}", subject, why));
    ++input_.invalid_objects;
  }

 private:
  static std::string SubjectOf(const std::string& file, const FiledObject& object) {
    const std::string name =
        fmt::format("{} {}", object.kind, object.value["metadata"]["name"].View());
    return Printable(
        fmt::format("{}:{}{}{}", file, object.line, Trim(name).empty() ? "" : ": ", Trim(name)));
  }

  static Pending Keep(const std::string& file, const FiledObject& object) {
    return {SubjectOf(file, object), std::string(object.kind), object.Json()};
  }

  void Take(const std::string& file, const FiledObject& object) {
    const bool is_node = IsOfKind(object.api_version, object.kind, api::Node::kKind);
    const bool is_pod = IsOfKind(object.api_version, object.kind, api::Pod::kKind);
    progress_.Show("objects read", ++objects_, 0, Now());
    found_nodes_ |= is_node;
    const api::ObjectMeta meta = codec::DecodeMeta(object.value["metadata"]);
    if (meta.uid.empty()) return manifests_.push_back(Keep(file, object));

    input_.snapshot.Add(object.api_version, object.kind, object.value);
    input_.dumped.insert(meta.uid);
    file_has_pods_ |= is_pod;
    const bool makes_pods =
        Applier::IsWorkload(object.kind) ||
        (!is_pod && Applier::IsForeignWorkload(object.api_version, object.kind, object.value));
    if (makes_pods && !meta.controller) stored_workloads_.push_back(Keep(file, object));
    if ((is_pod || is_node) && !object.value.errors().empty()) {
      Reject(SubjectOf(file, object), api::ToString(object.value.errors()));
      if (is_pod) input_.snapshot.Of<api::Pod>().erase(meta.Key());
    }
  }

  SimulationInput& input_;
  const Console& console_;
  Progress& progress_;
  std::vector<Pending> manifests_;
  std::vector<Pending> stored_workloads_;  // Of the file that is being read.
  bool file_has_pods_ = false;
  size_t objects_ = 0;
  bool found_nodes_ = false;
};

Result<> FillFromLiveCluster(SimulationInput& input, const InputOptions& options,
                             const Console& console) {
  kube::Loop loop;
  Result<Cluster> cluster = Cluster::Connect(loop, {options.kubeconfig, options.context});
  if (!cluster) return Fail(cluster.error());
  Result<Snapshot> live = Snapshot::Read(*cluster);
  if (!live && live.error().code == kube::kForbidden) {
    live.error().message += "\nAsk an admin for the right to list nodes, pods and Reservations.";
  }
  if (!live) return Fail(live.error());
  if (!live->forbidden.empty()) {
    console.Warn(fmt::format("you may not list {}, so the answer leaves them out",
                             ShowList(live->forbidden, 5)));
  }
  input.berth = Installation::Find(*cluster, *live);
  input.snapshot.FillFrom(std::move(*live));
  if (input.ns.empty()) input.ns = cluster->config().ns;
  return {};
}

// Affinity terms select namespaces by their labels, of which every namespace has one.
void AddMissingNamespaces(Snapshot& snapshot) {
  for (const auto& [key, pod] : snapshot.Of<api::Pod>()) {
    const std::string& name = pod->meta.ns;
    const auto known = snapshot.Find<api::Namespace>(name);
    if (known && known->meta.labels.contains("kubernetes.io/metadata.name")) continue;
    api::Namespace ns = known ? *known : api::Namespace{{.name = name}};
    ns.meta.labels["kubernetes.io/metadata.name"] = name;
    snapshot.Set(std::move(ns));
  }
}

}  // namespace

Result<SimulationInput> SimulationInput::Load(const InputOptions& options, const Console& console) {
  Result<scheduler::Configuration> configuration =
      LoadConfigurationFile(options.config, [&](const std::string& it) { console.Warn(it); });
  if (!configuration) return Fail(configuration.error());
  if (!configuration->extenders.empty()) console.Warn("--config: extenders are not called here");
  SimulationInput input{.configuration = std::move(*configuration),
                        .now = options.at.value_or(Now()),
                        .ns = options.ns};

  Progress progress(console, Now());
  FileReader reader(input, console, progress);
  for (const std::string& path : options.paths) {
    if (const Result<> read = reader.Read(path); !read) return Fail(read.error());
  }
  progress.Clear();
  if (!options.paths.empty() && !reader.found_any()) {
    return Fail("there is no object in {}", Join(options.paths, ", "));
  }
  if (reader.found_nodes()) {
    input.berth = Installation::InDump(input.snapshot);
  } else {
    Result<> filled = FillFromLiveCluster(input, options, console);
    if (!filled && !options.paths.empty()) {
      reader.RejectInvalidManifests();  // A Node may be among them, misspelt.
      return Fail(
          "{}\nThe files have no nodes, so a cluster is needed. To do without one, add a dump:\n"
          "  kubectl get nodes,pods -A -o json >cluster.json",
          filled.error().message);
    }
    if (!filled) return Fail(filled.error());
  }
  if (input.ns.empty()) input.ns = "default";

  const std::vector<FileReader::Pending> manifests = reader.TakeManifests();
  PodCount count(input.ns, std::ssize(input.snapshot.Of<api::Node>()));
  for (const FileReader::Pending& it : manifests) count.Add(it.json);
  const int64_t pods = count.total();
  if (pods > kMostPodsAtOnce) {
    return Fail("the manifests have {} pods, and the limit is {}; try fewer at a time", pods,
                kMostPodsAtOnce);
  }
  Applier applier(input.snapshot, input.ns, input.now);
  applier.on_pod_made = [&](size_t so_far) { progress.Show("pods made", so_far, pods, Now()); };
  for (const FileReader::Pending& manifest : manifests) {
    const Result<> applied = applier.Apply(manifest.json);
    if (!applied) reader.Reject(manifest.subject, applied.error().message);
  }
  progress.Clear();
  for (const std::string& warning : applier.warnings) console.Warn(warning);
  input.refused = applier.Finish();
  input.unjudged = std::move(applier.unjudged);
  input.surges = std::move(applier.surges);
  input.applied = std::move(applier.made);
  AddMissingNamespaces(input.snapshot);
  return input;
}

}  // namespace berth::cli
