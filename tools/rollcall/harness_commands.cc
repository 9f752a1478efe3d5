#include "tools/rollcall/bridge.h"
#include "tools/rollcall/command.h"
#include "tools/rollcall/run.h"

namespace rollcall {

std::vector<Command> harness_commands() {
  using Shape = Option::Shape;
  return {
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
  };
}

}  // namespace rollcall
