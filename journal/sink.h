#pragma once

#include <string>
#include <vector>

#include "base/clock.h"

namespace berth::journal {

// Something that happened to an object.
struct Entry {
  std::string kind;
  std::string ns;
  std::string name;
  std::string uid;
  std::string event;  // One word, like an Event's reason.
  std::string node;
  std::string message;
  Time at;  // The sink sets it.
  std::string
      controller;  // "Job/train", of a pod or of the pod that a hold replaces. Only for finding it.

  bool operator==(const Entry&) const = default;
};

// How much of one resource is held, lent or offloaded, in the amounts of api::Resources.
struct Level {
  std::string ns;
  std::string reservation;
  std::string peer;
  std::string resource;
  int64_t held = 0;
  int64_t claimed = 0;
  int64_t offloaded = 0;
  double hourly_cost = 0;
  int64_t lent = 0;  // Of what is held, or else of room that is booked for later.

  bool operator==(const Level&) const = default;
};
using Levels = std::vector<Level>;

// All that the rest of Berth knows of the journal. No call fails or waits for a disk, and every
// replica may make them: only the leader's are written.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual void Record(Entry entry) = 0;

  // For what is said again and again. An entry that differs from a recent one of its object only
  // in its numbers is left out.
  virtual void RecordUnlessRepeated(Entry entry) = 0;

  // These levels apply from now until the next call for the same `source`.
  virtual void Meter(const std::string& source, Levels levels) = 0;
};

}  // namespace berth::journal
