// Claude Code's hook vocabulary, which others have taken up.
#pragma once

#include "core/harness/hook_call.h"

namespace rollcall {

// An editor puts what is open or selected in it before what was typed, and Claude Code its
// reminders.
std::string_view without_editor_tags(std::string_view prompt);

std::optional<HookCall> read_claude_hook(const Json& payload);
Json claude_context_output(const Json& payload, const std::string& text);

}  // namespace rollcall
