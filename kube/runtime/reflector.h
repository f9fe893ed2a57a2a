#pragma once

#include <string>
#include <string_view>

#include "api/codec/value.h"
#include "api/meta.h"
#include "kube/client/client.h"
#include "kube/http/task.h"

namespace berth::kube {

// Which objects of a kind to follow; by default, all. Leaving the selection looks like deletion.
struct Selection {
  std::string ns;
  std::string labels;  // "app=web,tier!=db"
  std::string fields;  // "status.phase!=Failed"
};

// Keeps a subclass's store equal to a collection: lists it, watches from there, resumes a watch
// that ends, and lists again when the server no longer has the history. A custom or recent kind
// that is not installed has no objects, and is looked for until it is.
class Reflector {
 public:
  Reflector(Client& client, const api::Kind& kind, const Selection& selection);
  virtual ~Reflector() = default;

  // Runs until it is cancelled, outlasting every failure.
  Task<> Run();

  // Returns once the store has what was stored before the call. Not while Run is running.
  Task<> CatchUp();

  // Whether the store has had a whole list.
  bool Synced() const { return synced_; }

  // Whether the kind was not installed when it was last listed.
  bool Absent() const { return absent_; }

  const api::Kind& kind() const { return kind_; }

 protected:
  // Set when an object is dropped for lack of room. The list or the watch then fails.
  bool overflowed_ = false;

 private:
  // A list is staged item by item, and then either replaces the store or is discarded.
  virtual void Stage(codec::Value object) = 0;
  virtual void CommitStaged() = 0;
  virtual void DiscardStaged() = 0;
  virtual void Put(codec::Value object) = 0;
  virtual void Remove(codec::Value object) = 0;

  Task<Result<>> List();
  bool IsNotInstalled(const Error& error) const;
  Task<Result<>> Watch(std::chrono::seconds length);
  Task<> AwaitDefinition();
  Task<> Recover(Result<> outcome, int failures);
  Result<> Apply(std::string_view event);

  Client& client_;
  api::Kind kind_;
  Target collection_;
  codec::Document document_;
  std::string version_;  // Where to watch from. Empty while a list is needed.
  bool synced_ = false;
  bool absent_ = false;
  std::string definition_version_;  // The last that was seen while the kind was absent.
  bool has_new_definition_ = false;
};

}  // namespace berth::kube
