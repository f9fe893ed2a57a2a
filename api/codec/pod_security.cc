#include "api/codec/pod_security.h"

#include <initializer_list>

namespace berth::codec {
namespace {

bool IsAmong(Value text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text.View()) != choices.end();
}

bool AreAllAmong(Value list, std::initializer_list<std::string_view> choices) {
  return std::ranges::all_of(list.Items(), [&](Value it) { return IsAmong(it, choices); });
}

bool HasOnlySafeSysctls(Value context) {
  return std::ranges::all_of(context["sysctls"].Items(), [](Value it) {
    return IsAmong(
        it["name"],
        {"kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range",
         "net.ipv4.ip_local_reserved_ports", "net.ipv4.ip_unprivileged_port_start",
         "net.ipv4.ping_group_range", "net.ipv4.tcp_fin_timeout", "net.ipv4.tcp_keepalive_intvl",
         "net.ipv4.tcp_keepalive_probes", "net.ipv4.tcp_keepalive_time", "net.ipv4.tcp_rmem",
         "net.ipv4.tcp_syncookies", "net.ipv4.tcp_wmem"});
  });
}

// Of a pod or of a container.
bool IsBaselineContext(Value context) {
  if (!context) return true;
  const Value se_linux = context["seLinuxOptions"];
  return !context["privileged"].Bool() && !context["windowsOptions"]["hostProcess"].Bool() &&
         AreAllAmong(
             context["capabilities"]["add"],
             {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
              "NET_BIND_SERVICE", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}) &&
         IsAmong(context["procMount"], {"", "Default"}) &&
         context["seccompProfile"]["type"].View() != "Unconfined" &&
         context["appArmorProfile"]["type"].View() != "Unconfined" &&
         IsAmong(se_linux["type"], {"", "container_t", "container_init_t", "container_kvm_t",
                                    "container_engine_t"}) &&
         se_linux["user"].View().empty() && se_linux["role"].View().empty() &&
         HasOnlySafeSysctls(context);
}

bool IsBaselineContainer(Value container) {
  return IsBaselineContext(container["securityContext"]) &&
         std::ranges::all_of(container["ports"].Items(),
                             [](Value it) { return it["hostPort"].Integer() == 0; });
}

bool IsRestrictedContainer(Value container, Value spec) {
  const Value own = container["securityContext"];
  const Value pods = spec["securityContext"];
  const bool is_not_root = pods["runAsNonRoot"].Bool(true) &&
                           own["runAsNonRoot"].Bool(pods["runAsNonRoot"].Bool()) &&
                           own["runAsUser"].Integer(1) != 0 && pods["runAsUser"].Integer(1) != 0;
  if (!is_not_root || spec["os"]["name"].View() == "windows") return is_not_root;
  return !own["allowPrivilegeEscalation"].Bool(true) &&
         (own["seccompProfile"] || pods["seccompProfile"]) &&
         std::ranges::count(own["capabilities"]["drop"].Strings(), "ALL") != 0 &&
         AreAllAmong(own["capabilities"]["add"], {"NET_BIND_SERVICE"});
}

}  // namespace

api::PodSecurity DecodePodSecurity(Value spec) {
  if (!IsBaselineContext(spec["securityContext"])) return api::PodSecurity::kPrivileged;
  bool is_restricted = true;
  for (const char* list : {"initContainers", "containers"}) {
    for (const Value container : spec[list].Items()) {
      if (!IsBaselineContainer(container)) return api::PodSecurity::kPrivileged;
      is_restricted = is_restricted && IsRestrictedContainer(container, spec);
    }
  }
  return is_restricted ? api::PodSecurity::kRestricted : api::PodSecurity::kBaseline;
}

}  // namespace berth::codec
