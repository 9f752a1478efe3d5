// The little of SQLite that the index uses. Every page has a checksum, so damage is always noticed.
// What is deleted leaves no bytes behind once `empty_write_ahead_log` has succeeded.
//
// Whatever goes wrong throws sql::Failure.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>

#include "core/base/id.h"

struct sqlite3;
struct sqlite3_stmt;

namespace rollcall::sql {

struct Failure : std::runtime_error {
  enum class Cause {
    kContent,  // The file does not hold what it should.
    kNoRoom,
    kOther,  // Such as a lock or an I/O error, which may pass.
  };

  explicit Failure(const char* message, Cause cause = Cause::kContent)
      : std::runtime_error(message), cause(cause) {}

  Cause cause;
};

class Database;

// A statement that is running. Its texts last until the next row.
class Rows {
 public:
  bool next();
  int64_t number(int column) const;
  std::string_view text(int column) const;
  Seq seq(int column) const { return {static_cast<uint64_t>(number(column))}; }
  Timestamp time(int column) const { return Timestamp(Duration(number(column))); }

 private:
  friend class Database;
  struct Release {
    sqlite3_stmt** spare;
    void operator()(sqlite3_stmt* statement) const;
  };

  void bind(int place, int64_t value);
  void bind(int place, std::string_view value);
  void bind(int place, std::span<const std::byte> value);
  void bind(int place, Seq seq) { bind(place, static_cast<int64_t>(seq.value)); }
  void bind(int place, Timestamp time) { bind(place, time.time_since_epoch().count()); }

  std::unique_ptr<sqlite3_stmt, Release> statement_;
};

// One connection, for one thread at a time. Readers see what was committed when they began.
class Database {
 public:
  // kForeign reads another program's file, which has no checksums.
  enum class Mode { kRead, kCreate, kForeign };

  Database(const std::filesystem::path& file, Mode mode);
  Database(const Database&) = delete;
  ~Database();

  void script(const char* statements);
  // From its present size. A change that would take more fails for lack of room.
  void limit_growth(uint64_t bytes);
  // Moves it into the main file. False if a reader is in the way; it does not wait for that.
  bool empty_write_ahead_log();

  // `statement` must be a literal: it is prepared once, and known by its address.
  template <class... Values>
  Rows query(const char* statement, const Values&... values) {
    Rows rows = prepare(statement);
    [[maybe_unused]] int place = 0;
    (rows.bind(++place, values), ...);
    return rows;
  }
  template <class... Values>
  void run(const char* statement, const Values&... values) {
    query(statement, values...).next();
  }

 private:
  Rows prepare(const char* statement);

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, sqlite3_stmt*> spare_;
};

}  // namespace rollcall::sql
