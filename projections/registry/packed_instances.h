// Instances that are seldom looked at, in a fraction of the memory. Copies share one block of
// bytes, which never changes. Even reading may write to a copy, so each belongs to one thread.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "projections/registry/instance.h"

namespace rollcall {

// What can be asked of a settled instance without unpacking it. It points into its registry.
struct InstanceSummary {
  std::string_view id;
  std::string_view project_key;
  std::string_view agent_id;
  Timestamp last_heartbeat;
  Timestamp closed_at;
  Timestamp quiet_since;
  Timestamp last_progress;  // The epoch if it has made none.
  InstanceState state = InstanceState::kUnknown;
  bool is_imported = false;
  bool was_cleared = false;
};
InstanceSummary summary_of(const Instance& instance);

class PackedInstances {
 public:
  size_t size() const { return block_->entries.size() - taken_count_; }
  // How many a `pack` would free the memory of.
  size_t slack() const { return unpacked_.size() + taken_count_; }

  // The instance stays unpacked, at the same address, until it is taken or the next `pack`.
  const Instance* find(std::string_view id) const;
  // A copy that is not kept.
  std::optional<Instance> unpack(std::string_view id) const;
  std::optional<Instance> take(std::string_view id);
  void for_each_summary(const std::function<void(const InstanceSummary&)>& visit) const;

  // Adds these, which it must not have. Nothing remains of those that were taken.
  void pack(const std::vector<const Instance*>& more);

 private:
  struct Entry {
    InstanceSummary summary;
    std::string_view bytes;
  };
  struct Block {
    std::vector<Entry> entries;  // By id.
    std::string text;            // What their views point into.
  };

  std::optional<size_t> place_of(std::string_view id) const;
  Instance unpack_at(size_t place) const;

  std::shared_ptr<const Block> block_ = std::make_shared<Block>();
  std::vector<bool> taken_;  // One for each entry.
  size_t taken_count_ = 0;
  mutable std::map<size_t, Instance> unpacked_;
};

}  // namespace rollcall
