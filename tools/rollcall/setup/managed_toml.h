// rollcall's hooks in an administrator's TOML file. It is edited as text, so that its comments and
// layout survive, and each line of ours ends with a mark.
#pragma once

#include "tools/rollcall/setup/settings_edits.h"

namespace rollcall {

Result<std::string> add_toml_hooks(const std::string& text, const Installation& installation);
Result<std::string> remove_toml_hooks(const std::string& text, const Installation& installation);

}  // namespace rollcall
