// Reports that wait for the daemon: one file each, named so that they sort in order.
#pragma once

#include <string>
#include <vector>

#include "core/events/types.h"
#include "core/home/home.h"

namespace rollcall {

class Spool {
 public:
  static constexpr size_t kCapacity = 10'000;
  static constexpr std::string_view kUnusable = ".unusable";

  struct Entry {
    Json report;      // Past the privacy gate, with its request_id and occurred_at.
    Process process;  // As it was then: by now its pid may be another's.
  };

  explicit Spool(const Home& home) : folder_(home.spool()) {}

  // Oldest first.
  std::vector<std::string> names(std::string_view extension = ".json") const;
  bool is_empty() const;
  // When a file last came or went, by the wall clock. 0 if there is no folder.
  std::optional<int64_t> changed_ns() const;
  // Past the capacity, it only counts the loss.
  Status add(const Entry& entry, std::string_view request_id) const;
  Result<Entry> read(const std::string& name) const;
  void remove(const std::string& name) const;
  // Takes an unusable file out of the queue, and keeps it for a person to look at.
  void set_aside(const std::string& name) const;
  // Those, and the drafts of hooks that were killed, with when each was written.
  std::map<std::string, Timestamp> leftovers() const;

  enum class Loss : char { kOverflow = '.', kRefused = 'r' };
  Status count_loss(Loss loss) const;
  // What has been lost, by cause. The count is frozen until it is forgotten, and later losses start
  // a new one.
  std::vector<events::LogGap> freeze_losses() const;
  void forget_losses() const;

 private:
  Path folder_;
};
BOOST_DESCRIBE_STRUCT(Spool::Entry, (), (report, process))

// Takes out of a report the field that it was refused for, so that a daemon older than the hook can
// record the rest. False if the report would mean something else without it, or has no such field.
bool drop_refused_field(Json& report, const Error& refusal);

}  // namespace rollcall
