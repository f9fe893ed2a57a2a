#include "cli/remover.h"

#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "base/text.h"

namespace berth::cli {
namespace {

constexpr std::string_view kOwnFinalizerPrefix = "berth.dev/";
constexpr Duration kPollPeriod = std::chrono::milliseconds(250);

// In the foreground, so that a Deployment has gone only once its pods have.
std::string DeleteWithDependents(const api::ObjectMeta& meta) {
  return codec::Dump({{"propagationPolicy", "Foreground"}, {"preconditions", {{"uid", meta.uid}}}});
}

// Unlike a patch of the whole list, this can't undo another's change to it.
std::string RemoveFinalizers(const std::vector<std::string>& finalizers) {
  nlohmann::json patch = nlohmann::json::array();
  for (size_t i = finalizers.size(); i-- > 0;) {
    if (!finalizers[i].starts_with(kOwnFinalizerPrefix)) continue;
    const std::string path = fmt::format("/metadata/finalizers/{}", i);
    patch.push_back({{"op", "test"}, {"path", path}, {"value", finalizers[i]}});
    patch.push_back({{"op", "remove"}, {"path", path}});
  }
  return patch.empty() ? "" : codec::Dump(patch);
}

}  // namespace

std::string Remover::Object::Name() const { return fmt::format("{} {}", kind.name, meta.Key()); }

Result<> Remover::ForEach(const Selection& selection, const kube::Client::ItemHandler& visit) {
  const std::string by_name =
      selection.name.empty() ? "" : fmt::format("metadata.name={}", selection.name);
  const auto collection = kube::Target(selection.kind, selection.ns)
                              .With("labelSelector", selection.labels)
                              .With("fieldSelector", by_name);
  const Result<std::string> listed = loop_.Run(client_.List(collection, [&](codec::Value object) {
    if (selection.annotation.empty() || object["metadata"]["annotations"][selection.annotation]) {
      visit(object);
    }
  }));
  if (listed || listed.error().code == kube::kNotFound) return {};
  return Fail("cannot list {}: {}", selection.kind.plural, listed.error().message);
}

Result<std::vector<Remover::Object>> Remover::Find(const Selections& selections) {
  std::vector<Object> objects;
  for (const Selection& selection : selections) {
    const Result<> listed = ForEach(selection, [&](codec::Value object) {
      objects.push_back({selection.kind, codec::DecodeMeta(object["metadata"])});
    });
    if (!listed) return Fail(listed.error());
  }
  return objects;
}

Result<> Remover::Delete(const Selections& selections) {
  const Result<std::vector<Object>> objects = Find(selections);
  if (!objects) return Fail(objects.error());
  for (const Object& object : *objects) {
    if (object.meta.deleted) continue;
    if (!dry_run_) {
      const bool has_pods = object.kind.api_version == "apps/v1" || object.kind.name == "Job";
      const Result<std::string> reply = loop_.Run(
          client_.Delete({object.kind, object.meta}, has_pods ? DeleteWithDependents(object.meta)
                                                              : kube::DeleteOnly(object.meta.uid)));
      if (!reply && !kube::IsStale(reply.error())) {
        return Fail("cannot delete {}: {}", object.Name(), reply.error().message);
      }
    }
    out_ << (dry_run_ ? "would delete " : "deleted ") << object.Name() << "\n" << std::flush;
  }
  return {};
}

Result<> Remover::Release(const Selections& selections) {
  const Result<std::vector<Object>> objects = Find(selections);
  if (!objects) return Fail(objects.error());
  for (const Object& object : *objects) {
    const std::string patch = RemoveFinalizers(object.meta.finalizers);
    if (patch.empty()) continue;
    if (!dry_run_) {
      const Result<std::string> reply =
          loop_.Run(client_.Patch({object.kind, object.meta}, kube::PatchType::kJson, patch));
      if (!reply && reply.error().code != kube::kNotFound) {
        return Fail("cannot lift the finalizer of {}: {}", object.Name(), reply.error().message);
      }
    }
    out_ << (dry_run_ ? "would release " : "released ") << object.Name() << "\n" << std::flush;
  }
  return {};
}

Result<std::vector<std::string>> Remover::AwaitGone(const Selections& selections,
                                                    Duration patience) {
  std::vector<std::string> left;
  if (dry_run_) return left;
  const Time deadline = Now() + patience;
  Result<std::vector<Object>> objects = Find(selections);
  while (objects && !objects->empty() && Now() < deadline) {
    loop_.Run(kube::Sleep(kPollPeriod));
    objects = Find(selections);
  }
  if (!objects) return Fail(objects.error());
  for (const Object& object : *objects) {
    const std::string finalizers = Printable(Join(object.meta.finalizers, ", "));
    left.push_back(object.Name() + (finalizers.empty() ? "" : " (held by " + finalizers + ")"));
  }
  return left;
}

}  // namespace berth::cli
