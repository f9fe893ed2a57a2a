#pragma once

#include <ostream>
#include <string_view>
#include <vector>

#include "api/meta.h"
#include "base/clock.h"
#include "base/result.h"
#include "kube/client/client.h"
#include "kube/http/loop.h"

namespace berth::cli {

// Some objects of one kind.
struct Selection {
  api::Kind kind;
  std::string_view labels;      // A label selector.
  std::string_view annotation;  // If set, only objects that have this key.
  std::string_view ns;          // If empty, all namespaces.
  std::string_view name;        // If set, only that object.
};
using Selections = std::vector<Selection>;

// Finds and deletes objects for a command, and reports each change on a line. Every call blocks.
// In a dry run it reports the same lines, but changes nothing and waits for nothing.
class Remover {
 public:
  Remover(kube::Loop& loop, kube::Client& client, bool dry_run, std::ostream& out)
      : loop_(loop), client_(client), dry_run_(dry_run), out_(out) {}

  // A kind that the cluster doesn't serve has no objects.
  Result<> ForEach(const Selection& selection, const kube::Client::ItemHandler& visit);

  // Asks for the deletion of whatever is not on its way out already.
  Result<> Delete(const Selections& selections);

  // Lifts Berth's finalizers, and leaves others'.
  Result<> Release(const Selections& selections);

  // Waits for all to go, and returns a description of each that has not within `patience`.
  Result<std::vector<std::string>> AwaitGone(const Selections& selections, Duration patience);

 private:
  struct Object {
    api::Kind kind;
    api::ObjectMeta meta;

    std::string Name() const;
  };

  Result<std::vector<Object>> Find(const Selections& selections);

  kube::Loop& loop_;
  kube::Client& client_;
  bool dry_run_;
  std::ostream& out_;
};

}  // namespace berth::cli
