#pragma once

#include "api/codec/fields.h"
#include "kube/client/client.h"

namespace berth::kube {

// What `decode` makes of a reply, or the reply's failure.
auto Decoded(const Result<std::string>& reply, const auto& decode) {
  codec::Document document;
  return reply.and_then([&](const std::string& body) { return document.Parse(body); }).map(decode);
}

// For a write whose object may have changed or gone: the watch is about to report that.
Result<> DoneOrStale(const auto& outcome) {
  if (outcome || IsStale(outcome.error())) return {};
  return Fail(outcome.error());
}

// The objects of one kind, in one namespace if it has those. T has a kKind and a codec::Decode.
// The tasks need only the Client to outlive them.
template <typename T>
class Api {
 public:
  explicit Api(Client& client, std::string ns = {}) : client_(client), ns_(std::move(ns)) {}

  // Nothing if there is no such object.
  Task<Result<std::optional<T>>> Get(std::string_view name) {
    return ReceiveIfFound(client_.Get(At(name)));
  }
  Task<Result<std::vector<T>>> List(std::string_view field_selector = {}) {
    return Collect(&client_, At("").With("fieldSelector", field_selector));
  }
  Task<Result<T>> Create(std::string body) {
    return Receive(client_.Create(At(""), std::move(body)));
  }
  Task<Result<T>> Patch(std::string_view name, PatchType type, std::string body,
                        std::string_view subresource = {}) {
    return Receive(client_.Patch(At(name, subresource), type, std::move(body)));
  }
  // Fails with 409 unless `meta` is still current.
  Task<Result<T>> UpdateStatus(const api::ObjectMeta& meta, const auto& status) {
    return Receive(
        client_.Update(At(meta.name, "status"), codec::EncodeStatusUpdate<T>(meta, status)));
  }
  // The reply may be the object or a Status, so it is not decoded.
  Client::Reply Delete(std::string_view name, std::string options = {}) {
    return client_.Delete(At(name), std::move(options));
  }

 private:
  Target At(std::string_view name, std::string_view subresource = {}) const {
    return {T::kKind, ns_, name, subresource};
  }
  static T Decode(codec::Value object) { return codec::Decode<T>(object); }

  static Task<Result<T>> Receive(Client::Reply request) {
    const Result<std::string> reply = co_await std::move(request);
    co_return Decoded(reply, &Decode);
  }
  static Task<Result<std::optional<T>>> ReceiveIfFound(Client::Reply request) {
    const Result<std::string> reply = co_await std::move(request);
    if (!reply && reply.error().code == kNotFound) co_return std::optional<T>();
    co_return Decoded(reply, [](codec::Value object) { return std::optional(Decode(object)); });
  }
  static Task<Result<std::vector<T>>> Collect(Client* client, Target collection) {
    std::vector<T> all;
    const Client::ItemHandler keep = [&all](codec::Value item) { all.push_back(Decode(item)); };
    const Result<std::string> listed = co_await client->List(collection, keep);
    co_return listed.map([&all](const std::string& /*version*/) { return std::move(all); });
  }

  Client& client_;
  std::string ns_;
};

}  // namespace berth::kube
