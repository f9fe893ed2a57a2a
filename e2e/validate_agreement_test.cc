// Gives the same generated objects to `berth validate` and to the real API server, which asks
// Berth's webhook. --gtest_random_seed=N generates others.

#include <random>

#include <nlohmann/json.hpp>

#include "api/codec/yaml.h"
#include "base/file.h"
#include "base/text.h"
#include "e2e/fixture/fixture.h"
#include "e2e/lab/paths.h"
#include "kube/client/client.h"
#include "kube/client/kubeconfig.h"
#include "kube/http/loop.h"

namespace berth::e2e {
namespace {

using nlohmann::json;

constexpr std::string_view kOddValues = R"([
  null, true, 0, -1, 1, 3.0, 0.5, 1e3, 2147483648, -2147483649, 9223372036854775808, 1e30,
  [], [null], ["a"], [{}], {}, {"a": null}, {"a": "b"}, {"a b": "c"}, {"cpu": 1},
  "", "a", "A", "a b", "a-", "a.", "a.-", "a/b", "a/", "*", "é", "foregroundDeletion",
  "0", "1", "-1", "1.", ".5", "1e3", "1Ki", "1KI", "Gi", "1 Gi",
  "0s", "-0s", "1.h", ".5h", "5000000us", "9000000µs", "9000000μs", "1h30m", "2d", "9999999h",
  "2099-01-01", "2099-02-30T00:00:00Z", "2099-01-01t00:00:00z", "2099-01-01T00:00:00.5+24:00"])";

std::vector<json> DocumentsIn(const std::filesystem::path& file) {
  std::vector<json> documents;
  const auto texts = codec::YamlToJson(ReadFile(file).value()).value();
  documents.reserve(texts.size());
  for (const codec::YamlDocument& it : texts) documents.push_back(json::parse(it.json));
  return documents;
}

// A string, list or map like `value`, and still well formed where that is easy.
json Resized(const json& value, size_t size) {
  if (value.is_string()) {
    const std::string text = value.get<std::string>().substr(0, size);
    const size_t lack = size - text.size();
    return std::isdigit(text[0]) != 0 ? std::string(lack, '0') + text
                                      : text + std::string(lack, 'a');
  }
  json resized(value.type());
  for (size_t i = 0; i < size && !value.empty(); ++i) {
    const json& item = value.front();
    if (value.is_object()) {
      resized[fmt::format("example.com/k{}", i)] = item;
    } else {
      resized.push_back(item.is_string() ? json(item.get<std::string>() + std::to_string(i))
                                         : item);
    }
  }
  return resized;
}

// Values on either side of each of the schema's limits, and slips of the hand.
std::vector<json> NearMisses(const json& schema, const json& value) {
  std::vector<json> values = schema.value("enum", std::vector<json>());
  values.emplace_back(nullptr);
  for (const auto& [keyword, limit] : schema.items()) {
    if (!keyword.starts_with("min") && !keyword.starts_with("max")) continue;
    for (const int64_t edge :
         {limit.get<int64_t>(), limit.get<int64_t>() + (keyword < "mi" ? 1 : -1)}) {
      values.push_back(value.is_number() ? json(edge) : Resized(value, edge));
    }
  }
  if (value.is_string()) {
    values.insert(values.end(),
                  {"", "+" + value.get<std::string>(), value.get<std::string>() + " "});
  } else if (value.is_number_integer()) {
    values.insert(values.end(), {value.get<double>(), int64_t{1} << 31, value.dump()});
  } else if (value.is_array() && !value.empty()) {
    values.push_back(json::array({value[0], value[0]}));
    values.push_back(json::array({value[0], nullptr}));
  } else if (value.is_object()) {
    for (const json& extra : {json("a"), json()}) {
      values.emplace_back(value)["Unheard of"] = extra;
    }
  }
  return values;
}

struct Edit {
  json::json_pointer place;
  json value;
};

// The edits that are worth making to one valid object.
struct Edits {
  std::vector<Edit> near_misses;
  std::vector<json::json_pointer> places;  // Also of the fields that it lacks.

  void Collect(const json& schema, const json& value, const json::json_pointer& place) {
    if (place.to_string() == "/kind" || place.to_string() == "/apiVersion") return;
    if (!place.empty()) {
      places.push_back(place);
      for (json& it : NearMisses(schema, value)) near_misses.push_back({place, std::move(it)});
    }
    for (size_t i = 0; value.is_array() && i < value.size(); ++i) {
      Collect(schema.value("items", json::object()), value[i], place / i);
    }
    if (!value.is_object()) return;
    const json properties = schema.value("properties", json::object());
    const json of_others = schema.value("additionalProperties", json::object());
    for (const auto& [key, field] : value.items()) {
      Collect(properties.value(key, of_others), field, place / key);
    }
    for (const auto& [key, unused] : properties.items()) {
      if (!value.contains(key)) places.push_back(place / key);
    }
  }
};

struct Specimen {
  json object;
  std::string edits;
};

Specimen Edited(const json& object, std::vector<Edit> edits) {
  // Inner places first, since an edit of an outer one removes them.
  std::ranges::sort(edits, std::greater(), [](const Edit& it) { return it.place.to_string(); });
  Specimen specimen{object};
  for (const auto& [place, value] : edits) {
    specimen.object[place] = value;
    specimen.edits += fmt::format(" {}={}", place.to_string(), Truncate(value.dump(), 200));
  }
  return specimen;
}

std::vector<Specimen> VariationsOf(const json& object, const json& schema, std::mt19937& random) {
  static const json kOdd = json::parse(kOddValues);
  const auto any_of = [&](const auto& list) { return list[random() % list.size()]; };
  Edits edits;
  edits.Collect(schema, object, json::json_pointer());
  std::vector<Specimen> specimens = {{object}};
  for (const Edit& edit : edits.near_misses) specimens.push_back(Edited(object, {edit}));
  for (const json::json_pointer& place : edits.places) {
    specimens.push_back(Edited(object, {{place, any_of(kOdd)}}));
    specimens.push_back(Edited(object, {{place, any_of(kOdd)}}));
    specimens.push_back(Edited(object, {any_of(edits.near_misses), any_of(edits.near_misses)}));
  }
  return specimens;
}

// kubectl reads 3.0 and writes 3.
json AsKubectlSendsIt(json value) {
  if (value.is_structured()) {
    for (json& item : value) item = AsKubectlSendsIt(std::move(item));
  }
  if (!value.is_number_float()) return value;
  return json::parse(fmt::format("{}", value.get<double>()));
}

class ValidateAgreement : public ClusterTest {
 protected:
  ValidateAgreement() : ClusterTest({.processes = true}) {}

  static json OurVerdicts(const std::vector<Specimen>& specimens) {
    std::string text;
    for (const Specimen& it : specimens) text += it.object.dump() + "\n";
    const auto output = lab::RunCommand({lab::BerthBinary(), "validate", "-f-", "-ojson"}, text);
    return json::parse(output.value().out).at("objects");
  }

  // `crd` is its spec.
  void ExpectAgreement(const json& crd, const std::vector<Specimen>& specimens) const {
    kube::Loop loop;
    const auto client = kube::LoadConfig({.kubeconfig = cluster().kubeconfig()})
                            .and_then(kube::Client::For)
                            .value();
    const std::string path =
        fmt::format("/apis/{}/{}{}?dryRun=All&fieldValidation=Strict",
                    specimens[0].object.value("apiVersion", ""),
                    crd["scope"] == "Namespaced" ? "namespaces/" + ns() + "/" : "",
                    crd["names"].value("plural", ""));
    const json ours = OurVerdicts(specimens);
    ASSERT_EQ(ours.size(), specimens.size());
    ASSERT_EQ(ours[0]["verdict"], "valid") << ours[0];

    size_t accepted = 0;
    for (size_t i = 0; i < specimens.size(); ++i) {
      const Result<std::string> reply = loop.Run(
          client->Create(kube::Target::Raw(path), AsKubectlSendsIt(specimens[i].object).dump()));
      const Error theirs = reply ? Error{"accepted"} : reply.error();
      accepted += reply ? 1 : 0;
      const bool refused = theirs.code == 400 || theirs.code == kube::kInvalid;
      EXPECT_TRUE(ours[i]["verdict"] == "valid" ? reply.has_value() : refused)
          << ours[i]["kind"] << specimens[i].edits << "\n  validate: " << ours[i]["errors"]
          << "\n  server: " << Truncate(theirs.message, 400);
    }
    EXPECT_GT(accepted, specimens.size() / 20);
    std::cout << fmt::format("{}: {} of {} accepted\n", crd["names"].value("kind", ""), accepted,
                             specimens.size());
  }
};

TEST_F(ValidateAgreement, AreTheApiServersForGeneratedObjectsOfEachKind) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const std::vector<json> examples = DocumentsIn(lab::SourcePath("e2e/testdata/every_field.yaml"));
  const json crds = json::parse(Kubectl({"get", "crd", "-l", "berth.dev/install", "-o", "json"}));
  ASSERT_FALSE(crds["items"].empty());
  for (const json& crd : crds["items"]) {
    const json& spec = crd["spec"];
    std::vector<Specimen> specimens;
    for (const json& example : examples) {
      if (example["kind"] != spec["names"]["kind"]) continue;
      const json& schema = spec["versions"][0]["schema"]["openAPIV3Schema"];
      std::ranges::move(VariationsOf(example, schema, random), std::back_inserter(specimens));
    }
    ASSERT_FALSE(specimens.empty()) << "there is no example of " << spec["names"]["kind"];
    ExpectAgreement(spec, specimens);
  }
}

TEST_F(ValidateAgreement, TakeAWholeNumberWithAPointAsKubectlDoes) {
  json reservation = DocumentsIn(lab::SourcePath("config/samples/reservation.yaml")).at(0);
  reservation["spec"]["count"] = 3.0;
  ASSERT_THAT(reservation.dump(), testing::HasSubstr("3.0"));
  Apply(reservation.dump());
  EXPECT_EQ(Get("rsv/launch", "{.spec.count}"), "3");
  EXPECT_EQ(OurVerdicts({{reservation}})[0]["verdict"], "valid");
}

TEST_F(ValidateAgreement, RefuseNoKindThatTheApiServerServes) {
  std::vector<Specimen> specimens;
  const std::string table = Kubectl({"api-resources", "--no-headers"});
  for (const std::string_view line : Split(Trim(table), '\n')) {
    std::vector<std::string_view> words = Split(line, ' ');
    std::erase(words, "");
    specimens.push_back({{{"apiVersion", words[words.size() - 3]}, {"kind", words.back()}}});
  }
  ASSERT_GT(specimens.size(), 50);
  for (const json& verdict : OurVerdicts(specimens)) {
    for (const json& error : verdict["errors"]) {
      EXPECT_TRUE(error["field"] != "kind" && error["field"] != "apiVersion") << verdict;
    }
  }
}

}  // namespace
}  // namespace berth::e2e
