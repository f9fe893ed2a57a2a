// What a release stored opens whole. Each file of testdata/ is `kubectl get -o json` of a cluster
// with two nodes that the release it is named after ran on.

#include <regex>

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "e2e/fixture/rival_fixture.h"
#include "e2e/lab/paths.h"

namespace berth::e2e {
namespace {

using nlohmann::json;
using testing::StartsWith;

class Upgrade : public RivalTest {
 protected:
  Upgrade() : RivalTest({.simulated_nodes = true, .processes = true}) {}

  std::string NewNamespaceName() const override { return "shop"; }

  void Create(json object) {
    const std::string old_uid = object["metadata"]["uid"];
    for (const char* field : {"uid", "resourceVersion", "ownerReferences"}) {
      object["metadata"].erase(field);
    }
    const json stored = Send({"create"}, object);
    new_uids_[old_uid] = stored["metadata"]["uid"];
    if (object["kind"] != "Pod") {
      EXPECT_EQ(stored["spec"], object["spec"]);
    }
  }

  void RestoreStatus(const json& object) {
    const json patch = WithNewUids({{"status", object["status"]}});
    const json stored =
        Send({"patch", "--subresource=status", "--type=merge", "--patch=" + patch.dump()}, object);
    EXPECT_EQ(stored["status"], patch["status"]);
  }

  std::string Shields() const {
    return Kubectl({"get", "pods", "--namespace=berth-system", "--selector=berth.dev/shield",
                    "--output=jsonpath={.items[*].metadata.uid}"});
  }
  std::string Slots() const {
    return Get("rsv", "{range .items[*]}{.status.phase} {.status.slots}\n{end}");
  }

 private:
  json Send(lab::Arguments command, const json& object) const {
    command.insert(command.end(), {"--namespace=" + object["metadata"].value("namespace", ns()),
                                   "--output=json", "--filename=-"});
    return json::parse(Kubectl(command, WithNewUids(object).dump()));
  }

  json WithNewUids(const json& object) const {
    std::string text = object.dump();
    for (const auto& [from, to] : new_uids_) text = std::regex_replace(text, std::regex(from), to);
    return json::parse(text);
  }

  std::map<std::string, std::string> new_uids_;
};

TEST_F(Upgrade, ObjectsOf166cefeOpenWholeAndItsHoldsStayHeld) {
  AddNode("node-1");
  AddNode("node-2");
  EXPECT_EVENTUALLY(Shields(), "");
  StopBerth();
  Kubectl({"delete", "validatingwebhookconfiguration/berth"});
  const std::filesystem::path file = lab::SourcePath("e2e/testdata/166cefe.json");
  const json stored = json::parse(ReadFile(file).value());
  for (const json& object : stored["items"]) Create(object);
  for (const json& object : stored["items"]) {
    if (object["kind"] != "Pod" && object.contains("status")) RestoreStatus(object);
  }
  AddRival("cpu: 1");
  const std::string shields = Shields();
  const std::string slots = Slots();

  ASSERT_TRUE(lab::InstallBerth(cluster()));
  RestartBerth();
  EXPECT_TRUE(lab::OutputOf({lab::BerthBinary(), "validate", "-f", file}));
  Apply(Pod("probe", {.scheduler = "streaming"}));
  EXPECT_EVENTUALLY(NodeOf("probe"), StartsWith("node-")) << "the stored profile schedules";
  EXPECT_EQ(Slots(), slots);
  EXPECT_EQ(Shields(), shields);

  Apply(Pod("web-2", {.requests = "cpu: 1", .labels = "app: web"}) +
        Pod("job-2", {.requests = "cpu: 3", .labels = "app: job"}) +
        Pod("db-0", {.requests = "cpu: 1"}));
  EXPECT_EVENTUALLY(NodeOf("web-2") + NodeOf("job-2") + NodeOf("db-0"), "node-1node-2node-1");
  EXPECT_EVENTUALLY(Get("rsv/launch", "{.status.held} {.status.claimed}"), "1 2");
  EXPECT_EQ(NodeOf("rival"), "");
}

}  // namespace
}  // namespace berth::e2e
