#include "cli/planning/capacity.h"

#include <numeric>

#include <nlohmann/json.hpp>

#include "api/offloading.h"
#include "api/time.h"
#include "base/text.h"
#include "cli/model/simulation.h"
#include "cli/output/structured.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "scheduler/insight/capacity.h"

namespace berth::cli {
namespace {

struct NodeRoom {
  const api::Node* node = nullptr;
  bool is_virtual = false;
  std::optional<Time> expires;  // Of its offer.
  scheduler::UsageByResource usage;
};

std::optional<Time> OfferExpiryOf(const Snapshot& snapshot, const std::string& node) {
  std::optional<Time> expiry;
  scheduler::KindList<api::Advertisement, api::ResourceOffer>::ForEach([&]<typename T>() {
    for (const auto& offer : snapshot.Of<T>() | std::views::values) {
      if (offer->status.node == node) expiry = offer->spec.expires_at;
    }
  });
  return expiry;
}

bool IsChosen(const api::Node& node, const CapacityOptions& options) {
  return (options.nodes.empty() || std::ranges::count(options.nodes, node.meta.name) != 0) &&
         options.selector.Matches(node.meta.labels);
}

std::vector<NodeRoom> SurveyNodes(const SimulationInput& input, const Simulation& simulation,
                                  const CapacityOptions& options) {
  const scheduler::Cluster& cluster = simulation.engine().cluster();
  const scheduler::Profile& rules = simulation.RulesOf(std::string(scheduler::kBuiltInProfile));
  std::vector<NodeRoom> rooms;
  for (const auto& [name, node] : input.snapshot.Of<api::Node>()) {
    if (!IsChosen(*node, options)) continue;
    const bool is_virtual =
        api::Get(node->meta.labels, api::kNodeTypeLabel) == api::kVirtualNodeType;
    rooms.push_back({node.get(), is_virtual,
                     is_virtual ? OfferExpiryOf(input.snapshot, name) : std::nullopt,
                     UsageOf(cluster, rules, cluster.nodes().Find(name).value())});
  }
  std::ranges::stable_sort(rooms, {}, &NodeRoom::is_virtual);
  return rooms;
}

scheduler::UsageByResource TotalOf(const std::vector<NodeRoom>& rooms) {
  scheduler::UsageByResource total;
  for (const NodeRoom& room : rooms) {
    for (const auto& [resource, usage] : room.usage) total[resource] += usage;
  }
  return total;
}

// CPU and memory lead. Unless `wide`, what seldom runs out is left out while it isn't close to
// that.
std::vector<std::string> ResourcesToShow(const std::vector<NodeRoom>& rooms, bool wide) {
  std::vector<std::string> names = {std::string(api::kCpu), std::string(api::kMemory)};
  const auto any = [&](auto test) { return std::ranges::any_of(rooms, test); };
  for (const auto& [resource, total] : TotalOf(rooms)) {
    const std::string& name = resource;
    bool shown = std::ranges::count(names, name) == 0;
    if (!wide && (name == api::kPods || name == api::kEphemeralStorage)) {
      shown = any([&](const NodeRoom& it) {
        const scheduler::Usage* usage = api::Find(it.usage, name);
        return usage != nullptr && usage->free < usage->total / 5;
      });
    } else if (!wide && (name == api::kSlotEgress || name == api::kSlotIngress)) {
      shown = total.used + total.held + total.booked > 0 ||
              any([](const NodeRoom& it) { return api::NodeBandwidth(it.node->meta) != 0; });
    }
    if (shown) names.push_back(name);
  }
  return names;
}

// A long one goes without its maker's prefix, so that the line fits.
std::string_view ShortName(std::string_view resource) {
  const std::string_view name = ShowResource(resource);
  return name.size() > 26 ? name.substr(name.find('/') + 1) : name;
}

// Whatever is not nothing gets a cell, so that a full bar means a full node.
std::string BarOf(const scheduler::Usage& usage, const Console& console) {
  constexpr int64_t kCells = 20;
  std::array<int64_t, 4> cells = {usage.used, usage.held, usage.booked, usage.free};
  const double whole = std::accumulate(cells.begin(), cells.end(), 0.0);
  for (int64_t& part : cells) {
    if (part > 0)
      part = std::max<int64_t>(std::llround(static_cast<double>(part) / whole * kCells), 1);
  }
  *std::ranges::max_element(cells) += kCells - std::reduce(cells.begin(), cells.end());
  return std::string(cells[0], '#') +
         console.Paint(Style::kCaution, std::string(cells[1], '+') + std::string(cells[2], '=')) +
         console.Paint(Style::kGood, std::string(cells[3], '.'));
}

std::string CaptionOf(const NodeRoom& room, Time now, const Console& console) {
  std::vector<std::string> remarks;
  if (room.is_virtual) {
    const api::ResourceList prices = api::OfferTerms::Of(room.node->meta).prices;
    remarks = {"virtual", prices.empty() ? "no price" : ShowPrices(prices)};
  }
  if (room.expires)
    remarks.push_back(*room.expires > now ? ShowSpan(*room.expires - now) + " left" : "expired");
  if (room.node->unschedulable) remarks.emplace_back("cordoned");
  for (const api::Taint& taint : room.node->taints) {
    const bool is_down = taint.key == "node.kubernetes.io/not-ready" ||
                         taint.key == "node.kubernetes.io/unreachable";
    if (is_down && taint.effect == api::TaintEffect::kNoSchedule) remarks.emplace_back("not Ready");
  }
  return console.Paint(Style::kBold, Printable(room.node->meta.name)) +
         (remarks.empty() ? "" : Printable(fmt::format(" ({})", Join(remarks, "; "))));
}

void PrintBars(const std::vector<NodeRoom>& rooms, bool wide, Time now, const Console& console) {
  const std::vector<std::string> resources = ResourcesToShow(rooms, wide);
  const scheduler::UsageByResource total = TotalOf(rooms);
  const bool has_loans = std::ranges::any_of(total | std::views::values, &scheduler::Usage::lent);
  const bool has_bookings =
      std::ranges::any_of(total | std::views::values, &scheduler::Usage::booked);
  const auto in_use = [&](Table::Row row) {
    if (!has_bookings) row.erase(row.begin() + 5);
    if (!has_loans) row.erase(row.begin() + 3);
    return row;
  };
  Table table(in_use(
      {"NODE", "# used + held . free", ">USED", ">LENT", ">HELD", ">BOOKED", ">FREE", ">TOTAL"}));
  const auto add = [&](const std::string& caption, const scheduler::UsageByResource& all) {
    table.AddCaption(caption);
    for (const std::string& name : resources) {
      const scheduler::Usage* it = api::Find(all, name);
      if (it == nullptr) continue;
      Table::Row row = {"  " + Printable(ShortName(name)), BarOf(*it, console)};
      for (const int64_t amount : {it->used, it->lent, it->held, it->booked, it->free, it->total}) {
        row.push_back(ShowAmount(name, amount));
      }
      table.Add(in_use(std::move(row)));
    }
  };
  for (const NodeRoom& room : rooms) add(CaptionOf(room, now, console), room.usage);
  add(console.Paint(Style::kBold, "Total") + fmt::format(" ({})", Count(std::ssize(rooms), "node")),
      total);
  table.Print(console.out);
  if (has_bookings)
    console.Say("= is booked for later; berth calendar shows by whom.", "", Style::kFaint);
}

nlohmann::ordered_json EncodeRooms(const std::vector<NodeRoom>& rooms, const Installation& berth) {
  using Json = nlohmann::ordered_json;
  const auto encode = [](const scheduler::UsageByResource& all) {
    Json json = Json::object();
    for (const auto& [name, it] : all) {
      json[name] = {{"used", it.used}, {"held", it.held}, {"booked", it.booked},
                    {"lent", it.lent}, {"free", it.free}, {"total", it.total}};
    }
    return json;
  };
  Json nodes = Json::array();
  for (const NodeRoom& room : rooms) {
    Json offer;
    if (room.is_virtual) {
      offer = {{"prices", Json::object()},
               {"expiresAt", room.expires ? Json(api::FormatTime(*room.expires)) : nullptr}};
      for (const auto& [name, price] : api::OfferTerms::Of(room.node->meta).prices)
        offer["prices"][name] = price.Approximate();
    }
    nodes.push_back({{"name", room.node->meta.name},
                     {"cordoned", room.node->unschedulable},
                     {"offer", std::move(offer)},
                     {"resources", encode(room.usage)}});
  }
  return {{"nodes", std::move(nodes)},
          {"total", encode(TotalOf(rooms))},
          {"berthIsDown", berth.is_down()}};
}

// `berth capacity --placeholder KEY`: in every namespace, unless one is chosen.
void PrintFreeSlots(const scheduler::Cluster& cluster, const CapacityOptions& options, Time now,
                    const Console& console) {
  using Json = nlohmann::ordered_json;
  Table table({"NODE", "RESERVATION", ">FREE SLOTS", "EACH", "TIME LEFT"});
  Json slots = Json::array();
  for (const auto& [node, hold, count] : scheduler::FreeSlotsFor(cluster, options.placeholder)) {
    if (!options.input.ns.empty() && hold->meta().ns != options.input.ns) continue;
    const std::optional<scheduler::NodeIndex> row = cluster.nodes().Find(node);
    if (!row || !IsChosen(*cluster.nodes().At(*row), options)) continue;
    const std::optional<Time> expiry = hold->Expiry();
    table.Add({Printable(node), Printable(hold->meta().Key()), std::to_string(count),
               Printable(hold->spec().size.ToString()), expiry ? ShowSpan(*expiry - now) : "-"});
    Json size = Json::object();
    for (const auto& [name, amount] : hold->spec().size) size[name] = amount;
    slots.push_back({{"node", node},
                     {"namespace", hold->meta().ns},
                     {"reservation", hold->meta().name},
                     {"free", count},
                     {"size", std::move(size)},
                     {"expiresAt", expiry ? Json(api::FormatTime(*expiry)) : nullptr}});
  }

  if (IsStructured(options.output)) {
    PrintStructured({{"placeholder", options.placeholder}, {"slots", std::move(slots)}},
                    options.output, console.out);
  } else if (slots.empty()) {
    console.Say(
        fmt::format("No node has a free slot for the placeholder {}.", Quote(options.placeholder)));
  } else {
    table.Print(console.out);
  }
}

}  // namespace

Result<ExitCode> Capacity(const CapacityOptions& options, const Console& console) {
  const Result<SimulationInput> input = SimulationInput::Load(options.input, console);
  if (!input) return Fail(input.error());
  for (const std::string& name : options.nodes) {
    if (!input->snapshot.Find<api::Node>(name))
      return Fail("there is no node {}; see kubectl get nodes", Quote(name));
  }

  for (const std::string& why : input->unjudged) console.Warn(why);
  if (input->berth.is_down()) console.Warn(input->berth.Notice());
  // Files, another time and free slots are all questions about what a running Berth would do.
  const bool as_it_stands = input->berth.is_down() && options.input.paths.empty() &&
                            !options.input.at && options.placeholder.empty();
  const Simulation simulation(
      *input, Simulation::Evictions::kIgnore,
      as_it_stands ? Simulation::Holds::kAsShieldsStand : Simulation::Holds::kAsBerthKeepsThem);
  if (!options.placeholder.empty()) {
    PrintFreeSlots(simulation.engine().cluster(), options, input->now, console);
    return ExitCode::kSuccess;
  }
  const std::vector<NodeRoom> rooms = SurveyNodes(*input, simulation, options);
  if (IsStructured(options.output)) {
    PrintStructured(EncodeRooms(rooms, input->berth), options.output, console.out);
  } else if (rooms.empty()) {
    console.Say(input->snapshot.Of<api::Node>().empty()
                    ? "The cluster has no nodes."
                    : "No node matches the selector; see kubectl get nodes --show-labels.");
  } else {
    PrintBars(rooms, options.output == "wide", input->now, console);
  }
  return input->invalid_objects == 0 ? ExitCode::kSuccess : ExitCode::kFailure;
}

}  // namespace berth::cli
