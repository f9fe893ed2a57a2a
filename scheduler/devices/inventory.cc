#include "scheduler/devices/inventory.h"

#include <algorithm>

#include "base/check.h"
#include "base/text.h"

namespace berth::scheduler::devices {
namespace {

using Slices = std::vector<const api::ResourceSlice*>;

// Only a pool's name may have a slash, so no two devices have one key.
std::string KeyOfDevice(const api::DeviceId& id) { return id.ToString(); }

Slices NewestOf(const std::map<std::string, std::shared_ptr<const api::ResourceSlice>>& all) {
  Slices newest;
  for (const auto& [name, slice] : all) {
    if (!newest.empty() && slice->pool.generation > newest[0]->pool.generation) newest.clear();
    if (newest.empty() || slice->pool.generation == newest[0]->pool.generation)
      newest.push_back(slice.get());
  }
  return newest;
}

bool NamesADeviceTwice(const Slices& slices) {
  std::vector<std::string_view> names;
  for (const api::ResourceSlice* slice : slices) {
    for (const api::Device& device : slice->devices) names.push_back(device.name);
  }
  std::ranges::sort(names);
  return std::ranges::adjacent_find(names) != names.end();
}

}  // namespace

void Inventory::Apply(std::shared_ptr<const api::ResourceSlice> slice) {
  const PoolKey key(slice->driver, slice->pool.name);
  const std::string name = slice->meta.name;
  if (const PoolKey* old = api::Find(pool_of_slice_, name); old != nullptr && *old != key)
    Remove(*slice);
  pool_of_slice_[name] = key;
  Change(key, name, std::move(slice));
}

void Inventory::Remove(const api::ResourceSlice& slice) {
  const auto known = pool_of_slice_.extract(slice.meta.name);
  if (known) Change(known.mapped(), known.key(), nullptr);
}

void Inventory::Apply(std::shared_ptr<const api::DeviceClass> device_class) {
  const std::string name = device_class->meta.name;
  classes_[name] = std::move(device_class);
}

void Inventory::Remove(const api::DeviceClass& device_class) {
  classes_.erase(device_class.meta.name);
}

void Inventory::Change(const PoolKey& key, const std::string& name,
                       std::shared_ptr<const api::ResourceSlice> slice) {
  Pool& pool = pools_[key];
  Withdraw(key, pool);
  // The old slice and numbers stay until the new ones are in, so that what is unchanged is known.
  const std::vector<DeviceNumber> before = std::exchange(pool.offered, {});
  const auto replaced = pool.slices.extract(name);
  if (slice != nullptr) pool.slices.emplace(name, std::move(slice));
  Offer(key, pool);
  for (const DeviceNumber number : before) {
    if (entries_[number].device == nullptr) entries_[number] = {};
    Release(number);
  }
  if (pool.slices.empty()) pools_.erase(key);
}

void Inventory::Withdraw(const PoolKey& key, const Pool& pool) {
  for (const DeviceNumber number : pool.offered) entries_[number].device = nullptr;
  for (const auto& [name, slice] : pool.slices) {
    shared_.erase(name);
    Node* node = api::Find(nodes_, slice->node_name);
    if (node != nullptr && node->by_pool.erase(key) != 0) Rejoin(slice->node_name);
  }
}

void Inventory::Offer(const PoolKey& key, Pool& pool) {
  const Slices newest = NewestOf(pool.slices);
  const bool is_valid = !NamesADeviceTwice(newest);
  const bool is_complete = is_valid && std::ranges::all_of(newest, [&](const auto* slice) {
                             return slice->pool.slice_count == std::ssize(newest);
                           });
  for (const api::ResourceSlice* slice : newest) {
    const bool is_local = !slice->node_name.empty();
    if (!is_local) shared_[slice->meta.name].slice = slice;
    Group& group = is_local ? nodes_[slice->node_name].by_pool[key] : shared_[slice->meta.name];
    group.has_incomplete_pool = !is_complete;
    for (const api::Device& device : slice->devices) {
      if (is_valid) group.devices.push_back(pool.offered.emplace_back(Offer(*slice, device)));
    }
    if (is_local) Rejoin(slice->node_name);
  }
}

DeviceNumber Inventory::Offer(const api::ResourceSlice& slice, const api::Device& device) {
  const DeviceNumber number = Retain({slice.driver, slice.pool.name, device.name});
  DeviceEntry& entry = entries_[number];
  entry = {.slice = &slice,
           .device = &device,
           .revision = entry.slice == &slice ? entry.revision : ++last_revision_,
           .is_supported = device.unsupported_field.empty()};
  return number;
}

void Inventory::Rejoin(const std::string& node) {
  Node& it = nodes_.at(node);
  it.devices.clear();
  it.has_incomplete_pool = false;
  for (const auto& [key, group] : it.by_pool) {
    it.devices.insert(it.devices.end(), group.devices.begin(), group.devices.end());
    it.has_incomplete_pool |= group.has_incomplete_pool;
  }
  if (it.by_pool.empty()) nodes_.erase(node);
}

DeviceNumber Inventory::Retain(const api::DeviceId& id) {
  const auto [place, is_new] = numbers_.try_emplace(KeyOfDevice(id));
  if (is_new) {
    if (spare_numbers_.empty()) {
      spare_numbers_.push_back(static_cast<DeviceNumber>(entries_.size()));
      entries_.emplace_back();
      owners_.emplace_back();
    }
    place->second = spare_numbers_.back();
    spare_numbers_.pop_back();
    owners_[place->second].key = place->first;
  }
  ++owners_[place->second].users;
  return place->second;
}

void Inventory::Release(DeviceNumber number) {
  Number& owner = owners_[number];
  Check(owner.users > (entries_[number].device != nullptr ? 1 : 0), "each Release has its Retain");
  if (--owner.users > 0) return;
  numbers_.erase(owner.key);
  spare_numbers_.push_back(number);
}

std::optional<DeviceNumber> Inventory::Find(const api::DeviceId& id) const {
  const DeviceNumber* number = api::Find(numbers_, KeyOfDevice(id));
  return number != nullptr ? std::optional(*number) : std::nullopt;
}

api::DeviceId Inventory::IdOf(DeviceNumber number) const {
  const std::string& key = owners_[number].key;
  const size_t first = key.find('/');
  const size_t last = key.rfind('/');
  return {key.substr(0, first), key.substr(first + 1, last - first - 1), key.substr(last + 1)};
}

const Inventory::Group& Inventory::LocalTo(const std::string& node) const {
  static const Group none;
  const Group* group = api::Find(nodes_, node);
  return group != nullptr ? *group : none;
}

std::vector<DeviceNumber> Inventory::ReachableFrom(const api::ObjectMeta& node) const {
  std::vector<DeviceNumber> all = LocalTo(node.name).devices;
  for (const auto& [name, group] : shared_) {
    if (group.Serves(node)) all.insert(all.end(), group.devices.begin(), group.devices.end());
  }
  return all;
}

bool Inventory::Reaches(const api::ObjectMeta& node, DeviceNumber number) const {
  const api::ResourceSlice* slice = SliceOf(number);
  if (slice == nullptr) return false;
  if (!slice->node_name.empty()) return slice->node_name == node.name;
  return shared_.at(slice->meta.name).Serves(node);
}

const api::DeviceClass* Inventory::FindClass(const std::string& name) const {
  const auto* found = api::Find(classes_, name);
  return found != nullptr ? found->get() : nullptr;
}

Result<Matcher> Inventory::MatcherFor(const std::string& device_class,
                                      std::span<const std::string> selectors) const {
  const api::DeviceClass* found = FindClass(device_class);
  if (found == nullptr) return Fail("device class {} does not exist", Printable(device_class));
  std::vector<std::shared_ptr<CachedSelector>> all;
  all.reserve(found->selectors.size() + selectors.size());
  for (const std::string& text : found->selectors) all.push_back(selector_cache_.Get(text));
  for (const std::string& text : selectors) all.push_back(selector_cache_.Get(text));
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i]->compiled) continue;
    return Fail("selector {}{}: {}", Quote(all[i]->text),
                i < found->selectors.size() ? " of device class " + device_class : "",
                all[i]->compiled.error().message);
  }
  return Matcher(entries_, std::move(all));
}

}  // namespace berth::scheduler::devices
