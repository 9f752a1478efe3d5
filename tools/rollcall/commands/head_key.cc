#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

Command text_command(std::string_view operation, std::string name, std::string summary,
                     std::string examples) {
  Command command =
      command_for(operation, std::move(name), std::move(summary), std::move(examples));
  command.run = [operation](Invocation& invocation) -> Result<int> {
    say_lines(TRY(invocation.daemon.call(operation, invocation.args)));
    return 0;
  };
  return command;
}

}  // namespace

Command define_head() {
  return text_command("log_head", "head", "Print the log's signed head, to keep somewhere else",
                      "  rollcall head > today.head");
}

Command define_key() {
  return text_command("log_key", "key", "Print the key that checks the log's heads",
                      "  rollcall key");
}

}  // namespace rollcall
