#include "core/harness/harness.h"
#include "tools/rollcall/agent/bridge.h"
#include "tools/rollcall/agent/hook.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/commands/run.h"

namespace rollcall {

std::vector<Command> harness_commands() {
  using Shape = Option::Shape;
  return {
      setup_command(),
      resume_command(),
      {"run",
       "Keep any program on the roll while it runs",
       "  rollcall run -- ./my-agent --task nightly\n  rollcall run --project odin -- make test",
       {{"project", "By default the git repository's name, or else the folder's."},
        {"instance_type", "PS (the default) or MS."},
        {.key = "tags",
         .description = "Labels to find it by.",
         .shape = Shape::kRepeated,
         .alias = "--tag"}},
       run_with_presence,
       true},
      {"mcp",
       "Serve MCP on stdin and stdout, for a harness",
       "  claude mcp add -s user rollcall -- rollcall mcp",
       {{"no_presence", "Do not register, heartbeat and close for the agent.", Shape::kSwitch}},
       [](Invocation& invocation) {
         return run_bridge(invocation.home, !flag_at(invocation.args, "no_presence"));
       }},
      {.name = "hook",
       .summary = "Record one hook payload from stdin, for a harness",
       .examples = "  rollcall hook --harness claude < payload.json",
       .options = {{"harness", harness_choices() + "."}},
       .run = run_hook,
       .never_fails = true},
      {.name = "statusline",
       .summary = "Print Claude Code's status line, and report its context",
       .examples = "  rollcall statusline --chain '~/bin/my-status'",
       .options = {{"chain", "Another status line's command, whose output comes first."}},
       .run = run_status_line,
       .never_fails = true},
  };
}

}  // namespace rollcall
