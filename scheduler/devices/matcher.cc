#include "scheduler/devices/matcher.h"

#include <algorithm>

#include "base/check.h"
#include "base/text.h"

namespace berth::scheduler::devices {

std::shared_ptr<CachedSelector> SelectorCache::Get(const std::string& text) {
  auto found = selectors_.find(text);
  if (found == selectors_.end()) {
    if (selectors_.size() == kCapacity) {
      selectors_.erase(std::min_element(
          selectors_.begin(), selectors_.end(),
          [](const auto& a, const auto& b) { return a.second->last_use < b.second->last_use; }));
    }
    CachedSelector fresh{text, cel::Selector::Compile(text)};
    found = selectors_.emplace(text, std::make_shared<CachedSelector>(std::move(fresh))).first;
  }
  found->second->last_use = ++uses_;
  return found->second;
}

uint64_t SelectorCache::evaluations() const {
  uint64_t sum = 0;
  for (const auto& [text, selector] : selectors_) sum += selector->evaluations;
  return sum;
}

Verdict Matcher::Evaluate(CachedSelector& selector, DeviceNumber number) const {
  const DeviceEntry& entry = (*entries_)[number];
  const Result<bool> matches = selector.compiled->Matches(entry.slice->driver, *entry.device);
  Verdict verdict = Verdict::kError;
  if (matches) verdict = *matches ? Verdict::kMatch : Verdict::kNoMatch;
  ++selector.evaluations;
  selector.verdicts.resize(entries_->size());
  selector.verdicts[number] = entry.revision * 4 + static_cast<uint64_t>(verdict);
  return verdict;
}

std::string Matcher::ErrorOn(DeviceNumber number) const {
  const DeviceEntry& entry = (*entries_)[number];
  for (const std::shared_ptr<CachedSelector>& selector : selectors_) {
    const Result<bool> matches = selector->compiled->Matches(entry.slice->driver, *entry.device);
    if (matches) continue;
    const api::DeviceId id{entry.slice->driver, entry.slice->pool.name, entry.device->name};
    return fmt::format("selector {} fails on device {}: {}", Quote(selector->text), id.ToString(),
                       matches.error().message);
  }
  Die("ErrorOn is for a device whose verdict is an error");
}

}  // namespace berth::scheduler::devices
