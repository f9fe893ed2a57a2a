#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "api/codec/value.h"
#include "kube/runtime/reflector.h"

namespace berth::kube {

// A live cache of one kind. T has `kKind`, `meta` and a codec::Decode, whose header must be
// included first.
template <typename T>
class Informer final : public Reflector {
 public:
  using Ptr = std::shared_ptr<const T>;
  using Store = std::unordered_map<std::string, Ptr>;  // By ObjectMeta::Key.

  // `old` is null for an addition and `now` for a deletion; otherwise both have the same UID. The
  // store has already changed.
  using Handler = std::function<void(const Ptr& old, const Ptr& now)>;

  explicit Informer(Client& client, const Selection& selection = {})
      : Reflector(client, T::kKind, selection), decode_(codec::Decode<T>) {}

  // For a kind that is known only when the program runs.
  Informer(Client& client, const api::Kind& kind, T (*decode)(codec::Value))
      : Reflector(client, kind, {}), decode_(decode) {}

  // What is already in the store is reported at once, as added.
  void OnChange(Handler handler) {
    for (const auto& [key, object] : store_) handler(nullptr, object);
    handlers_.push_back(std::move(handler));
  }

  // For a server that is not trusted. Call it before Run. The store then holds at most `bytes`, by
  // `memory_of`, and stands still while the collection is larger.
  void LimitMemory(size_t bytes, size_t (*memory_of)(const T&)) {
    max_bytes_ = bytes;
    memory_of_ = memory_of;
  }

  // Sees each object before it is stored, and may change it. Call it before Run.
  void OnDecoded(std::function<void(T&)> amend) { amend_ = std::move(amend); }

  // Null if there is none.
  Ptr Find(const std::string& key) const { return FindIn(store_, key); }

  // Its iterators don't survive a co_await.
  const Store& objects() const { return store_; }

 private:
  static Ptr FindIn(const Store& store, const std::string& key) {
    const auto found = store.find(key);
    return found == store.end() ? nullptr : found->second;
  }

  Ptr Decode(codec::Value object) const {
    const auto decoded = std::make_shared<T>(decode_(object));
    if (amend_) amend_(*decoded);
    return decoded;
  }

  // Counts `now` in place of `old`, unless there is no room.
  bool Charge(size_t& bytes, const Ptr& old, const Ptr& now) {
    if (memory_of_ == nullptr) return true;
    const size_t after = bytes - (old ? memory_of_(*old) : 0) + (now ? memory_of_(*now) : 0);
    overflowed_ = after > max_bytes_;
    if (!overflowed_) bytes = after;
    return !overflowed_;
  }

  void Stage(codec::Value object) override {
    if (overflowed_) return;
    Ptr now = Decode(object);
    if (!Charge(staged_bytes_, nullptr, now)) return;
    std::string key = now->meta.Key();
    const Ptr old = Find(key);
    const bool unchanged = old && old->meta.uid == now->meta.uid &&
                           old->meta.resource_version == now->meta.resource_version;
    staged_[std::move(key)] = unchanged ? old : std::move(now);
  }

  // Deletions come first, so that the room which they free is never counted twice.
  void CommitStaged() override {
    store_bytes_ = staged_bytes_;
    const Store before = std::exchange(store_, std::exchange(staged_, {}));
    for (const auto& [key, old] : before) {
      if (!store_.contains(key)) Report(old, nullptr);
    }
    for (const auto& [key, now] : store_) Report(FindIn(before, key), now);
  }

  void DiscardStaged() override {
    staged_ = {};
    staged_bytes_ = 0;
  }

  void Put(codec::Value object) override {
    const Ptr now = Decode(object);
    if (memory_of_ != nullptr && !Charge(store_bytes_, Find(now->meta.Key()), now)) return;
    Report(std::exchange(store_[now->meta.Key()], now), now);
  }

  void Remove(codec::Value object) override {
    const auto entry = store_.extract(Decode(object)->meta.Key());
    if (!entry) return;
    Charge(store_bytes_, entry.mapped(), nullptr);
    Report(entry.mapped(), nullptr);
  }

  void Report(const Ptr& old, const Ptr& now) const {
    if (old == now) return;
    if (old && now && old->meta.uid != now->meta.uid) {
      Report(old, nullptr);
      Report(nullptr, now);
      return;
    }
    for (const Handler& handler : handlers_) handler(old, now);
  }

  T (*decode_)(codec::Value);
  std::function<void(T&)> amend_;
  Store store_;
  Store staged_;
  std::vector<Handler> handlers_;
  size_t (*memory_of_)(const T&) = nullptr;
  size_t max_bytes_ = 0;
  size_t store_bytes_ = 0;
  size_t staged_bytes_ = 0;
};

}  // namespace berth::kube
