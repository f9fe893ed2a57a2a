// api::Quantity against the API server's own parser, on seeded random strings.

#include "api/quantity.h"

#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "e2e/kube/fixture.h"

namespace berth::e2e {
namespace {

// Its rules have the server parse each `text`, and refuse those where it disagrees with `ours`.
constexpr std::string_view kQuantityQuiz = R"(
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: quizzes.test.berth.dev}
spec:
  group: test.berth.dev
  scope: Namespaced
  names: {kind: Quiz, plural: quizzes}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          answers:
            type: array
            maxItems: 5000
            items:
              type: object
              properties:
                text: {type: string, maxLength: 80}
                ours: {type: string, maxLength: 80}
                saturated: {type: boolean}
              x-kubernetes-validations:
              - rule: isQuantity(self.text) == has(self.ours)
                messageExpression: "'only one accepts ' + self.text"
              - rule: >-
                  !has(self.ours) || !isQuantity(self.text) ||
                  quantity(self.text).compareTo(quantity(self.ours)) in
                  (self.saturated ? [0, self.ours.startsWith('-') ? -1 : 1] : [0])
                messageExpression: "'another value for ' + self.text"
)";

// Mostly well formed, and otherwise one character away from that.
std::string RandomQuantity(std::mt19937& random) {
  const auto pick = [&](const std::vector<std::string>& it) { return it[random() % it.size()]; };
  const auto digits = [&] {
    std::string text(random() % 4 == 0 ? random() % 24 : random() % 4, '0');
    for (char& digit : text) digit = "00123456789"[random() % 11];
    return text;
  };
  std::string text = pick({"", "", "", "+", "-"});
  text += digits();
  if (random() % 2 == 0) text += "." + digits();
  const std::string exponent = std::to_string(random() % 30);
  text += pick({"", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei",
                "e" + exponent, "e-" + exponent, "E+" + exponent});
  if (random() % 4 == 0) {
    const size_t at = random() % (text.size() + 1);
    text.insert(at, pick({".", "-", "+", " ", "_", "i", "K", "m", "x", "B"}));
  }
  return text;
}

class Quantities : public ApiServerTest {
 protected:
  Quantities() {
    for (std::mt19937 random(9); texts_.size() < 5000;) texts_.insert(RandomQuantity(random));
  }

  std::set<std::string> texts_;
};

TEST_F(Quantities, TheServerAcceptsTheSameAndGivesThemTheSameValues) {
  ASSERT_TRUE(cluster().kubectl().Apply(kQuantityQuiz));
  Kubectl({"wait", "--for=condition=Established", "crd/quizzes.test.berth.dev"});
  const auto mark = [this](const nlohmann::json& answers) {
    const nlohmann::json quiz = {{"apiVersion", "test.berth.dev/v1"},
                                 {"kind", "Quiz"},
                                 {"metadata", {{"name", "quiz"}}},
                                 {"answers", answers}};
    const kube::Target quizzes({"test.berth.dev/v1", "Quiz", "quizzes"}, ns_);
    return kube::ErrorOf(loop_.Run(client_->Create(quizzes.With("dryRun", "All"), quiz.dump())));
  };
  EXPECT_THAT(mark(nlohmann::json::parse(
                  R"([{"text": "1"}, {"text": "1k", "ours": "1Ki", "saturated": false}])")),
              testing::AllOf(testing::HasSubstr("only one accepts 1"),
                             testing::HasSubstr("another value for 1k")));

  auto answers = nlohmann::json::array();
  for (const std::string& text : texts_) {
    nlohmann::json& answer = answers.emplace_back(nlohmann::json{{"text", text}});
    if (const Result<api::Quantity> ours = api::Quantity::Parse(text)) {
      answer["ours"] = ours->ToString();
      answer["saturated"] = ours->ToString().ends_with(std::to_string(INT64_MAX));
    }
  }
  EXPECT_EQ(mark(answers), "no error");
}

// Or else Berth would see a change in whatever it wrote. An autoscaler's status takes any quantity
// and rounds none.
TEST_F(Quantities, TheServerTakesOurSpellingsAsCanonical) {
  Kubectl({"create", "deployment", "web", "--image=none"});
  Kubectl({"autoscale", "deployment/web", "--max=2"});
  auto metrics = nlohmann::json::array();
  for (const std::string& text : texts_) {
    if (const Result<api::Quantity> ours = api::Quantity::Parse(text)) {
      const nlohmann::json usage = {{"name", "cpu"}, {"current", {{"value", ours->ToString()}}}};
      metrics.push_back({{"type", "Resource"}, {"resource", usage}});
    }
  }
  ASSERT_GT(metrics.size(), texts_.size() / 2);

  const kube::Target status(
      {"autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers"}, ns_, "web",
      "status");
  const nlohmann::json patch = {{"status", {{"currentMetrics", metrics}}}};
  const Result<std::string> reply = loop_.Run(
      client_->Patch(status.With("dryRun", "All"), kube::PatchType::kMerge, patch.dump()));
  ASSERT_TRUE(reply) << kube::ErrorOf(reply);
  const nlohmann::json stored = nlohmann::json::parse(*reply)["status"]["currentMetrics"];
  EXPECT_EQ(nlohmann::json::diff(metrics, stored).dump(), "[]");
}

}  // namespace
}  // namespace berth::e2e
