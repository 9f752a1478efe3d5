// Every instance that is not archived: the main fold over the log. Live state, state after a
// restart and state as of a past moment all come from this one `apply`.
#pragma once

#include <array>
#include <functional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "core/base/text_map.h"
#include "projections/registry/aliases.h"
#include "projections/registry/instance.h"
#include "projections/registry/packed_instances.h"
#include "projections/registry/plan_limits.h"

namespace rollcall {

// An instance is settled when it is closed, and nothing more will become of it unless it is resumed
// or archived. After an import nearly all are, so they are kept packed, and unpacked on demand.
//
// Pointers from a registry are good until it next changes or is packed. Only one thread may use it,
// even to read, but a copy costs little for what is packed.
class Registry {
 public:
  using References = std::vector<std::reference_wrapper<const Instance>>;

  void apply(const Event& event);

  // Takes these in place of its own, which must have been folded from the same events.
  void replace(const Registry& refolded);

  const Instance* find(std::string_view id) const;
  const Instance* find(const InstanceId& id) const { return find(id.text()); }
  size_t size() const;

  // These are in no order: sort before showing.
  auto unsettled() const { return std::views::values(instances_[kUnsettled]); }
  void for_each_settled(const std::function<void(const InstanceSummary&)>& visit) const;
  References unsettled_and(const std::function<bool(const InstanceSummary&)>& is_wanted) const;
  // It unpacks everything, so it is for rare requests.
  References all() const;

  // The instance that last had this conversation, or this sub-agent of it.
  const Instance* of_session(std::string_view harness, std::string_view session_id,
                             std::string_view agent_id = {}) const;
  // The instance that last ran in this process, sub-agents aside.
  const Instance* of_process(const Process& process) const;
  std::vector<const Instance*> open_subagents(const Instance& parent) const;
  // Whether any instance, archived ones included, has had this identity.
  bool has_known(std::string_view identity) const;

  const PlanLimits& plan_limits() const { return plan_limits_; }

  // Saves memory, and changes no answer. It takes time for every settled instance.
  void pack();
  bool is_worth_packing() const;

  // A line for the aliases, one for the limits, and two for each instance. Equal registries give
  // equal text.
  std::string save() const;
  static Registry load(std::string_view saved);
  // As `load`, `replace` and `save` would, in a small part of the time.
  static std::string replace_in_saved(std::string_view saved, std::span<const Instance> refolded);

 private:
  static constexpr size_t kUnsettled = 0;
  static constexpr size_t kSettled = 1;

  // False if there is no such instance.
  template <class Edit>
  bool edit(std::string_view id, const Edit& how);
  void archive(std::string_view id);
  void tell_parent(const InstanceId& parent_id, const events::Usage* usage);
  void change(Instance& instance, const Event& event);
  void adopt(const Event& event);
  void put(Instance instance);
  const Instance* find_unpacked(std::string_view id) const;
  void link(Instance& instance, const Event& event);
  void forget(const Instance& instance);
  const Instance* aliased(const std::string& alias) const;

  std::array<TextMap<Instance>, 2> instances_;
  PackedInstances packed_;  // The rest of the settled.
  Aliases aliases_;
  PlanLimits plan_limits_;
};

}  // namespace rollcall
