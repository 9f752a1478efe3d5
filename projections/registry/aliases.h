// Other names for instances. Copies share all that was there at the last `pack`.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/id.h"

namespace rollcall {

class Aliases {
 public:
  using Map = std::map<std::string, InstanceId>;

  Aliases() = default;
  explicit Aliases(Map all) : changes_(std::move(all)) {}

  // The id, or empty. It is good until the next change.
  std::string_view find(const std::string& alias) const;
  Map starting_with(const std::string& prefix) const;

  void set(const std::string& alias, const InstanceId& id) { changes_[alias] = id; }
  void erase(const std::string& alias);
  void pack();

 private:
  struct Entry {
    std::string_view alias;
    std::string_view id;
  };
  struct Block {
    std::vector<Entry> entries;  // By alias.
    std::string text;            // What they point into.
  };

  std::string_view find_packed(std::string_view alias) const;

  std::shared_ptr<const Block> block_ = std::make_shared<Block>();
  Map changes_;  // An empty id hides an entry of the block.
};

}  // namespace rollcall
