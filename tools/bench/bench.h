// rollcall-bench: the measurements that Node would be too slow for. Each command prints one JSON
// object, and throws if anything is amiss.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace rollcall::bench {

// From this context_percent on, a heartbeat may also append a checkpoint. Staying under it keeps
// one request to one event.
inline constexpr unsigned kCheckpointPercent = 80;

// "name=value ... [-- command ...]"
struct Arguments {
  std::map<std::string, std::string> named;
  std::vector<char*> command;  // Ends with a null pointer.

  const std::string& text(const std::string& name) const;
  double number(const std::string& name) const { return std::stod(text(name)); }
  uint64_t count(const std::string& name) const { return std::stoull(text(name)); }
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Prints the count, rate and percentiles of operations that took `seconds` all together.
void print_latencies(std::vector<double> latencies, double seconds);
// Passes on the result of a system call, unless it failed.
long checked(long result, const char* action);
int connect_to_loopback(uint64_t port);
void write_all(int descriptor, const std::string& bytes);

void load(
    const Arguments& args);  // protocol port connections seconds ids work [token folder requests]
void replay(const Arguments& args);          // port token [seconds]
void append(const Arguments& args);          // file seconds
void time_runs(const Arguments& args);       // runs input -- command
void fill(const Arguments& args);            // home instances events ids
void fill_with_work(const Arguments& args);  // home events days
void scan(const Arguments& args);            // home
void compact(const Arguments& args);         // home

}  // namespace rollcall::bench
