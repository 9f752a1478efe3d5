// Instances as a table, with those that need a person first.
#pragma once

#include "projections/registry/instance_reply.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

inline bool is_subagent(const InstanceReply& instance) { return !instance.agent_id.empty(); }
ShownAs shown_as(const InstanceReply& instance);
Need need_of(const InstanceReply& instance);
// Those that need a person, in the order in which to visit them.
std::vector<InstanceReply> queue_of(std::vector<InstanceReply> instances);
// Whether `resume --all` is likely to bring it back.
inline bool is_wanted_back(const InstanceReply& one) {
  return shown_as(one) == ShownAs::kLost && !one.one_shot;
}

// What it is shown as, and for how long it has been so or, if it is working, has made no progress.
Cell state_cell(const InstanceReply& instance);
Cell context_cell(const InstanceReply& instance);
Cell cost_cell(const InstanceReply& instance);
// Why it has stopped. Empty if it has not, or nothing says why.
std::string ending_of(const InstanceReply& instance);

// Leaves out the closed, and sub-agents that have ended.
void keep_open_and_lost(std::vector<InstanceReply>& instances);
// By urgency, with sub-agents under their parent. It does not change when one merely reports.
void arrange(std::vector<InstanceReply>& instances);

// It fits `width`, unless that is 0.
std::string instance_table(const std::vector<InstanceReply>& instances, size_t width);
// Such as "2 waiting, 5 working".
std::string instance_counts(const std::vector<InstanceReply>& instances);

}  // namespace rollcall
