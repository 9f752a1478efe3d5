// Instances across hosts.
#pragma once

#include <vector>

#include "net/engine/context.h"

namespace rollcall {

inline constexpr std::string_view kAllHosts = "all";
bool asks_for_all_hosts(const Json& args);

// This host's first.
std::vector<std::shared_ptr<Ledger>> every_ledger(const Context& context);

bool is_silent(const Context& context, const FollowedHost& host);
// As this host should show it: stale, if its own host has gone silent.
Instance seen_from_here(const Context& context, const Ledger& ledger, Instance instance);

// Another host's instances as of a time. One that was active then, in a log that had been quiet for
// longer than `stale_after`, had lost its daemon.
Result<std::vector<Instance>> past_of_other_host(const Ledger& ledger, Timestamp as_of,
                                                 Duration stale_after);

// Every host's instances, with `local` for this one's, and one that was taken over shown once.
std::vector<Instance> whole_fleet(const Context& context, const Registry& local);

void handle_hosts(Context& context, const Request& request);

}  // namespace rollcall
