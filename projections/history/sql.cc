#include "projections/history/sql.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include <boost/endian/conversion.hpp>
#include <sqlite3.h>

namespace rollcall::sql {
namespace {

constexpr int kPageBytes = 8192;
constexpr int kSumBytes = sizeof(size_t);
constexpr uint64_t kMostPages = (1 << 25) - 1;
constexpr int kWaitForLockMs = 1000;
constexpr int kWaitForForeignLockMs = 5000;
constexpr const char* kCheckedFiles = "checked";

sqlite3_vfs* plain_system;
const sqlite3_io_methods* plain_file;

// The index also stores values of std::hash. If a new library changes that, no page passes.
size_t sum_of(const void* page, sqlite3_int64 offset) {
  return std::hash<std::string_view>()({static_cast<const char*>(page), kPageBytes - kSumBytes}) +
         static_cast<size_t>(offset);
}

int read_checked(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
  const int result = plain_file->xRead(file, bytes, size, offset);
  if (result != SQLITE_OK || size != kPageBytes) return result;
  const size_t sum = sum_of(bytes, offset);
  return std::memcmp(static_cast<char*>(bytes) + size - kSumBytes, &sum, kSumBytes) == 0
             ? SQLITE_OK
             : SQLITE_CORRUPT;
}

// SQLite zeroes what it deletes, but not the copies that it leaves in a page's unused middle when
// it moves rows to another. See "B-tree Pages" in its file format. Other pages begin with a page's
// number, whose first byte is below 2, given kMostPages.
void zero_unused_middle(unsigned char* page) {
  const bool is_interior = page[0] == 2 || page[0] == 5;
  const bool is_leaf = page[0] == 10 || page[0] == 13;
  if (!is_interior && !is_leaf) return;
  const size_t pointers_end =
      (is_interior ? 12 : 8) + 2 * size_t{boost::endian::load_big_u16(page + 3)};
  const size_t rows_begin = boost::endian::load_big_u16(page + 5);
  if (pointers_end < rows_begin && rows_begin <= kPageBytes)
    std::memset(page + pointers_end, 0, rows_begin - pointers_end);
}

// The end of each page is reserved, and SQLite leaves it to us.
int write_checked(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  if (size == kPageBytes) {
    auto* const page = static_cast<unsigned char*>(const_cast<void*>(bytes));
    zero_unused_middle(page);
    const size_t sum = sum_of(bytes, offset);
    std::memcpy(page + size - kSumBytes, &sum, kSumBytes);
  }
  return plain_file->xWrite(file, bytes, size, offset);
}

int open_checked(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* given) {
  const int result = plain_system->xOpen(plain_system, name, file, flags, given);
  if (result != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return result;
  static const sqlite3_io_methods checked = [&] {
    sqlite3_io_methods methods = *(plain_file = file->pMethods);
    methods.xRead = read_checked;
    methods.xWrite = write_checked;
    return methods;
  }();
  file->pMethods = &checked;
  return result;
}

void register_checked_files() {
  static sqlite3_vfs checked = *(plain_system = sqlite3_vfs_find(nullptr));
  checked.zName = kCheckedFiles;
  checked.xOpen = open_checked;
  sqlite3_vfs_register(&checked, 0);
}

Failure::Cause cause_of(int result) {
  switch (result) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:  // A table or a column is missing.
    case SQLITE_CONSTRAINT:
      return Failure::Cause::kContent;
    case SQLITE_FULL:
      return Failure::Cause::kNoRoom;
    default:
      return Failure::Cause::kOther;
  }
}

void insist(int result, sqlite3* connection) {
  if (result != SQLITE_OK) throw Failure(sqlite3_errmsg(connection), cause_of(result));
}

}  // namespace

void Rows::Release::operator()(sqlite3_stmt* statement) const {
  sqlite3_reset(statement);
  sqlite3_finalize(std::exchange(*spare, statement));
}

bool Rows::next() {
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE)
    insist(result, sqlite3_db_handle(statement_.get()));
  return result == SQLITE_ROW;
}

int64_t Rows::number(int column) const { return sqlite3_column_int64(statement_.get(), column); }

std::string_view Rows::text(int column) const {
  const void* bytes = sqlite3_column_blob(statement_.get(), column);
  return {static_cast<const char*>(bytes),
          static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Rows::bind(int place, int64_t value) { sqlite3_bind_int64(statement_.get(), place, value); }

void Rows::bind(int place, std::string_view value) {
  sqlite3_bind_text64(statement_.get(), place, value.empty() ? "" : value.data(), value.size(),
                      SQLITE_TRANSIENT, SQLITE_UTF8);
}

void Rows::bind(int place, std::span<const std::byte> value) {
  sqlite3_bind_blob64(statement_.get(), place, value.data(), value.size(), SQLITE_TRANSIENT);
}

Database::Database(const std::filesystem::path& file, Mode mode)
    : connection_(nullptr, sqlite3_close_v2) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // It would take a lock at each allocation.
    register_checked_files();
  });
  sqlite3* opened = nullptr;
  const int result =
      sqlite3_open_v2(file.c_str(), &opened,
                      (mode == Mode::kForeign ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                          SQLITE_OPEN_NOMUTEX | (mode == Mode::kCreate ? SQLITE_OPEN_CREATE : 0),
                      mode == Mode::kForeign ? nullptr : kCheckedFiles);
  connection_.reset(opened);
  insist(result, opened);
  sqlite3_busy_timeout(opened, mode == Mode::kForeign ? kWaitForForeignLockMs : kWaitForLockMs);
  script("PRAGMA temp_store = MEMORY");
  if (mode != Mode::kCreate) {
    script("BEGIN");
    return;
  }
  script(("PRAGMA page_size = " + std::to_string(kPageBytes)).c_str());
  int reserved = kSumBytes;
  sqlite3_file_control(opened, "main", SQLITE_FCNTL_RESERVE_BYTES, &reserved);
  script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -6000;"
      "PRAGMA journal_size_limit = 1000000; PRAGMA wal_autocheckpoint = 500; PRAGMA secure_delete "
      "= ON");
}

Database::~Database() {
  for (const auto& [text, statement] : spare_) sqlite3_finalize(statement);
}

void Database::script(const char* statements) {
  insist(sqlite3_exec(connection_.get(), statements, nullptr, nullptr, nullptr), connection_.get());
}

void Database::limit_growth(uint64_t bytes) {
  uint64_t pages = bytes / kPageBytes;
  if (Rows rows = query("PRAGMA page_count"); rows.next())
    pages += static_cast<uint64_t>(rows.number(0));
  script(("PRAGMA max_page_count = " + std::to_string(std::min(pages, kMostPages))).c_str());
}

bool Database::empty_write_ahead_log() {
  sqlite3* const connection = connection_.get();
  sqlite3_busy_timeout(connection, 0);
  const int result =
      sqlite3_wal_checkpoint_v2(connection, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(connection, kWaitForLockMs);
  if (result == SQLITE_BUSY) return false;
  insist(result, connection);
  return true;
}

Rows Database::prepare(const char* statement) {
  sqlite3_stmt*& spare = spare_[statement];
  if (!spare)
    insist(sqlite3_prepare_v2(connection_.get(), statement, -1, &spare, nullptr),
           connection_.get());
  Rows rows;
  rows.statement_ = {std::exchange(spare, nullptr), {&spare}};
  return rows;
}

}  // namespace rollcall::sql
