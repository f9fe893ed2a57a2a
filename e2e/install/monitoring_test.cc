// The alerts and the dashboard of config/prometheus, in a real Prometheus.

#include <regex>

#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "e2e/fixture/tool.h"
#include "e2e/install/fixture.h"
#include "e2e/lab/port.h"

namespace berth::e2e {
namespace {

using nlohmann::json;

class Monitored : public InstallTest {
 protected:
  void SetUp() override {
    RequireTool("prometheus", &program_);
    if (!IsSkipped() && !HasFatalFailure()) InstallTest::SetUp();
  }

  // The object of the overlay that has this kind and name.
  json OfTheOverlay(std::string_view kind, std::string_view name) const {
    const auto documents =
        codec::YamlToJson(Kubectl({"kustomize", lab::SourcePath("config/prometheus")}));
    for (const codec::YamlDocument& document : documents.value()) {
      json object = json::parse(document.json);
      if (object["kind"] == kind && object["metadata"]["name"] == name) return object;
    }
    ADD_FAILURE() << "config/prometheus has no " << kind << " " << name;
    return {};
  }

  // Does the Prometheus Operator's part: from the ServiceMonitor to its Service's endpoints.
  json ScrapeConfig() const {
    json monitor = OfTheOverlay("ServiceMonitor", "berth")["spec"];
    json service = OfTheOverlay("Service", "berth-metrics");
    json& labels = service["metadata"]["labels"];
    for (const auto& [key, value] : monitor["selector"]["matchLabels"].items())
      EXPECT_EQ(labels[key], value);
    EXPECT_TRUE(lab::OutputOf({"kubectl", "apply", "--filename=-"}, service.dump()));
    json slice;
    EXPECT_TRUE(lab::WaitUntil([&] {
      slice =
          json::parse(AtHome({"get", "endpointslices", "--output=json",
                              "--selector=kubernetes.io/service-name=berth-metrics"}))["items"][0];
      return slice["endpoints"].size() == 2;
    }));
    AtHome({"delete", "service/berth-metrics"});

    EXPECT_EQ(slice["ports"][0]["name"], monitor["endpoints"][0]["port"]);
    json config = {{"job_name", labels[monitor.value("jobLabel", "")]},
                   {"honor_labels", monitor["endpoints"][0].value("honorLabels", false)}};
    for (json& endpoint : slice["endpoints"]) {
      const std::string address =
          endpoint["addresses"][0].get<std::string>() + ":" + slice["ports"][0]["port"].dump();
      config["static_configs"].push_back(
          {{"targets", {address}},
           {"labels", {{"namespace", Home()}, {"pod", endpoint["targetRef"]["name"]}}}});
    }
    return config;
  }

  void StartPrometheus() {
    const json config = {
        {"global", {{"scrape_interval", "500ms"}, {"evaluation_interval", "500ms"}}},
        {"rule_files",
         {files_->Write("rules.yaml", OfTheOverlay("PrometheusRule", "berth")["spec"].dump())
              .value()}},
        {"scrape_configs", json::array({ScrapeConfig()})}};
    prometheus_ =
        lab::Process::Start(
            {program_, "--web.listen-address=" + address_,
             "--config.file=" + files_->Write("config.yaml", config.dump()).value().string(),
             "--storage.tsdb.path=" + (*files_ / "data").string()},
            *files_ / "prometheus.log")
            .value();
  }

  // The `data` of the reply, or null.
  json Api(const std::string& path, const std::string& query = "") const {
    const Result<std::string> reply =
        lab::OutputOf({"curl", "--silent", "--fail", "--noproxy", "*", "--get", "--data-urlencode",
                       "query=" + query, fmt::format("http://{}/api/v1/{}", address_, path)});
    return reply ? json::parse(*reply)["data"] : json();
  }

  // Those of a query that are numbers.
  std::vector<std::string> Values(const std::string& query) const {
    std::vector<std::string> values;
    for (json data = Api("query", query); const json& series : data["result"]) {
      if (series["value"][1] != "NaN") values.push_back(series["value"][1]);
    }
    return values;
  }

  // Those of the queries that give no number.
  std::vector<std::string> Barren(std::vector<std::string> queries) const {
    EXPECT_FALSE(queries.empty());
    std::erase_if(queries, [&](const std::string& query) { return !Values(query).empty(); });
    return queries;
  }

  // With the variables as Grafana would fill them in.
  std::vector<std::string> QueriesOfTheDashboard() const {
    json dashboard =
        json::parse(OfTheOverlay("ConfigMap", "berth-dashboard")["data"].value("berth.json", ""));
    std::vector<std::string> queries;
    for (json& panel : dashboard["panels"]) {
      for (const json& target : panel["targets"]) {
        const std::string query =
            std::regex_replace(target.value("expr", ""), std::regex(R"(\$namespace)"), ns());
        queries.push_back(std::regex_replace(query, std::regex(R"(\$__rate_interval)"), "5m"));
      }
    }
    for (const json& variable : dashboard["templating"]["list"]) {
      if (variable["type"] != "query") continue;
      queries.push_back(std::regex_replace(variable.value("query", ""),
                                           std::regex(R"(label_values\((.*), (\w+)\))"),
                                           "count by ($2) ($1)"));
    }
    return queries;
  }

  // A query for each metric that an alert reads, with the labels that it matches.
  std::vector<std::string> QueriesForTheAlerts() const {
    const std::regex selector(R"((\w+)\{([^}]*)\})");
    std::vector<std::string> queries;
    for (json rules = Api("rules"); const json& group : rules["groups"]) {
      for (const json& rule : group["rules"]) {
        EXPECT_EQ(rule["health"], "ok") << rule;
        const std::string query = rule["query"];
        for (std::sregex_iterator it(query.begin(), query.end(), selector), end; it != end; ++it) {
          const std::string present =
              std::regex_replace(it->str(2), std::regex(R"((\w+)[=!~]+"[^"]*")"), R"($1!="")");
          queries.push_back(fmt::format(R"({}{{job="berth", {}}})", it->str(1), present));
        }
      }
    }
    return queries;
  }

 private:
  std::string program_;
  std::string address_ = fmt::format("127.0.0.1:{}", lab::FreePort());
  std::unique_ptr<lab::Scratch> files_ = lab::Scratch::Create().value();
  std::unique_ptr<lab::Process> prometheus_;
};

TEST_F(Monitored, PrometheusScrapesBothReplicasAndEveryQueryHasData) {
  using testing::ElementsAre;
  using testing::IsEmpty;
  StartPrometheus();
  AcceptAnOffer();
  Apply(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: idle}
spec: {resources: {cpu: 10m, memory: 1Mi}, owners: [{pod: nobody}]})");
  Apply(R"(
apiVersion: berth.dev/v1alpha1
kind: Reservation
metadata: {name: booked}
spec: {resources: {cpu: 10m}, owners: [{pod: nobody}], firm: true})");
  Apply(ReservationFor("huge", "1000"));
  Apply(Sleeper("first", "10m"));
  ASSERT_EVENTUALLY(Values(R"(up{job="berth"})"), ElementsAre("1", "1"));
  EXPECT_EVENTUALLY(Values("sort(berth_leader)"), ElementsAre("0", "1"));

  // A rate needs a series to grow after its first scrape.
  ASSERT_EVENTUALLY(Values("scheduler_pod_scheduling_sli_duration_seconds_count"),
                    testing::Not(IsEmpty()));
  Apply(Sleeper("second", "10m"));
  Apply(ReservationFor("small", "10m"));
  const std::vector<std::string> of_the_dashboard = QueriesOfTheDashboard();
  EXPECT_EVENTUALLY(Barren(of_the_dashboard), IsEmpty());
  EXPECT_EVENTUALLY(
      Barren(
          {fmt::format(
               R"(ALERTS{{alertname="BerthReservationIsNotReady", namespace="{}", name="huge"}})",
               ns()),
           fmt::format(
               R"(ALERTS{{alertname="BerthHeldRoomIsIdle", namespace="{}", resource="cpu"}})",
               ns())}),
      IsEmpty());
  EXPECT_THAT(Barren(QueriesForTheAlerts()), IsEmpty());
  EXPECT_EVENTUALLY(
      Values(R"(ALERTS{alertname=~"BerthHasNoLeader|BerthGuardIsOff|BerthPeerIsDown"})"),
      IsEmpty());
}

}  // namespace
}  // namespace berth::e2e
