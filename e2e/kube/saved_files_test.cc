// Files as people save them mean to Berth what they mean to the real kubectl.

#include <fstream>

#include <nlohmann/json.hpp>

#include "api/codec/json_stream.h"
#include "api/codec/object_file.h"
#include "base/file.h"
#include "e2e/kube/fixture.h"
#include "e2e/lab/scratch.h"

namespace berth::e2e {
namespace {

using SavedForms = std::vector<std::pair<std::string, std::string>>;

std::string WithLineEnds(std::string_view text, std::string_view end) {
  std::string changed;
  for (const char& letter : text) changed += letter == '\n' ? end : std::string_view(&letter, 1);
  return changed;
}

std::string InUtf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char it : ascii) bytes += big_endian ? std::string{'\0', it} : std::string{it, '\0'};
  return bytes;
}

SavedForms FormsOf(const std::string& text) {
  const std::string crlf = WithLineEnds(text, "\r\n");
  return {{"clean", text},
          {"CRLF", crlf},
          {"byte-order mark", "\xEF\xBB\xBF" + crlf},
          {"PowerShell", InUtf16(crlf, false)},
          {"big-endian UTF-16", InUtf16(text, true)}};
}

std::string ThingWith(std::string_view spec) {
  return fmt::format("apiVersion: a.test/v1\nkind: Thing\nmetadata:\n  name: a\nspec:\n{}\n", spec);
}

class SavedFiles : public ApiServerTest {
 protected:
  void ExpectTheSameObjects(const std::string& form, const std::string& bytes) const {
    SCOPED_TRACE(form);
    const std::string printed =
        Kubectl({"patch", "--local", "--type=merge", "--patch={}", "--output=json", "--filename",
                 scratch_->Write("saved", bytes).value()});
    std::vector<nlohmann::json> expected;
    for (const codec::JsonText& object : codec::SplitJsonStream(printed)) {
      expected.push_back(nlohmann::json::parse(object.json));
    }
    EXPECT_THAT(expected, testing::Not(testing::IsEmpty()));

    for (const auto reader : {codec::ForEachManifest, codec::ForEachObject}) {
      std::vector<nlohmann::json> objects;
      const Result<> read = reader(bytes, [&](const codec::FiledObject& object) {
        objects.push_back(nlohmann::json::parse(object.Json()));
      });
      EXPECT_TRUE(read) << kube::ErrorOf(read);
      EXPECT_EQ(nlohmann::json(objects).dump(), nlohmann::json(expected).dump());
    }
  }

  const std::unique_ptr<lab::Scratch> scratch_ = lab::Scratch::Create().value();
};

TEST_F(SavedFiles, EncodingsAndLineEndsChangeNothing) {
  const std::string yaml =
      ThingWith("  cpu: 0.5\n  kept: |\n    a\n\n    b\n  folded: >\n    c\n    d");
  const std::string json =
      "{\n\t\"apiVersion\": \"a.test/v1\", \"kind\": \"Thing\",\n\t\"spec\": {\"a\": \"\\/\"}\n}\n";
  for (const std::string& text : {yaml + "---\n" + yaml, json}) {
    for (const auto& [form, bytes] : FormsOf(text)) ExpectTheSameObjects(form, bytes);
  }
  ExpectTheSameObjects("bare CR", WithLineEnds(yaml, "\r"));
  ExpectTheSameObjects("joined JSON", "\xEF\xBB\xBF" + WithLineEnds(json + json, "\r\n"));
  ExpectTheSameObjects("joined files", yaml + "---\n\xEF\xBB\xBF" + yaml);
}

TEST_F(SavedFiles, DocumentsListsAndScalarsMeanTheSame) {
  const std::string thing = ThingWith("  a: 1");
  const SavedForms forms = {
      {"empty documents", "---\n# none\n---\n" + thing + "---\n---\n" + thing + "...\n--- # end\n"},
      {"list", "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: a.test/v1, kind: Thing}\n"},
      {"typed list", "apiVersion: a.test/v1\nkind: ThingList\nitems:\n- metadata: {name: a}\n"},
      {"misspelt list",
       "apiVersion: v1\nkind: list\nitems:\n- {apiVersion: a.test/v1, kind: Thing}\n"},
      {"empty list", "apiVersion: v1\nkind: List\nitems: []\n---\n" + thing},
      {"merge keys", ThingWith("  a: &a {x: 1, z: 1}\n  b: &b {x: 2, w: 2}\n  same: *a\n"
                               "  below: {<<: *a, x: 3}\n  above: {x: 3, <<: *a}\n"
                               "  both: {<<: [*a, *b]}\n  quoted: {'<<': *a}")},
      {"numbers",
       ThingWith("  a: [0.5, .5, 5., 1.10, 1e3, -0, +1, 010, 0o10, 089, 0x1F, 0X1f, 0b11,\n"
                 "    1_000, 9007199254740993, 100M, 1E, 1.2.3, '1:30', 2027-01-04]")},
      {"words",
       ThingWith("  a: [yes, n, Off, yEs, ~, Null, nULL, '1', !!str 1, !!int '1', !own 1]\n"
                 "  on: key\n  5: key\n  time: 2027-01-04T08:00:00Z\n  clock: 1:30")},
      {"escapes", R"({"apiVersion": "a.test/v1", "kind": "Thing", "spec": "\ud83d\ude00\u00e9"})"},
  };
  for (const auto& [form, bytes] : forms) ExpectTheSameObjects(form, bytes);
}

TEST_F(SavedFiles, AKubeconfigWorksInEveryFormForBoth) {
  for (const auto& [form, bytes] : FormsOf(ReadFile(cluster().kubeconfig()).value())) {
    // Beside the original, for the sake of relative paths.
    const std::filesystem::path file = cluster().kubeconfig().string() + "-saved";
    std::ofstream(file) << bytes;
    EXPECT_TRUE(lab::Kubectl(file, scratch_->path())({"get", "--raw=/api"})) << form;
    const auto client = kube::Client::For(ConfigFrom(file)).value();
    EXPECT_TRUE(loop_.Run(client->Get({ConfigMap::kKind, ns_}))) << form;
  }
}

}  // namespace
}  // namespace berth::e2e
