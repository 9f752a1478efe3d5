// Instances as a table, with those that need a person first.
#pragma once

#include "projections/registry/instance.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

ShownAs shown_as(const Json& instance);
// What it is shown as, and for how long it has been so or, if it is working, has made no progress.
Cell state_cell(const Json& instance);
Cell context_cell(const Json& instance);

// Leaves out the closed, and sub-agents that have ended.
void keep_open_and_lost(Json::array_t& instances);
// By urgency, with sub-agents under their parent. It does not change when one merely reports.
void arrange(Json::array_t& instances);

// It fits `width`, unless that is 0.
std::string instance_table(const Json::array_t& instances, size_t width);
// Such as "2 waiting, 5 working".
std::string instance_counts(const Json::array_t& instances);

}  // namespace rollcall
