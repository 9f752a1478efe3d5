#include "net/api/replies/brief.h"

#include "core/base/text.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Command define_brief() {
  const auto show = [](const api::BriefReply& reply) {
    say_lines(reply.brief);
    if (!reply.resume_command.empty())
      say_lines("\n## To resume\n    " + printable(reply.resume_command));
    if (reply.resume_command.empty() && !reply.sandbox_command.empty())
      say_lines("\n## To resume, inside its sandbox\n    " + printable(reply.sandbox_command));
  };
  return command_for("get_brief", "brief", "Show what is needed to go on with a conversation",
                     "  rollcall brief 8f4a2b", showing<api::BriefReply>(show));
}

}  // namespace rollcall
