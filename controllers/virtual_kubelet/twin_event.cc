#include "controllers/virtual_kubelet/twin_event.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace berth::virtual_kubelet {

size_t MemoryOf(const TwinEvent& event) {
  return sizeof event + 2 * event.meta.name.size() + event.twin_name.size() +
         event.at_home.reason.size() + event.at_home.note.size();
}

}  // namespace berth::virtual_kubelet

namespace berth::codec {

// A peer's words end up on people's terminals.
template <>
virtual_kubelet::TwinEvent Decode(Value object) {
  const auto text = [](Value it) { return std::string(Truncate(it.View(), 253)); };
  std::string reason(Truncate(object["reason"].View(), 128));
  std::erase_if(reason, [](unsigned char c) { return std::isalnum(c) == 0; });
  const Value metadata = object["metadata"];
  const bool is_a_warning = object["type"].View() == "Warning";
  return {.meta = {.ns = text(metadata["namespace"]),
                   .name = text(metadata["name"]),
                   .uid = text(metadata["uid"]),
                   .resource_version = text(metadata["resourceVersion"])},
          .twin_name = text(object["involvedObject"]["name"]),
          .at_home = {is_a_warning ? kube::Event::Type::kWarning : kube::Event::Type::kNormal,
                      reason.empty() ? "PeerEvent" : reason, "Offloading",
                      "At the peer: " + Printable(Truncate(object["message"].View(), 1000))}};
}

}  // namespace berth::codec
