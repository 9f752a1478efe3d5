// What the running process measures of itself. Unlike the log's counters, these start from zero.
#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <vector>

#include "core/base/meters.h"
#include "net/api/operation.h"

namespace rollcall {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

inline constexpr auto kDelayBounds =
    std::to_array<double>({0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1, 5});
inline constexpr auto kBatchBounds = std::to_array<double>({1, 4, 16, 64, 256, 1024, 4096});
inline constexpr auto kStatusClasses = std::to_array<std::string_view>({"2xx", "4xx", "5xx"});

struct CommitMeasurements {
  Histogram wait_seconds{kDelayBounds};  // Of each batch's first write, until the writer has it.
  Histogram sync_seconds{kDelayBounds};
  Histogram batch_events{kBatchBounds};
};

struct Measurements {
  // `operation` is null for MCP, the dashboard's files, and requests refused before routing.
  void count_request(const Operation* operation, int status, double seconds) {
    const auto row =
        operation ? static_cast<size_t>(operation - operations().data()) : requests.size() - 1;
    ++requests[row].counts[status < 400 ? 0 : status < 500 ? 1 : 2];
    request_seconds.add(seconds);
  }

  // In the order of the operation table, and then the rest.
  std::vector<Counter> requests{operations().size() + 1, Counter(kStatusClasses)};
  Histogram request_seconds{kDelayBounds};
  std::function<size_t()> connections = [] { return 0; };
  double lock_seconds = 0;
  uint64_t unread_records = 0;   // In harnesses' own files.
  uint64_t unshown_notices = 0;  // Since the last one that was shown.
};

}  // namespace rollcall
