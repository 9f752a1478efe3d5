#include "core/harness/harness.h"
#include "tools/rollcall/agent/bridge.h"
#include "tools/rollcall/agent/hook.h"

namespace rollcall {
namespace {

struct McpOptions {
  bool no_presence = false;
};
BOOST_DESCRIBE_STRUCT(McpOptions, (), (no_presence))

}  // namespace

Command define_hook() {
  return {.name = "hook",
          .summary = "Record one hook payload from stdin, for a harness",
          .examples = "  rollcall hook --harness claude < payload.json",
          .options = {{"harness", harness_choices() + "."},
                      {"managed",
                       "An administrator set this hook up, and the user's own may repeat it.",
                       Option::Shape::kSwitch},
                      {"deliver",
                       "Instead, send what waits in this sandbox to the host. Hooks see to this.",
                       Option::Shape::kSwitch}},
          .run = run_hook,
          .never_fails = true};
}

Command define_mcp() {
  return {"mcp",
          "Serve MCP on stdin and stdout, for a harness",
          "  claude mcp add -s user rollcall -- rollcall mcp",
          {{"no_presence", "Do not register, heartbeat and close for the agent.",
            Option::Shape::kSwitch}},
          [](Invocation& invocation) {
            return run_bridge(invocation.home, !invocation.peek<McpOptions>().no_presence);
          }};
}

Command define_statusline() {
  return {.name = "statusline",
          .summary = "Print Claude Code's status line, and report its context and limits",
          .examples = "  rollcall statusline --chain '~/bin/my-status'",
          .options = {{"chain", "Another status line's command, whose output comes first."}},
          .run = run_status_line,
          .never_fails = true};
}

}  // namespace rollcall
