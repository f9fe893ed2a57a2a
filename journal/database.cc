#include "journal/database.h"

#include <ranges>

#include <sqlite3.h>

namespace berth::journal {
namespace {

constexpr int kBusyTimeoutMillis = 2000;

// The image has nowhere to write temporary files.
constexpr const char* kSettings = "PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY";

struct ParameterBinder {
  int operator()(int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, index); }
  int operator()(Time value) const { return (*this)(value.time_since_epoch().count()); }
  int operator()(std::string_view value) const {
    // A null pointer would be bound as NULL.
    const char* text = value.empty() ? "" : value.data();
    return sqlite3_bind_text64(statement, index, text, value.size(), SQLITE_STATIC, SQLITE_UTF8);
  }

  sqlite3_stmt* statement;
  int index;
};

}  // namespace

bool Database::Row::IsNull(int column) const {
  return sqlite3_column_type(statement_, column) == SQLITE_NULL;
}

int64_t Database::Row::Integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

double Database::Row::Real(int column) const { return sqlite3_column_double(statement_, column); }

std::string Database::Row::Text(int column) const {
  const auto* text = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return text == nullptr ? "" : std::string(text, sqlite3_column_bytes(statement_, column));
}

Database::Database(const std::filesystem::path& path, Access access) : access_(access) {
  std::error_code ignored;
  const std::filesystem::file_status file = std::filesystem::status(path, ignored);
  if (exists(file) && !is_regular_file(file)) {
    Reject("it is not a regular file");
    return;
  }
  // To SQLite, ":memory:" and "file:x" are not the names of files.
  const std::filesystem::path name = std::filesystem::path(".") / path;
  const int flags =
      access == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  Check(sqlite3_open_v2(name.c_str(), &connection_, flags, nullptr));
  if (status_) sqlite3_busy_timeout(connection_, kBusyTimeoutMillis);
  RunScript(kSettings);
}

void Database::Close() {
  for (sqlite3_stmt* statement : statements_ | std::views::values) sqlite3_finalize(statement);
  statements_.clear();
  if (connection_ != nullptr && !status_) {
    // Closing would copy the log into a file that may be damaged, or not ours.
    sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  }
  sqlite3_close(connection_);  // This rolls back a transaction that failed.
}

void Database::Reject(std::string why) {
  if (status_) status_ = Fail(Error{std::move(why)});
}

void Database::Run(std::string_view sql, const Parameters& parameters, const RowHandler& on_row) {
  sqlite3_stmt* statement = Prepare(sql);
  if (statement == nullptr) return;
  int index = 0;
  for (const Parameter& parameter : parameters) {
    Check(std::visit(ParameterBinder{statement, ++index}, parameter));
  }
  while (status_) {
    const int code = sqlite3_step(statement);
    if (code != SQLITE_ROW) {
      Check(code);
      break;
    }
    if (on_row) on_row(Row(statement));
  }
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

std::optional<int64_t> Database::Integer(std::string_view sql, const Parameters& parameters) {
  std::optional<int64_t> value;
  Run(sql, parameters, [&](const Row& row) {
    if (!row.IsNull(0)) value = row.Integer(0);
  });
  return value;
}

void Database::RunScript(const std::string& statements) {
  if (status_) Check(sqlite3_exec(connection_, statements.c_str(), nullptr, nullptr, nullptr));
}

void Database::Transact(const std::function<void()>& work) {
  Run(access_ == Access::kRead ? "BEGIN" : "BEGIN IMMEDIATE");
  if (status_) work();
  Run("COMMIT");
}

void Database::MoveToMemory() {
  if (!status_) return;
  sqlite3* memory = nullptr;
  sqlite3_open(":memory:", &memory);
  sqlite3_backup* backup = sqlite3_backup_init(memory, "main", connection_, "main");
  const int code = backup == nullptr ? SQLITE_NOMEM : sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  Close();
  connection_ = memory;
  if (code != SQLITE_DONE) Reject(sqlite3_errstr(code));
  RunScript(kSettings);
}

bool Database::HasMoved() const {
  int moved = 0;
  if (status_) sqlite3_file_control(connection_, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Database::Check(int code) {
  if (code != SQLITE_OK && code != SQLITE_DONE) Reject(sqlite3_errmsg(connection_));
}

sqlite3_stmt* Database::Prepare(std::string_view sql) {
  if (!status_) return nullptr;
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  const std::string text(sql);
  sqlite3_stmt* statement = nullptr;
  Check(sqlite3_prepare_v2(connection_, text.c_str(), -1, &statement, nullptr));
  if (statement != nullptr) statements_.emplace(text, statement);
  return statement;
}

}  // namespace berth::journal
