#pragma once

#include <map>
#include <string>

#include "api/offloading.h"
#include "journal/contact.h"
#include "kube/http/signal.h"
#include "kube/runtime/informer.h"

namespace berth::journal {

// The Secret `berth-journal-replicas`, which only Berth may read.
struct RosterSecret {
  static constexpr api::Kind kKind = api::kSecretKind;

  api::ObjectMeta meta;
  std::map<std::string, Contact> contacts;  // By name.
};

}  // namespace berth::journal

template <>
berth::journal::RosterSecret berth::codec::Decode(Value object);

namespace berth::journal {

// Where replicas find each other. Each lists itself, and anyone strikes off those that have gone.
class Roster {
 public:
  Roster(kube::Client& client, std::string ns, Contact own);

  // These two run side by side, until they are cancelled.
  kube::Task<> Watch() { return secret_.Run(); }
  kube::Task<> StayListed();

  bool Synced() const { return secret_.Synced(); }
  std::map<std::string, Contact> Others() const;

  // One that lives after all lists itself again.
  kube::Task<> StrikeOff(std::string name);

 private:
  std::map<std::string, Contact> All() const;
  kube::Task<Result<std::string>> List();

  kube::Client& client_;
  std::string ns_;
  Contact own_;
  kube::Informer<RosterSecret> secret_;
  kube::Signal changed_;
};

}  // namespace berth::journal
