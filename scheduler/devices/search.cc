#include "scheduler/devices/search.h"

#include <algorithm>

namespace berth::scheduler::devices {
namespace {

constexpr size_t kClaimLimit = api::kMaxDevicesPerClaim;

}  // namespace

Search::Search(const Inventory& inventory, Demand demand)
    : inventory_(inventory),
      demand_(std::move(demand)),
      is_plain_(demand_.options.size() == 1 && !demand_.options[0].asked->all &&
                demand_.constraints.empty()),
      supplies_(demand_.options.size()),
      fewest_(demand_.requests.size()) {}

Result<Fit> Search::Run(const api::ObjectMeta& node, IsBusy is_busy) {
  Reach(node);
  picks_.clear();
  misfit_ = {Fit::Kind::kNoDevices};
  error_.reset();
  return is_plain_ ? RunPlain(is_busy) : RunInFull(is_busy);
}

void Search::Reach(const api::ObjectMeta& node) {
  const Inventory::Group& local = inventory_.LocalTo(node.name);
  reachable_ = local.devices;
  has_incomplete_pool_ = local.has_incomplete_pool;
  if (demand_.shared.empty()) return;
  joined_ = local.devices;
  for (const Inventory::SharedGroup* group : demand_.shared) {
    if (!group->Serves(node)) continue;
    joined_.insert(joined_.end(), group->devices.begin(), group->devices.end());
    has_incomplete_pool_ |= group->has_incomplete_pool;
  }
  reachable_ = joined_;
}

Result<Fit> Search::RunPlain(IsBusy is_busy) {
  const Demand::Option& option = demand_.options[0];
  for (Place place = 0; place < reachable_.size(); ++place) {
    const DeviceNumber number = reachable_[place];
    if (!option.asked->admin_access && is_busy(number)) continue;
    const Verdict verdict = option.matcher.Judge(number);
    if (verdict == Verdict::kNoMatch) continue;
    if (verdict == Verdict::kError) {
      FailOn(0, place);
      return Fail(*error_);
    }
    if (!option.matcher.IsSupported(number)) {
      Note({Fit::Kind::kUnsupportedDevice, inventory_.DeviceOf(number)->unsupported_field});
      continue;
    }
    picks_.push_back({0, number});
    if (std::ssize(picks_) == option.asked->count) return Fit();
  }
  return misfit_;
}

Result<Fit> Search::RunInFull(IsBusy is_busy) {
  uses_.assign(reachable_.size(), {});
  agreements_.assign(demand_.constraints.size(), {});
  steps_ = 0;
  has_met_dead_end_ = false;
  bool may_fit = true;
  for (size_t i = 0; i < demand_.requests.size(); ++i) {
    fewest_[i] = SIZE_MAX;
    for (size_t option = demand_.requests[i].first_option; option < demand_.requests[i].end_option;
         ++option) {
      Survey(option, is_busy);
      if (supplies_[option].is_enough) fewest_[i] = std::min(fewest_[i], supplies_[option].needed);
    }
    may_fit &= fewest_[i] != SIZE_MAX;
  }
  if (may_fit && !error_ && MeetRequest(0, 0)) return Fit();
  BlameAnError();
  if (error_) return Fail(*error_);
  return has_ended() ? Fit{Fit::Kind::kSearchTooLong} : misfit_;
}

void Search::Survey(size_t option, IsBusy is_busy) {
  const Matcher& matcher = demand_.options[option].matcher;
  const api::DeviceRequest::Alternative& asked = *demand_.options[option].asked;
  Supply& supply = supplies_[option];
  supply.candidates.clear();
  supply.values.clear();
  supply.first_error.reset();
  size_t matches = 0;
  for (Place place = 0; place < reachable_.size(); ++place) {
    const DeviceNumber number = reachable_[place];
    const bool is_free = asked.admin_access || !is_busy(number);
    if (!is_free && !asked.all) continue;
    const Verdict verdict = matcher.Judge(number);
    if (verdict == Verdict::kError && !supply.first_error) supply.first_error = place;
    if (verdict != Verdict::kMatch) continue;
    ++matches;
    if (!matcher.IsSupported(number)) {
      Note({Fit::Kind::kUnsupportedDevice, inventory_.DeviceOf(number)->unsupported_field});
    } else if (is_free) {
      AddCandidate(option, place);
    }
  }
  supply.needed = asked.all ? std::max<size_t>(matches, 1) : asked.count;
  supply.is_enough = supply.candidates.size() >= supply.needed;
  if (!asked.all) return;
  if (supply.first_error) FailOn(option, *supply.first_error);
  if (has_incomplete_pool_) {
    supply.is_enough = false;
    Note({Fit::Kind::kIncompletePool});
  }
}

// A device that lacks a constraint's attribute is no candidate.
void Search::AddCandidate(size_t option, Place place) {
  Supply& supply = supplies_[option];
  const size_t before = supply.values.size();
  for (const size_t constraint : demand_.options[option].constraints) {
    const api::PropertyName& name = *demand_.constraints[constraint];
    supply.values.push_back(
        inventory_.DeviceOf(reachable_[place])->attributes.Find(name.domain, name.name));
    if (supply.values.back() != nullptr) continue;
    supply.values.resize(before);
    return;
  }
  supply.candidates.push_back(place);
}

// A search that didn't count would have tried every device, up to the first hopeless request.
void Search::BlameAnError() {
  for (size_t i = 0; i < demand_.requests.size(); ++i) {
    for (size_t option = demand_.requests[i].first_option; option < demand_.requests[i].end_option;
         ++option) {
      if (supplies_[option].first_error) FailOn(option, *supplies_[option].first_error);
    }
    if (fewest_[i] == SIZE_MAX) return;
  }
}

bool Search::MeetRequest(size_t request, size_t held) {
  if (request == demand_.requests.size()) return true;
  const Demand::Request& it = demand_.requests[request];
  if (request > 0 && demand_.requests[request - 1].claim != it.claim) held = 0;
  size_t to_come = 0;
  for (size_t i = request + 1; i < fewest_.size() && demand_.requests[i].claim == it.claim; ++i)
    to_come += fewest_[i];

  for (size_t option = it.first_option; option < it.end_option && !has_ended(); ++option) {
    ++steps_;
    const Supply& supply = supplies_[option];
    if (supply.is_enough && held + supply.needed + to_come > kClaimLimit) {
      Note({Fit::Kind::kTooManyDevices});
    } else if (supply.is_enough && (request > 0 || MayFinish(request, option, 0, supply.needed)) &&
               PickDevices(request, option, 0, supply.needed, held + supply.needed)) {
      return true;
    }
    if (supply.first_error) FailOn(option, *supply.first_error);
  }
  return false;
}

bool Search::PickDevices(size_t request, size_t option, size_t from, size_t missing, size_t held) {
  if (missing == 0) return MeetRequest(request + 1, held);
  const Supply& supply = supplies_[option];
  for (size_t candidate = from; candidate + missing <= supply.candidates.size(); ++candidate) {
    const Place place = supply.candidates[candidate];
    if (supply.first_error && *supply.first_error < place) FailOn(option, *supply.first_error);
    if (has_ended()) break;
    if (!IsUsable(option, candidate)) continue;
    if (has_met_dead_end_ && !MayFinish(request, option, candidate, missing)) break;
    const Use before = uses_[place];
    Take(option, candidate);
    if (PickDevices(request, option, candidate + 1, missing - 1, held)) return true;
    PutBack(option, candidate, before);
    has_met_dead_end_ = true;
  }
  return false;
}

bool Search::IsUsable(size_t option, size_t candidate) {
  ++steps_;
  const Demand::Option& it = demand_.options[option];
  const Supply& supply = supplies_[option];
  const Use& use = uses_[supply.candidates[candidate]];
  if (use.claim == it.claim || (use.claim != kNoClaim && !it.asked->admin_access)) return false;
  for (size_t i = 0; i < it.constraints.size(); ++i) {
    const Agreement& agreement = agreements_[it.constraints[i]];
    if (agreement.devices > 0 &&
        *agreement.value != *supply.values[candidate * it.constraints.size() + i])
      return false;
  }
  return true;
}

void Search::Take(size_t option, size_t candidate) {
  const Demand::Option& it = demand_.options[option];
  const Supply& supply = supplies_[option];
  const Place place = supply.candidates[candidate];
  uses_[place].claim = it.claim;

  for (size_t i = 0; i < it.constraints.size(); ++i) {
    Agreement& agreement = agreements_[it.constraints[i]];
    agreement = {supply.values[candidate * it.constraints.size() + i], agreement.devices + 1};
  }
  picks_.push_back({option, reachable_[place]});
}

void Search::PutBack(size_t option, size_t candidate, Use before) {
  uses_[supplies_[option].candidates[candidate]] = before;
  for (const size_t constraint : demand_.options[option].constraints)
    --agreements_[constraint].devices;
  picks_.pop_back();
}

// Each request must have enough devices for itself. Those that have so few that others could leave
// them short must also have enough between them.
bool Search::MayFinish(size_t request, size_t option, size_t from, size_t missing) {
  size_t plenty = missing;
  for (size_t i = request + 1; i < fewest_.size(); ++i) plenty += fewest_[i];
  ++counts_;
  size_t wanted_together = 0;
  size_t usable_together = 0;
  for (size_t i = request; i < fewest_.size(); ++i) {
    const bool is_current = i == request;
    const size_t first = is_current ? option : demand_.requests[i].first_option;
    const size_t end = is_current ? option + 1 : demand_.requests[i].end_option;
    const size_t start = is_current ? from : 0;
    bool has_enough = false;
    bool competes = true;
    for (size_t it = first; it < end; ++it) {
      if (!supplies_[it].is_enough) continue;
      const size_t needed = is_current ? missing : supplies_[it].needed;
      const size_t usable = CountUsable(it, start, std::max(plenty, needed));
      has_enough |= usable >= needed;
      competes &= usable < plenty && !demand_.options[it].asked->admin_access;
    }
    if (!has_enough || has_ended()) return false;
    if (!competes) continue;
    wanted_together += is_current ? missing : fewest_[i];
    for (size_t it = first; it < end; ++it) {
      if (supplies_[it].is_enough) usable_together += CountUncounted(it, start);
    }
    if (usable_together < wanted_together) return false;
  }
  return true;
}

size_t Search::CountUsable(size_t option, size_t from, size_t most) {
  size_t count = 0;
  for (size_t i = from; i < supplies_[option].candidates.size() && count < most; ++i)
    count += IsUsable(option, i) ? 1 : 0;
  return count;
}

size_t Search::CountUncounted(size_t option, size_t from) {
  size_t count = 0;
  for (size_t i = from; i < supplies_[option].candidates.size(); ++i) {
    Use& use = uses_[supplies_[option].candidates[i]];
    if (use.counted_in == counts_ || !IsUsable(option, i)) continue;
    use.counted_in = counts_;
    ++count;
  }
  return count;
}

// The first reason that says more than "no devices" is the one to report.
void Search::Note(Fit misfit) {
  if (misfit_.kind == Fit::Kind::kNoDevices) misfit_ = misfit;
}

void Search::FailOn(size_t option, Place place) {
  if (error_) return;
  const Demand::Option& it = demand_.options[option];
  error_ = demand_.ErrorOf(it.claim, it.asked->name, it.matcher.ErrorOn(reachable_[place]));
}

}  // namespace berth::scheduler::devices
