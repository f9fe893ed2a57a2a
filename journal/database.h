#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "base/result.h"

struct sqlite3;
struct sqlite3_stmt;

namespace berth::journal {

// One SQLite connection, for one thread. After a failure statements do nothing, so a caller runs
// several and then looks at status(). Values only ever reach SQL as parameters.
class Database {
 public:
  enum class Access { kRead, kWrite };
  using Parameter = std::variant<int64_t, double, std::string_view, Time, std::nullptr_t>;
  using Parameters = std::vector<Parameter>;

  // Valid during the call that gets it.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    bool IsNull(int column) const;
    int64_t Integer(int column) const;
    double Real(int column) const;
    std::string Text(int column) const;
    Time Moment(int column) const { return Time(Duration(Integer(column))); }

   private:
    sqlite3_stmt* statement_;
  };
  using RowHandler = std::function<void(const Row&)>;

  // To write, it creates a file that is missing.
  Database(const std::filesystem::path& path, Access access);
  ~Database() { Close(); }
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const Result<>& status() const { return status_; }
  void Reject(std::string why);

  void Run(std::string_view sql, const Parameters& parameters = {}, const RowHandler& on_row = {});
  std::optional<int64_t> Integer(std::string_view sql, const Parameters& parameters = {});
  void RunScript(const std::string& statements);

  // All of `work` or none of it, on one snapshot.
  void Transact(const std::function<void()>& work);

  // Goes on with a copy in memory, which even a reader may change.
  void MoveToMemory();

  // Whether the file was renamed or deleted after it was opened.
  bool HasMoved() const;

 private:
  void Check(int code);
  void Close();
  sqlite3_stmt* Prepare(std::string_view sql);

  Access access_;
  sqlite3* connection_ = nullptr;
  std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
  Result<> status_;
};

}  // namespace berth::journal
