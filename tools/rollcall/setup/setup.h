// Bringing one harness's settings files to what they should be.
#pragma once

#include "core/harness/harness.h"
#include "core/home/home.h"

namespace rollcall {

struct SetupMode {
  bool removing = false;
  bool dry_run = false;
  bool no_mcp = false;
};

bool is_installed(const Harness& harness, const Path& user_home);

// {harness, title, files: [{path, result, difference?, reason?, snippet?, take_out?}], left_to_do?,
// warning?, fix?}
Json set_up(const Harness& harness, const Path& user_home, const Home& home, SetupMode mode);

// What a harness's settings hold of rollcall's.
struct Entries {
  bool any = false;
  bool bridge = false;
  std::string missing_program;  // One that they name, and that cannot be run.
};

Entries entries_of(const Harness& harness, const Path& user_home);

}  // namespace rollcall
