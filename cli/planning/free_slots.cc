#include "cli/planning/free_slots.h"

#include <nlohmann/json.hpp>

#include "api/time.h"
#include "base/text.h"
#include "cli/output/structured.h"
#include "cli/output/table.h"
#include "cli/output/words.h"
#include "scheduler/insight/capacity.h"

namespace berth::cli {

void PrintFreeSlots(const scheduler::Cluster& cluster, const CapacityOptions& options, Time now,
                    const Console& console) {
  using Json = nlohmann::ordered_json;
  Table table({"NODE", "RESERVATION", ">FREE SLOTS", "EACH", "TIME LEFT"});
  Json slots = Json::array();
  for (const auto& [node, hold, count] : scheduler::FreeSlotsFor(cluster, options.placeholder)) {
    if (!options.input.ns.empty() && hold->meta().ns != options.input.ns) continue;
    if (!options.nodes.empty() && std::ranges::count(options.nodes, node) == 0) continue;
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

}  // namespace berth::cli
