#include "e2e/differential/claim_generator.h"

#include <algorithm>

#include "api/codec/yaml.h"

namespace berth::differential {
namespace {

using Device = ClaimGenerator::Device;

constexpr int kNodesWithDevices = 30;
constexpr int kZones = 3;

const std::map<std::string, bool (*)(const Device&)> kSelectors = {
    {"device.attributes['a.io'].model == 'h100'",
     [](const Device& it) { return it.model == "h100"; }},
    {"device.attributes['a.io'].model.matches('^[al]')",
     [](const Device& it) { return it.model != "h100"; }},
    {"device.attributes['a.io'].numa in [0, 2]", [](const Device& it) { return it.numa != 1; }},
    {"device.capacity['a.io'].memory.compareTo(quantity('40Gi')) >= 0",
     [](const Device& it) { return it.gibibytes >= 40; }}};

Object Made(std::string collection, const std::string& yaml) {
  return {std::move(collection), codec::YamlToJson(yaml).value().at(0).json};
}

Object OfTheDeviceApi(std::string_view collection, const std::string& yaml) {
  return Made(fmt::format("/apis/resource.k8s.io/v1/{}", collection), yaml);
}

}  // namespace

ClaimGenerator::ClaimGenerator(uint32_t seed) : dice_(seed) {
  world_.profile = "{}";
  world_.objects.push_back(
      Made("/api/v1/namespaces",
           "{metadata: {name: test, labels: {resource.kubernetes.io/admin-access: 'true'}}}"));
  for (const char* name : {"gpu", "nic"}) {
    world_.objects.push_back(OfTheDeviceApi(
        "deviceclasses",
        fmt::format(
            R"({{metadata: {{name: {0}}}, spec: {{selectors: [{{cel: {{expression: "device.driver == '{0}.io'"}}}}]}}}})",
            name)));
  }
  for (int zone = 0; zone < kZones; ++zone) {
    std::set<std::string> nodes;
    for (int i = zone; i < kNodesWithDevices; i += kZones) {
      const std::string node = *nodes.insert(fmt::format("n{}", i)).first;
      world_.objects.push_back(
          Made("/api/v1/nodes", fmt::format("{{metadata: {{name: {}, labels: {{zone: z{}}}}}, "
                                            "status: {{allocatable: {{pods: 1k}}}}}}",
                                            node, zone)));
      for (int pool = dice_.Between(0, 3); pool > 0; --pool)
        AddPool(dice_.Chance(85) ? "gpu" : "nic", fmt::format("{}-{}", node, pool),
                "nodeName: " + node, {node});
    }
    AddPool("nic", fmt::format("z{}", zone),
            fmt::format("nodeSelector: {{nodeSelectorTerms: [{{matchExpressions: [{{key: zone, "
                        "operator: In, values: [z{}]}}]}}]}}",
                        zone),
            nodes);
  }
}

void ClaimGenerator::AddPool(const std::string& device_class, const std::string& pool,
                             const std::string& where, const std::set<std::string>& nodes) {
  const std::string devices = dice_.List(1, 8, [&] {
    const std::string name = fmt::format("d{}", devices_.size());
    const Device& it = devices_[name] = {device_class, nodes, dice_.Pick({"h100", "a100", "l4"}),
                                         dice_.Between(0, 2), 20 * dice_.Between(1, 4)};
    return fmt::format(
        "{{name: {}, attributes: {{a.io/model: {{string: {}}}, a.io/numa: {{int: {}}}}}, capacity: "
        "{{a.io/memory: {{value: {}Gi}}}}}}",
        name, it.model, it.numa, it.gibibytes);
  });
  world_.objects.push_back(OfTheDeviceApi(
      "resourceslices",
      fmt::format("{{metadata: {{name: {0}}}, spec: {{driver: {1}.io, {2}, devices: {3}, pool: "
                  "{{name: {0}, generation: 1, resourceSliceCount: 1}}}}}}",
                  pool, device_class, where, devices)));
}

std::string ClaimGenerator::Alternative(bool may_be_admin, bool may_be_all) {
  const std::string selectors = dice_.List(0, 2, [&] {
    return fmt::format(R"({{cel: {{expression: "{}"}}}})",
                       std::next(kSelectors.begin(), dice_.Between(0, 3))->first);
  });
  const std::string admin = dice_.Maybe(may_be_admin ? 10 : 0, "adminAccess: true");
  const std::string amount = dice_.Chance(may_be_all ? 15 : 0)
                                 ? "allocationMode: All"
                                 : "count: " + dice_.Pick({"1", "1", "1", "2", "3"});
  return fmt::format("deviceClassName: {}, selectors: {}, {}{}", dice_.Chance(85) ? "gpu" : "nic",
                     selectors, admin, amount);
}

// kube-scheduler 1.34 gets two uses of All wrong, which docs/devices.md lists: under a constraint,
// and in any alternative but the first.
std::string ClaimGenerator::Request(int number, bool is_constrained) {
  if (dice_.Chance(75))
    return fmt::format("{{name: r{}, exactly: {{{}}}}}", number,
                       Alternative(/*may_be_admin=*/true, !is_constrained));
  int alternatives = 0;
  return fmt::format("{{name: r{}, firstAvailable: {}}}", number, dice_.List(1, 3, [&] {
    const bool may_be_all = ++alternatives == 1 && !is_constrained;
    return fmt::format("{{name: a{}, {}}}", alternatives,
                       Alternative(/*may_be_admin=*/false, may_be_all));
  }));
}

std::vector<Object> ClaimGenerator::NextPod() {
  std::vector<Object> objects;
  std::vector<std::string> names;
  const auto name = [&](int claim) {
    names.push_back(fmt::format("{{name: c{0}, resourceClaimName: c{0}}}", claim));
  };
  if (claims_ > 0 && dice_.Chance(10)) name(dice_.Between(0, claims_ - 1));
  for (int left = dice_.Chance(15) ? 2 : 1; left > 0; --left) {
    int number = 0;
    const std::string constraints = dice_.Maybe(25, "constraints: [{matchAttribute: a.io/numa}]");
    const std::string requests =
        dice_.List(1, 2, [&] { return Request(++number, !constraints.empty()); });
    objects.push_back(OfTheDeviceApi(
        "namespaces/test/resourceclaims",
        fmt::format("{{metadata: {{name: c{}}}, spec: {{devices: {{{}requests: {}}}}}}}", claims_,
                    constraints, requests)));
    name(claims_++);
  }
  objects.push_back(Made("/api/v1/namespaces/test/pods",
                         fmt::format("{{metadata: {{name: p{}}}, spec: {{containers: [{{name: app, "
                                     "image: app}}], resourceClaims: [{}]}}}}",
                                     claims_, Join(names, ", "))));
  return objects;
}

std::set<std::string> ClaimGenerator::Matching(const api::DeviceRequest::Alternative& wanted,
                                               const std::string& node) const {
  std::set<std::string> names;
  for (const auto& [name, device] : devices_) {
    if (device.device_class == wanted.device_class && device.nodes.contains(node) &&
        std::ranges::all_of(wanted.selectors,
                            [&](const std::string& it) { return kSelectors.at(it)(device); }))
      names.insert(name);
  }
  return names;
}

std::string ClaimGenerator::FindFault(const api::ResourceClaim& claim,
                                      const api::DeviceAllocation& allocation,
                                      const std::string& node, std::set<std::string>& busy) const {
  std::map<std::string, std::set<std::string>> given;
  std::set<int> numas;
  for (const api::DeviceAllocation::Result& it : allocation.results) {
    if (!it.admin_access && !busy.insert(it.id.device).second) return it.id.device + " is busy";
    given[it.request].insert(it.id.device);
    numas.insert(devices_.at(it.id.device).numa);
  }
  if (!claim.spec.constraints.empty() && numas.size() != 1) return "its constraint is broken";
  if (given.size() != claim.spec.requests.size()) return "it serves another number of requests";
  for (const api::DeviceRequest& request : claim.spec.requests) {
    const auto is_served = [&](const api::DeviceRequest::Alternative& it) {
      const std::set<std::string> matching = Matching(it, node);
      const std::set<std::string>* got = api::Find(given, it.name);
      return got != nullptr && std::ranges::includes(matching, *got) &&
             std::ssize(*got) == (it.all ? std::ssize(matching) : it.count);
    };
    if (std::ranges::none_of(request.alternatives, is_served))
      return request.name + " is not served";
  }
  return "";
}

}  // namespace berth::differential
