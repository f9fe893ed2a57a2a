#include "api/codec/yaml.h"

#include <algorithm>
#include <map>
#include <set>

#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "api/codec/meta.h"
#include "api/codec/yaml_events.h"
#include "api/codec/yaml_scalar.h"
#include "base/text.h"

namespace berth::codec {
namespace {

// Converts one file. Like its events, it throws a YamlFault.
class YamlConverter {
 public:
  // Anchors and aliases may copy twenty times the size of the file, plus 8 MiB.
  explicit YamlConverter(std::string_view text)
      : events_(text), copy_budget_(20 * text.size() + (8 << 20)) {}

  std::vector<YamlDocument> ConvertAll() {
    std::vector<YamlDocument> documents;
    for (YamlEvent root = events_.Next(); root.type != Type::kEnd; root = events_.Next()) {
      anchors_.clear();
      const Node node = Convert(root, 0);
      if (!node.json.is_null()) documents.push_back({static_cast<int>(root.line), Dump(node.json)});
    }
    return documents;
  }

 private:
  using Type = YamlEvent::Type;
  static constexpr int kMaxDepth = 200;

  struct Node {
    nlohmann::json json;
    size_t size = 16;  // About the bytes that it takes, with all below it.
    int height = 0;

    nlohmann::json Adopt(Node child) {
      size += child.size;
      height = std::max(height, child.height + 1);
      return std::move(child.json);
    }
  };

  static void CheckDepth(const YamlEvent& event, int depth) {
    if (depth > kMaxDepth) throw YamlFault{event.line, "nested over 200 levels deep"};
  }

  Node Convert(const YamlEvent& event, int depth) {
    CheckDepth(event, depth);
    if (event.type == Type::kAlias) return Recall(event, depth);
    Node node = event.type == Type::kMap    ? ConvertMap(depth + 1)
                : event.type == Type::kList ? ConvertList(depth + 1)
                                            : ConvertScalar(event);
    if (!event.anchor.empty()) anchors_.insert_or_assign(event.anchor, Copy(node, event));
    return node;
  }

  Node Recall(const YamlEvent& alias, int depth) {
    const Node* node = api::Find(anchors_, alias.anchor);
    if (node == nullptr) throw YamlFault{alias.line, "an alias names no value that is above it"};
    CheckDepth(alias, depth + node->height);
    return Copy(*node, alias);
  }

  Node Copy(const Node& node, const YamlEvent& event) {
    if (node.size > copy_budget_) throw YamlFault{event.line, "aliases expand too far"};
    copy_budget_ -= node.size;
    return node;
  }

  static Node ConvertScalar(const YamlEvent& event) {
    Node node{.json = event.typed ? TypedYamlScalar(event.text) : nlohmann::json(event.text)};
    node.size += event.text.size();
    return node;
  }

  Node ConvertList(int depth) {
    Node list{.json = nlohmann::json::array()};
    for (YamlEvent item = events_.Next(); item.type != Type::kEnd; item = events_.Next()) {
      list.json.push_back(list.Adopt(Convert(item, depth)));
    }
    return list;
  }

  Node ConvertMap(int depth) {
    Node map{.json = nlohmann::json::object()};
    std::set<std::string> own_keys;
    for (YamlEvent event = events_.Next(); event.type != Type::kEnd; event = events_.Next()) {
      const nlohmann::json key = map.Adopt(Convert(event, depth));
      if (key.is_structured() || key.is_null()) {
        throw YamlFault{event.line, "a key must be plain text"};
      }
      nlohmann::json value = map.Adopt(Convert(events_.Next(), depth));
      if (event.typed && event.text == "<<") {
        Merge(value, map.json, event);
        continue;
      }
      const std::string name = key.is_string() ? key.get<std::string>() : key.dump();
      if (!own_keys.insert(name).second) {
        throw YamlFault{event.line, fmt::format("the key {} is repeated", Quote(name))};
      }
      map.json[name] = std::move(value);
    }
    return map;
  }

  // Of several sources the first wins. As in kubectl, and against YAML's standard, they also
  // replace the keys that stand above the `<<`.
  static void Merge(const nlohmann::json& sources, nlohmann::json& map, const YamlEvent& key) {
    const auto merge = [&](const nlohmann::json& source) {
      if (!source.is_object()) throw YamlFault{key.line, "<< can only merge maps"};
      map.update(source);
    };
    if (!sources.is_array()) return merge(sources);
    std::for_each(sources.rbegin(), sources.rend(), merge);
  }

  YamlEvents events_;
  std::map<std::string, Node> anchors_;
  size_t copy_budget_;
};

}  // namespace

Result<std::vector<YamlDocument>> YamlToJson(std::string_view bytes) {
  // libyaml would take the byte-order mark of a file that `cat` has appended for an indentation.
  const std::string text = absl::StrReplaceAll({bytes.data(), bytes.size()}, {{"\n\uFEFF", "\n"}});
  try {
    return YamlConverter(text).ConvertAll();
  } catch (const YamlFault& fault) {
    return Fail("line {}: not valid YAML: {}", fault.line, fault.cause);
  }
}

}  // namespace berth::codec
