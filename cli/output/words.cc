#include "cli/output/words.h"

#include <array>
#include <ctime>

#include <fmt/chrono.h>

#include "api/device_resource.h"
#include "api/reservation.h"
#include "base/text.h"

namespace berth::cli {
namespace {

bool IsBandwidth(std::string_view resource) {
  return resource == api::kSlotEgress || resource == api::kSlotIngress;
}

std::string Decimal(double number, int places) {
  std::string text = fmt::format("{:.{}f}", number, places);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string Scaled(int64_t amount, double base, const std::array<std::string_view, 6>& suffixes) {
  auto number = static_cast<double>(amount);
  size_t step = 0;
  for (; std::abs(number) >= base && step + 1 < suffixes.size(); ++step) number /= base;
  return Decimal(number, std::abs(number) < 10 ? 2 : 1).append(suffixes.at(step));
}

}  // namespace

std::string ShowAmount(std::string_view resource, int64_t amount) {
  if (resource == api::kCpu) return Decimal(static_cast<double>(amount) / 1000, 3);
  if (IsBandwidth(resource)) return Scaled(amount, 1000, {"", "k", "M", "G", "T", "P"});
  const bool in_bytes = resource == api::kMemory || resource == api::kEphemeralStorage ||
                        resource.starts_with("hugepages-");
  return in_bytes ? Scaled(amount, 1024, {"", "Ki", "Mi", "Gi", "Ti", "Pi"})
                  : std::to_string(amount);
}

std::string ShowAmountOf(std::string_view resource, int64_t amount) {
  const std::string number = ShowAmount(resource, amount);
  if (resource == api::kCpu) return number + (amount == 1000 ? " CPU" : " CPUs");
  if (resource == api::kPods) return Count(amount, "place") + " for a pod";
  if (!IsBandwidth(resource)) return fmt::format("{} of {}", number, ShowResource(resource));
  return fmt::format("{}bit/s of {}", number, ShowResource(resource));
}

std::string ShowSize(const api::Resources& size) {
  std::vector<std::string> parts;
  for (const auto& [name, amount] : size) parts.push_back(ShowAmountOf(name, amount));
  return parts.empty() ? "nothing" : ShowList(parts, parts.size());
}

std::string_view ShowResource(std::string_view resource) {
  if (api::IsADeviceResource(resource)) return api::DeviceClassOf(resource);
  if (!IsBandwidth(resource)) return resource;
  return resource == api::kSlotEgress ? "egress" : "ingress";
}

std::string ShowPrices(const api::ResourceList& prices) {
  std::vector<std::string> parts;
  for (const auto& [name, price] : prices) {
    const std::string unit = name == api::kCpu ? "core" : name == api::kMemory ? "GiB" : name;
    parts.push_back(Decimal(price.Approximate(), 9) + "/" + unit);
  }
  return Join(parts, ", ") + " an hour";
}

std::string ShowSpan(Duration span) {
  const int64_t seconds =
      std::max<int64_t>(std::chrono::round<std::chrono::seconds>(span).count(), 0);
  constexpr std::array<std::pair<int64_t, char>, 4> kUnits = {
      {{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}};
  for (size_t i = 0; i + 1 < kUnits.size(); ++i) {
    const auto [size, letter] = kUnits.at(i);
    if (seconds < size) continue;
    const auto [next_size, next_letter] = kUnits.at(i + 1);
    const int64_t rest = seconds % size / next_size;
    return fmt::format("{}{}{}", seconds / size, letter,
                       rest == 0 ? "" : fmt::format("{}{}", rest, next_letter));
  }
  return fmt::format("{}s", seconds);
}

std::tm InLocalZone(Time time) {
  return fmt::localtime(std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count());
}

std::string ShowMoment(Time moment, Time now) {
  const std::tm then = InLocalZone(moment);
  const std::tm today = InLocalZone(now);
  const bool same_day = then.tm_year == today.tm_year && then.tm_yday == today.tm_yday;
  return same_day ? fmt::format("{:%H:%M}", then) : fmt::format("{:%F %H:%M}", then);
}

std::string Count(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string ShowList(std::vector<std::string> items, size_t most) {
  if (items.size() > most + 1) {
    const size_t more = items.size() - most;
    items.resize(most);
    items.push_back(fmt::format("{} more", more));
  }
  if (items.size() < 2) return Join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return Join(items, ", ") + " and " + last;
}

std::string Abridged(std::string_view text, size_t most) {
  std::string safe = Printable(text);
  if (safe.size() <= most) return safe;
  const size_t kept = (std::max<size_t>(most, 2) - 2) / 2;
  return fmt::format("{}..{}", Truncate(safe, kept),
                     safe.substr(Truncate(safe, safe.size() - kept).size()));
}

}  // namespace berth::cli
