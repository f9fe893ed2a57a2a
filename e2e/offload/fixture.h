#pragma once

#include <string>

#include <gmock/gmock.h>

#include "e2e/fixture/eventually.h"
#include "e2e/offload/link.h"
#include "e2e/playground/audit_log.h"
#include "e2e/playground/site.h"

namespace berth::e2e {

// kubectl as a cluster's admin, in one namespace. A failure fails the test.
class Admin {
 public:
  explicit Admin(lab::Kubectl kubectl) : kubectl_(std::move(kubectl)) {}

  Admin In(std::string_view ns) const { return Admin(kubectl_.In(ns)); }
  std::string operator()(const lab::Arguments& arguments, std::string_view input = {}) const;
  void Apply(std::string_view yaml) const { (*this)({"apply", "--filename=-"}, yaml); }

  // In these two, a failure reads as "<the error>".
  std::string Try(const lab::Arguments& arguments) const;
  std::string Get(std::string_view object, std::string_view json_path) const;

  std::string Condition(std::string_view object, std::string_view type) const;  // "True Reason: …"
  std::string Names(const std::string& kinds) const;                            // A line for each.
  bool Can(lab::Arguments what) const;
  std::string Kubeconfig(const std::string& secret) const;

 private:
  lab::Kubectl kubectl_;
};

// Two whole clusters that the tests share, each with Berth: `home` has one node of 1 CPU, and the
// provider four of 4. Every test has an opted-in namespace, and makes its own peerings.
class OffloadTest : public testing::Test {
 protected:
  OffloadTest();
  void SetUp() override;
  void TearDown() override;

  static lab::Site& home_site();
  static lab::Site& provider_site();
  static lab::AuditLog& home_audit_log();
  static lab::AuditLog& provider_audit_log();
  static Link& link();  // From home to the provider.

  // Runs `berth` with both contexts; home's is the current one.
  static lab::Output Berth(lab::Arguments arguments);
  static lab::Arguments BerthCommand(lab::Arguments arguments);
  static void KillBerth(lab::Site& site);
  static void StartBerth(lab::Site& site);
  static void RestartBerth(lab::Site& site);

  void Peer(const std::string& provider_id, const lab::Arguments& flags);
  void Peer(const lab::Arguments& flags = {"--percentage=100"}) { Peer(id, flags); }
  lab::Output Unpeer(const std::string& provider_id) const;  // With --now.
  void UnpeerAtTheEnd(const std::string& provider_id);

  // kubectl with the very credentials that each side's Berth has now.
  Admin Guest() const;   // The consumer's, at the provider.
  Admin Author() const;  // The provider's, at home.

  static std::string Pod(std::string_view name, std::string_view cpu, std::string_view spec = "",
                         std::string_view container = "");
  static std::string Job(std::string_view name, int pods, std::string_view cpu,
                         std::string_view annotations = "");

  std::string Placed(const std::string& pod) const;  // "PHASE NODE"
  std::string TwinOf(const std::string& pod) const;  // "pod/NAME"
  void RunPod(const std::string& name, std::string_view spec = "") const;
  void Finish(const std::string& twin) const;

  const std::string id;    // Of the test's usual provider, and the name of its namespace at home.
  const std::string node;  // That provider's virtual node.
  const std::string twin_namespace;
  const Admin home;
  const Admin provider;  // In twin_namespace.
  const Admin offers;    // At home, where that provider's offer is.

 private:
  std::vector<std::string> peerings_;
};

}  // namespace berth::e2e
