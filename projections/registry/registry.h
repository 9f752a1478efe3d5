// Every instance that is not archived: the main fold over the log. Live state, state after a
// restart and state as of a past moment all come from this one `apply`.
#pragma once

#include <array>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "core/base/text_map.h"
#include "projections/registry/instance.h"

namespace rollcall {

// Pointers from a registry are good until its next apply.
class Registry {
 public:
  void apply(const Event& event);

  // Takes these in place of its own, which must have been folded from the same events.
  void replace(const Registry& refolded);

  const Instance* find(std::string_view id) const;
  const Instance* find(const InstanceId& id) const { return find(id.text()); }
  // In no order: sort before showing.
  auto all() const { return instances_ | std::views::join | std::views::values; }
  // Without those that are settled, which after an import may be nearly all.
  auto unsettled() const { return std::views::values(instances_[kUnsettled]); }
  size_t size() const { return instances_[kUnsettled].size() + instances_[kSettled].size(); }

  // The instance that last had this conversation, or this sub-agent of it.
  const Instance* of_session(std::string_view harness, std::string_view session_id,
                             std::string_view agent_id = {}) const;
  // The instance that last ran in this process, sub-agents aside.
  const Instance* of_process(const Process& process) const;
  std::vector<const Instance*> open_subagents(const Instance& parent) const;
  // Whether any instance, archived ones included, has had this identity.
  bool has_known(std::string_view identity) const;

  // A line for the aliases, and two for each instance. Equal registries give equal text.
  std::string save() const;
  static Registry load(std::string_view saved);

 private:
  static constexpr size_t kUnsettled = 0;
  static constexpr size_t kSettled = 1;

  void change(Instance& instance, const Event& event);
  void adopt(const Event& event);
  void put(Instance instance);
  void link(Instance& instance, const Event& event);
  void forget(const Instance& instance);
  const Instance* aliased(const std::string& alias) const;

  std::array<TextMap<Instance>, 2> instances_;
  std::map<std::string, InstanceId> aliases_;
};

}  // namespace rollcall
