#include "tools/rollcall/views/pager.h"

#include <csignal>

#include <sys/wait.h>

#include "core/base/text.h"
#include "core/os/spawn.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Result<int> show_in_pager(const std::string& text, size_t line) {
  std::string pager(trim(variable("PAGER")));
  if (pager.empty() && is_on_path("less")) pager = "less";
  if (pager.empty()) {
    print_raw(text);
    return 0;
  }
  // Colours need -R, whatever else the person has chosen.
  std::string options = (variable("LESS").empty() ? "-FX" : variable("LESS")) + " -R";
  if (line > 0) options += fmt::format(" +{}g", line);
  const Descriptor input = scratch_file(text);
  // $PAGER is a command line, as it is for git and man.
  const int pid = TRY(spawn(
      {{"env", "LESS=" + options, "sh", "-c", "trap : INT; " + pager}, std::nullopt, input.get()}));
  // In a pager, Ctrl-C only stops a search.
  std::signal(SIGINT, SIG_IGN);
  int status = 0;
  waitpid(pid, &status, 0);
  return exit_code_of(status);
}

}  // namespace rollcall
