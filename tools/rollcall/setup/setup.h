// Bringing one harness's settings files to what they should be.
#pragma once

#include "core/harness/harness.h"
#include "core/home/home.h"

namespace rollcall {

struct SetupMode {
  bool removing = false;
  bool dry_run = false;
};

bool is_installed(const Harness& harness, const Path& user_home);

// {harness, title, files: [{path, result, difference?, reason?, snippet?}], left_to_do?, warning?}
Json set_up(const Harness& harness, const Path& user_home, const Home& home, SetupMode mode);

}  // namespace rollcall
