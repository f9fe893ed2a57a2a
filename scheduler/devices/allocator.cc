#include "scheduler/devices/allocator.h"

#include <algorithm>

#include "scheduler/devices/search.h"

namespace berth::scheduler::devices {
namespace {

void AddMissing(const std::vector<api::Requirement>& more, std::vector<api::Requirement>& all) {
  for (const api::Requirement& it : more) {
    if (std::ranges::find(all, it) == all.end()) all.push_back(it);
  }
}

// The nodes that reach all of the slices. A slice's selector has one term.
std::optional<api::NodeSelector> NodesReaching(
    const std::vector<const api::ResourceSlice*>& slices) {
  api::NodeSelectorTerm all;
  for (const api::ResourceSlice* slice : slices) {
    if (!slice->node_name.empty())
      return api::NodeSelector{
          {.fields = {{.key = "metadata.name", .values = {slice->node_name}}}}};
    if (!slice->node_selector) continue;
    AddMissing(slice->node_selector->front().labels, all.labels);
    AddMissing(slice->node_selector->front().fields, all.fields);
  }
  if (all == api::NodeSelectorTerm()) return std::nullopt;
  return api::NodeSelector{std::move(all)};
}

using Alternatives = std::vector<const api::DeviceRequest::Alternative*>;

// A class's config comes once, for all the requests that use it. The claim's follows, and so wins.
std::vector<api::DeviceConfig> ConfigFor(const Inventory& inventory,
                                         const api::ResourceClaim& claim,
                                         const Alternatives& chosen) {
  std::vector<api::DeviceConfig> config;
  std::map<std::string, std::vector<std::string>> requests_by_class;
  for (const auto* it : chosen) requests_by_class[it->device_class].push_back(it->name);
  for (const auto* it : chosen) {
    const auto users = requests_by_class.extract(it->device_class);
    if (!users) continue;
    for (const api::DeviceConfig& of_class : inventory.FindClass(it->device_class)->config)
      config.emplace_back(of_class).requests = users.mapped();
  }
  for (const api::DeviceConfig& of_claim : claim.spec.config) {
    const auto is_covered = [&](const auto* it) { return Covers(of_claim.requests, it->name); };
    if (of_claim.requests.empty() || std::ranges::any_of(chosen, is_covered))
      config.push_back(of_claim);
  }
  return config;
}

api::DeviceAllocation AllocationOf(const Search& search, size_t claim) {
  const Inventory& inventory = search.inventory();
  api::DeviceAllocation allocation;
  Alternatives chosen;
  std::vector<const api::ResourceSlice*> slices;
  for (const Search::Pick& pick : search.picks()) {
    const Demand::Option& option = search.demand().options[pick.option];
    if (option.claim != claim) continue;
    allocation.results.push_back(
        {option.asked->name, inventory.IdOf(pick.device), option.asked->admin_access});
    slices.push_back(inventory.SliceOf(pick.device));
    if (chosen.empty() || chosen.back() != option.asked) chosen.push_back(option.asked);
  }
  allocation.node_selector = NodesReaching(slices);
  allocation.config = ConfigFor(inventory, *search.demand().claims[claim], chosen);
  return allocation;
}

}  // namespace

std::string Fit::Reason() const {
  switch (kind) {
    case Kind::kFits:
      return "can allocate all claims";
    case Kind::kNoDevices:
      break;
    case Kind::kIncompletePool:
      return "cannot allocate all devices of a pool that is incomplete or invalid";
    case Kind::kUnsupportedDevice:
      return fmt::format("cannot allocate devices with {}, which Berth doesn't support",
                         unsupported_field);
    case Kind::kTooManyDevices:
      return fmt::format("cannot allocate more than {} devices to a claim",
                         api::kMaxDevicesPerClaim);
    case Kind::kSearchTooLong:
      return fmt::format("cannot allocate all claims within {} steps", Allocator::kMaxSteps);
  }
  return "cannot allocate all claims";
}

Result<Allocator> Allocator::Prepare(const Inventory& inventory,
                                     std::span<const api::ResourceClaim* const> claims) {
  Result<Demand> demand = Demand::Of(inventory, claims);
  if (!demand) return Fail(demand.error());
  return Allocator(std::make_unique<Search>(inventory, std::move(*demand)));
}

Allocator::Allocator(std::unique_ptr<Search> search) : search_(std::move(search)) {}
Allocator::Allocator(Allocator&&) noexcept = default;
Allocator& Allocator::operator=(Allocator&&) noexcept = default;
Allocator::~Allocator() = default;

Result<Fit> Allocator::Fits(const api::ObjectMeta& node, IsBusy is_busy) const {
  return search_->Run(node, is_busy);
}

Result<Allocations> Allocator::Allocate(const api::ObjectMeta& node, IsBusy is_busy) const {
  const Result<Fit> fit = search_->Run(node, is_busy);
  if (!fit) return Fail(fit.error());
  Allocations allocations{*fit};
  for (size_t claim = 0; fit->fits() && claim < search_->demand().claims.size(); ++claim)
    allocations.claims.push_back(AllocationOf(*search_, claim));
  return allocations;
}

}  // namespace berth::scheduler::devices
