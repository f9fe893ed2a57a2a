// The terms that the provider sets with `berth peer`, and the ceilings that come with them.

#include "e2e/nodes/node_manifest.h"
#include "e2e/offload/fixture.h"

namespace berth::e2e {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class PeerTerms : public OffloadTest {
 protected:
  lab::Output TryToPeer(lab::Arguments flags) {
    UnpeerAtTheEnd(id);
    flags.insert(flags.begin(),
                 {"peer", "--consumer=home", "--provider=west", "--provider-id=" + id});
    return Berth(flags);
  }

  static std::string Create(const Admin& user, const std::string& yaml) {
    const std::string file = home_site().cluster->files().Write("object.yaml", yaml).value();
    return user.Try({"create", "--validate=false", "--filename=" + file});
  }

  // The provider ends a consumer's hold that nobody renews.
  static std::string Hold(const std::string& name, const std::string& labels) {
    return fmt::format(R"(---
{{apiVersion: berth.dev/v1alpha1, kind: Reservation, metadata: {{name: {}, labels: {{{}}},
  annotations: {{berth.dev/held-until: "2100-01-01T00:00:00Z"}}}},
spec: {{resources: {{cpu: 10m}}, owners: [{{pod: absent}}]}}}}
)",
                       name, labels);
  }

  std::string Allowed(const std::string& resource) const {
    return provider.Get("quota/berth-share", "{.spec.hard." + resource + "}");
  }

  const std::string share = "share/home-on-" + id;
};

TEST_F(PeerTerms, ExecHoldsAndPriorityStayUntilTheyAreChanged) {
  const auto terms = [&] {
    const Admin guest = Guest();
    return fmt::format("exec={} holds={} {}", guest.Can({"create", "pods", "--subresource=exec"}),
                       guest.Can({"create", "reservations.berth.dev"}),
                       provider.Get(share, "{.spec['allowHolds', 'priorityClassName']}"));
  };
  EXPECT_THAT(TryToPeer({"--priority-class=" + id}).err,
              HasSubstr("--priority-class: the provider has no PriorityClass"));
  EXPECT_THAT(TryToPeer({"--tolerate=a=b"}).err, HasSubstr(R"(--tolerate: "a=b")"));
  EXPECT_THAT(TryToPeer({"--holds", "--reservation=guests"}).err, HasSubstr("--holds: "));
  EXPECT_EQ(provider.Names("namespace/" + twin_namespace), "");

  provider({"create", "priorityclass", id, "--value=-5"});
  const std::string low_pod = Pod("low", "10m", "priorityClassName: " + id);
  Peer({"--exec=false", "--holds=false", "--priority-class=" + id});
  Peer({"--prices=cpu=1"});
  EXPECT_EQ(terms(), "exec=false holds=false false " + id);
  EXPECT_THAT(Create(Guest(), low_pod), HasSubstr("created"));

  Peer({"--exec", "--holds", "--priority-class=none"});
  EXPECT_EQ(terms(), "exec=true holds=true true");
  EXPECT_THAT(Create(Guest(), low_pod), HasSubstr("exceeded quota: berth-priority"));
  Peer({"--reservation=guests"});
  EXPECT_EQ(terms(), "exec=true holds=false ");
  provider({"delete", "priorityclass", id});
}

TEST_F(PeerTerms, TaintedNodesAreNamedAndCountOnlyOnceTheyAreTolerated) {
  provider.Apply(lab::NodeManifest("gpu-1", {.cpu = "8", .resources = {{"example.com/gpu", "2"}}}));
  provider({"taint", "node", "gpu-1", "example.com/gpu=true:NoSchedule"});
  provider({"cordon", "node-1"});
  const std::string cpus = R"(requests\.cpu)";
  const std::string gpus = R"(requests\.example\.com/gpu)";
  EXPECT_THAT(TryToPeer({"--percentage=100"}).out,
              AllOf(HasSubstr("left out for its taints: gpu-1. To offer that node, pass --tolerate "
                              "example.com/gpu\n"),
                    Not(HasSubstr("node-1"))));
  provider({"uncordon", "node-1"});
  EXPECT_EQ(Allowed(cpus) + " " + Allowed(gpus), "16 0");

  EXPECT_THAT(TryToPeer({"--tolerate=example.com/gpu"}).out, Not(HasSubstr("left out")));
  EXPECT_EQ(Allowed(cpus) + " " + Allowed(gpus), "24 2");
  EXPECT_EVENTUALLY(home.Get("node/" + node, R"({.status.allocatable.example\.com/gpu})"), "2");
  EXPECT_EQ(TryToPeer({"--node-selector=kubernetes.io/hostname=gpu-1"}).err, "");
  EXPECT_EQ(Allowed(cpus) + " " + Allowed(gpus), "8 2");
  provider({"delete", "node/gpu-1"});
}

TEST_F(PeerTerms, TheQuotaBoundsEveryKindThatTheConsumerCanMake) {
  Peer({"--resources=cpu=1,memory=1Gi"});
  EXPECT_EQ(Allowed("pods") + " " + Allowed("count/secrets"), "110 1k");
  Peer({"--resources=cpu=1,memory=1Gi,pods=1", "--max-objects=2"});
  ASSERT_EVENTUALLY(
      provider.Get("quota", "{..status.hard['count/pods', 'count/reservations\\.berth\\.dev']}"),
      "2 2");
  const Admin guest = Guest();
  const auto exceeds = [](const std::string& resource) {
    return AllOf(HasSubstr("exceeded quota"), HasSubstr("requested: " + resource + "=1"));
  };
  EXPECT_THAT(guest.Try({"run", "a", "--image=app"}), HasSubstr("created"));
  EXPECT_THAT(guest.Try({"run", "b", "--image=app"}), exceeds("pods"));
  Finish("pod/a");
  EXPECT_EVENTUALLY(guest.Try({"run", "b", "--image=app"}), HasSubstr("created"));
  Finish("pod/b");
  EXPECT_EVENTUALLY(guest.Try({"run", "c", "--image=app"}),
                    AllOf(HasSubstr("exceeded quota"), HasSubstr("limited: count/pods=2")));

  const auto three = [&](const std::string& type, const std::string& rest) {
    std::string yaml;
    for (const char* name : {"a", "b", "c"}) {
      yaml += fmt::format("---\n{{{}, metadata: {{name: {}}}, {}}}\n", type, name, rest);
    }
    return Create(guest, yaml);
  };
  EXPECT_THAT(three("apiVersion: v1, kind: Secret", ""), exceeds("count/secrets"));
  EXPECT_THAT(three("apiVersion: v1, kind: ConfigMap", ""), exceeds("count/configmaps"));
  EXPECT_THAT(three("apiVersion: policy/v1, kind: PodDisruptionBudget", "spec: {}"),
              exceeds("count/poddisruptionbudgets.policy"));
  const std::string origin = "berth.dev/origin: x";
  EXPECT_THAT(Create(guest, Hold("a", origin) + Hold("b", origin) + Hold("c", origin)),
              exceeds("count/reservations.berth.dev"));
}

TEST_F(PeerTerms, TheConsumerWritesOnlyReservationsThatHaveAnOrigin) {
  Peer();
  const Admin guest = Guest();
  const auto refused = HasSubstr("only Reservations with the label berth.dev/origin");
  provider.Apply(Hold("providers", ""));
  EXPECT_THAT(Create(guest, Hold("plain", "")), refused);
  EXPECT_THAT(guest.Try({"label", "rsv/providers", "berth.dev/origin=x"}), refused);
  EXPECT_THAT(guest.Try({"delete", "rsv/providers"}), refused);

  EXPECT_THAT(Create(guest, Hold("consumers", "berth.dev/origin: x")), HasSubstr("created"));
  EXPECT_THAT(guest.Try({"label", "rsv/consumers", "berth.dev/origin-"}), refused);
  guest({"annotate", "rsv/consumers", "note=ours"});
  guest({"delete", "rsv/consumers"});
  provider({"delete", "rsv/providers"});
}

}  // namespace
}  // namespace berth::e2e
