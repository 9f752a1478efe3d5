// Instances, as the terminal shows them.
#pragma once

#include <string>

#include "core/json/json.h"

namespace rollcall {

bool waits_for_a_person(const Json& instance);

std::string instance_table(const Json::array_t& instances);
// The table, and a line of counts.
std::string instance_list(const Json& reply);
std::string instance_counts(const Json& reply);
std::string instance_sheet(const Json& instance);

}  // namespace rollcall
