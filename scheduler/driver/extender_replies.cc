#include "scheduler/driver/extender_replies.h"

#include <algorithm>
#include <cctype>
#include <limits>
#include <set>

#include "api/codec/value.h"
#include "base/text.h"
#include "scheduler/framework/scores.h"

namespace berth::scheduler {
namespace {

// Extenders score from 0 to 10, though nothing holds them to that.
constexpr int64_t kScoreFactor = kMaxScore / 10;
constexpr int64_t kFarthestScore = 1'000'000;  // So that no sum overflows.
constexpr size_t kLongestReason = 256;

codec::Value InAnyCase(codec::Value object, std::string_view key) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  for (const auto& [name, value] : object.Fields()) {
    if (std::ranges::equal(name, key, {}, lower, lower)) return value;
  }
  return object[key];
}

std::string AsReason(codec::Value text) { return Printable(Truncate(text.View(), kLongestReason)); }

// What `read` makes of a reply, unless that is malformed or has an Error.
template <typename Read>
auto ReadReply(std::string_view json, Read read)
    -> Result<decltype(read(std::declval<codec::Value>()))> {
  codec::Document document;
  const Result<codec::Value> reply = document.Parse(json);
  if (!reply) return Fail("the reply is not JSON: {}", reply.error().message);
  if (reply->IsObject() && !InAnyCase(*reply, "Error").View().empty()) {
    return Fail("{}", AsReason(InAnyCase(*reply, "Error")));
  }
  auto content = read(*reply);
  if (!document.errors().empty()) return Fail("in the reply, {}", api::ToString(document.errors()));
  return content;
}

struct FilterReply {
  std::set<std::string> passed;
  std::unordered_map<std::string, ExtenderAnswer::Node> failed;
};

FilterReply DecodeFilterReply(codec::Value reply) {
  FilterReply content;
  if (const codec::Value names = InAnyCase(reply, "NodeNames")) {
    for (const codec::Value name : names.Items()) content.passed.insert(name.String());
  } else {
    for (const codec::Value node : InAnyCase(InAnyCase(reply, "Nodes"), "items").Items()) {
      content.passed.insert(node["metadata"]["name"].String());
    }
  }
  for (const auto& [field, cure] : {std::pair("FailedNodes", Cure::kEviction),
                                    std::pair("FailedAndUnresolvableNodes", Cure::kNone)}) {
    for (const auto& [name, reason] : InAnyCase(reply, field).Fields()) {
      content.failed[std::string(name)] = {AsReason(reason), cure};
    }
  }
  return content;
}

}  // namespace

Result<> ReadFilterReply(std::string_view json, std::vector<std::string>& nodes,
                         ExtenderAnswer& answer) {
  Result<FilterReply> reply = ReadReply(json, DecodeFilterReply);
  if (!reply) return Fail(reply.error());
  const std::set<std::string_view> sent(nodes.begin(), nodes.end());
  for (const std::string& name : reply->passed) {
    if (!sent.contains(name)) return Fail("it passed node {}, which it was not sent", Quote(name));
  }
  std::erase_if(nodes, [&](const std::string& name) {
    if (reply->passed.contains(name)) return false;
    ExtenderAnswer::Node& said = answer.nodes[name] = reply->failed[name];
    if (said.rejection.empty()) said.rejection = "node(s) were rejected by an extender";
    return true;
  });
  return {};
}

Result<> ReadPrioritizeReply(std::string_view json, int64_t weight, ExtenderAnswer& answer) {
  const auto scores = ReadReply(json, [](codec::Value reply) {
    return reply.Map([](codec::Value it) {
      return std::pair(InAnyCase(it, "Host").String(), InAnyCase(it, "Score").Integer());
    });
  });
  if (!scores) return Fail(scores.error());
  for (const auto& [name, score] : std::map(scores->begin(), scores->end())) {
    ExtenderAnswer::Node* said = api::Find(answer.nodes, name);
    if (said == nullptr) continue;
    said->score += std::clamp(score, -kFarthestScore, kFarthestScore) * weight * kScoreFactor;
  }
  return {};
}

Result<> ReadPreemptReply(std::string_view json, VictimsByNode& victims) {
  Result<VictimsByNode> theirs = ReadReply(json, [](codec::Value reply) {
    VictimsByNode content;
    for (const auto& [node, it] : InAnyCase(reply, "NodeNameToMetaVictims").Fields()) {
      content[std::string(node)] = {InAnyCase(it, "Pods").Map([](codec::Value pod) {
                                      return InAnyCase(pod, "UID").String();
                                    }),
                                    InAnyCase(it, "NumPDBViolations").Integer()};
    }
    return content;
  });
  if (!theirs) return Fail(theirs.error());
  for (const auto& [node, proposed] : *theirs) {
    if (!victims.contains(node))
      return Fail("it chose node {}, which it was not sent", Quote(node));
  }
  victims = std::move(*theirs);
  return {};
}

Result<> ReadBindReply(std::string_view json) {
  return ReadReply(json, [](codec::Value reply) { return reply.Fields().size(); }).map([](size_t) {
  });
}

}  // namespace berth::scheduler
