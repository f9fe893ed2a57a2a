#include "kube/runtime/reflector.h"

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "kube/client/api.h"
#include "kube/http/loop.h"
#include "kube/runtime/backoff.h"

namespace berth::kube {
namespace {

constexpr Backoff kWatchBackoff{std::chrono::milliseconds(200), std::chrono::seconds(15)};

// It also bounds how long a watch can sit on a connection that has gone silent.
constexpr Duration kWatchLength = std::chrono::minutes(2);
constexpr std::chrono::seconds kCatchUpWatch(1);

// A watch that lasted this long was healthy, however it ended.
constexpr Duration kHealthyWatch = std::chrono::seconds(10);

constexpr Duration kAbsencePoll = std::chrono::seconds(3);
constexpr Duration kOptionalKindPoll = std::chrono::minutes(1);
constexpr Duration kDefinitionTakesEffect = std::chrono::milliseconds(250);

constexpr api::Kind kDefinitionKind{"apiextensions.k8s.io/v1", "CustomResourceDefinition",
                                    "customresourcedefinitions", /*namespaced=*/false};

constexpr std::string_view kOverflow = "they take more memory than is allowed for them";

std::string DefinitionNameOf(const api::Kind& kind) {
  return fmt::format("{}.{}", kind.plural, kind.api_version.substr(0, kind.api_version.find('/')));
}

// Other projects' kinds may have the same plural.
std::string NameInLogs(const api::Kind& kind) {
  return kind.is_optional ? DefinitionNameOf(kind) : std::string(kind.plural);
}

// Our version is too old for the server, or, after a restore from backup, too new.
bool NeedsList(const Error& error) {
  return error.code == kGone ||
         error.message.find("Too large resource version") != std::string::npos;
}

// The version that a watch must reach to be up to date, or nothing if one page holds the whole
// collection. Versions are etcd's revisions; a server that counts otherwise gets 0.
Task<Result<std::optional<int64_t>>> VersionToReach(Client* client, Target collection) {
  const Target first_page = collection.With("limit", std::to_string(client->config().page_size));
  const Result<std::string> body = co_await client->Get(first_page);
  co_return Decoded(body, [](codec::Value page) -> std::optional<int64_t> {
    if (page["metadata"]["continue"].View().empty()) return std::nullopt;
    return ParseInteger(page["metadata"]["resourceVersion"].View()).value_or(0);
  });
}

}  // namespace

Reflector::Reflector(Client& client, const api::Kind& kind, const Selection& selection)
    : client_(client),
      kind_(kind),
      collection_(Target(kind, selection.ns)
                      .With("labelSelector", selection.labels)
                      .With("fieldSelector", selection.fields)) {}

Task<> Reflector::Run() {
  for (int failures = 0;;) {
    Result<> outcome;
    if (version_.empty()) outcome = co_await List();
    if (outcome && absent_) {
      failures = 0;
      if (kind_.is_optional) {
        co_await AwaitDefinition();
      } else {
        co_await Sleep(Jittered(kAbsencePoll));
      }
      continue;
    }
    if (outcome) {
      const Time start = Now();
      const std::string from = version_;
      outcome = co_await Watch(std::chrono::ceil<std::chrono::seconds>(Jittered(kWatchLength)));
      // The server ends the watch of a reader that falls behind, which must then catch up at once.
      if (Now() - start > kHealthyWatch || (outcome && version_ != from)) {
        failures = 0;
        if (outcome) continue;
      }
    }
    co_await Recover(outcome, ++failures);
  }
}

// A small collection is listed again. But a list of every pod may take a minute, and nothing tells
// a watch that it has caught up. So short watches follow each other until one reaches the version
// of the moment when we began, or until the server has had nothing to send for a whole one.
Task<> Reflector::CatchUp() {
  std::optional<int64_t> goal;
  for (int failures = 0;;) {
    Result<> outcome;
    if (version_.empty()) {
      outcome = co_await List();
      if (outcome) co_return;
    } else if (!goal) {
      const auto found = co_await VersionToReach(&client_, collection_);
      outcome = found.map([&](std::optional<int64_t> version) { goal = version; });
      if (outcome && !goal) version_.clear();
      if (outcome) continue;
    } else {
      const Time start = Now();
      const std::string from = version_;
      outcome = co_await Watch(kCatchUpWatch);
      if (outcome && version_ == from && Now() - start >= kCatchUpWatch) co_return;
      if (outcome && version_ != from) {
        if (ParseInteger(version_).value_or(*goal) >= *goal) co_return;
        continue;
      }
    }
    // A kind that has been removed, or barred to us, must not stop all other work.
    const int code = outcome ? 0 : outcome.error().code;
    if (synced_ && (code == kNotFound || code == kForbidden)) co_return;
    co_await Recover(outcome, ++failures);
  }
}

// Returns when the kind is worth another list. Most clusters never get it, so it is listed seldom,
// and a watch of its definition tells when sooner would help. Without the right to that watch, or
// for a kind that is built in, only the slow poll is left.
Task<> Reflector::AwaitDefinition() {
  // An API server may serve the kind a little later than it shows the definition.
  const Duration pause =
      Jittered(std::exchange(has_new_definition_, false) ? kAbsencePoll : kOptionalKindPoll);
  const Time until = Now() + pause;
  const Client::ItemHandler note = [this](codec::Value definition) {
    const std::string version = definition["metadata"]["resourceVersion"].String();
    has_new_definition_ |= std::exchange(definition_version_, version) != version;
  };
  const LineHandler until_a_change = [this, &note](std::string_view event) {
    const Result<codec::Value> root = document_.Parse(event);
    const std::string_view type = root ? (*root)["type"].View() : "";
    if (type == "ADDED" || type == "MODIFIED") note((*root)["object"]);
    return !has_new_definition_;
  };
  const Target definition =
      Target(kDefinitionKind).With("fieldSelector", "metadata.name=" + DefinitionNameOf(kind_));
  // With an older etcd, the server refuses a watch that is to begin with the present state.
  const Result<std::string> listed = co_await client_.List(definition, note);
  if (listed && !has_new_definition_) {
    const auto length = std::chrono::ceil<std::chrono::seconds>(pause);
    (void)co_await client_.Watch(definition, *listed, length, until_a_change);
  }
  co_await Sleep(has_new_definition_ ? kDefinitionTakesEffect : until - Now());
}

Task<> Reflector::Recover(Result<> outcome, int failures) {
  if (!outcome && (NeedsList(outcome.error()) || IsNotInstalled(outcome.error()))) {
    spdlog::debug("listing {} again: {}", NameInLogs(kind_), outcome.error().message);
    version_.clear();
  } else if (!outcome) {
    spdlog::warn("cannot follow {}: {}", NameInLogs(kind_), outcome.error().message);
  }
  co_await Sleep(Jittered(kWatchBackoff.After(failures)));
}

Task<Result<>> Reflector::List() {
  DiscardStaged();
  overflowed_ = false;
  const Client::ItemHandler stage = [this](codec::Value object) { Stage(object); };
  Result<std::string> version = co_await client_.List(collection_, stage);
  if (!version && !IsNotInstalled(version.error())) co_return Fail(version.error());
  if (overflowed_) co_return Fail("{}", kOverflow);
  if (!version) {
    DiscardStaged();
    if (!absent_ && !kind_.is_optional) {
      spdlog::warn("there are no {} until their CustomResourceDefinition is installed",
                   kind_.plural);
    }
  } else if (absent_ && !kind_.is_optional) {
    spdlog::info("the CustomResourceDefinition of {} is installed", kind_.plural);
  }
  absent_ = !version;
  version_ = version.value_or("");
  CommitStaged();
  synced_ = true;
  co_return Result<>();
}

// Kubernetes' older kinds are always served, so a 404 for one of those is from some other server,
// and must never pass for an empty list.
bool Reflector::IsNotInstalled(const Error& error) const {
  const std::string_view group = kind_.api_version.substr(0, kind_.api_version.find('/'));
  const bool custom = group.find('.') != std::string_view::npos && !group.ends_with(".k8s.io");
  return (custom || kind_.is_optional) && error.code == kNotFound;
}

Task<Result<>> Reflector::Watch(std::chrono::seconds length) {
  Result<> applied;
  const LineHandler apply = [this, &applied](std::string_view event) {
    applied = Apply(event);
    return applied.has_value();
  };
  const Result<> ended = co_await client_.Watch(collection_, version_, length, apply);
  co_return applied ? ended : applied;
}

Result<> Reflector::Apply(std::string_view event) {
  const Result<codec::Value> root = document_.Parse(event);
  if (!root) {
    version_.clear();  // Resuming would only bring the same event again.
    return Fail("a watch event is {}", root.error().message);
  }
  const std::string_view type = (*root)["type"].View();
  const codec::Value object = document_.Focus((*root)["object"]);
  if (type == "ERROR") {
    return Fail(
        Error{Printable(object["message"].View()), static_cast<int>(object["code"].Integer())});
  }
  if (type == "ADDED" || type == "MODIFIED") Put(object);
  if (type == "DELETED") Remove(object);
  if (overflowed_) {
    version_.clear();
    return Fail("{}", kOverflow);
  }
  // A BOOKMARK brings only this.
  version_ = object["metadata"]["resourceVersion"].String(version_);
  return {};
}

}  // namespace berth::kube
