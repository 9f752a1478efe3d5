// What in a harness's settings keeps rollcall's hooks from running, if it is started here.
#pragma once

#include <set>

#include "core/harness/harness.h"
#include "core/os/files.h"

namespace rollcall {

// JSON or TOML. Null if it cannot be read.
Json read_harness_settings(const Path& path);
Path without_links(const Path& path);

std::optional<Obstacle> find_switched_off(const Harness& harness, const HarnessFiles& files,
                                          bool has_managed_hooks);
// What keeps managed hooks, in the files of the system at `root`, from running for everyone.
std::optional<Obstacle> find_against_managed(const Harness& harness, const HarnessFiles& files,
                                             const Path& root);

// For a harness that runs only the hooks that a person has trusted.
std::set<std::string_view> trusted_events(const Harness& harness, const HarnessFiles& files);
std::optional<Obstacle> find_untrusted(const Harness& harness, const HarnessFiles& files);

}  // namespace rollcall
