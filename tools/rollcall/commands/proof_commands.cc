#include "tools/rollcall/commands/proof_commands.h"

#include <future>

#include "core/os/progress.h"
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

uintmax_t bytes_in(const Path& folder) {
  uintmax_t total = 0;
  std::error_code gone;  // Files come and go while the copy is compacted.
  for (std::filesystem::directory_iterator file(folder, gone), end; !gone && file != end;
       file.increment(gone)) {
    const uintmax_t size = file->file_size(gone);
    total += gone ? 0 : size;
  }
  return total;
}

Result<int> backup(Invocation& invocation) {
  const Home target(std::filesystem::absolute(text_at(invocation.args, "dir")).lexically_normal());
  invocation.daemon.set_patience(std::chrono::hours(24));
  auto pending = std::async(std::launch::async, [&] {
    return invocation.daemon.call("backup", {{"dir", target.root()}});
  });
  for (Progress progress("Megabytes copied", 0);
       pending.wait_for(Duration(100)) != std::future_status::ready;) {
    progress.reach(bytes_in(target.log()) / 1'000'000);
  }
  const std::string body = TRY(pending.get());
  invocation.json
      ? print_json(body)
      : say(fmt::format("Copied {} events to {}. It holds the signing key, so keep it private.",
                        dump(at(parse_stored(body), "size")), target.root().string()));
  return 0;
}

}  // namespace

std::vector<Command> proof_commands() {
  const Option earlier_head{"head", "A file with a head saved earlier, which the log must extend."};
  Command exporting =
      command_for("export", "export", "Write a window of the log, with a proof that it is complete",
                  "  rollcall export --since yesterday --until today --out audit\n  rollcall "
                  "export --since 2h --head last-week.head --out audit");
  exporting.with({.key = "out", .description = "A new folder to write into.", .required = true})
      .with(earlier_head)
      .run = export_window;
  return {
      text_command("log_head", "head", "Print the log's signed head, to keep somewhere else",
                   "  rollcall head > today.head"),
      text_command("log_key", "key", "Print the key that checks the log's heads", "  rollcall key"),
      exporting,
      {"verify",
       "Check an export, or the whole live log",
       "  rollcall verify audit --key \"$key\"\n  rollcall verify --head last-week.head",
       {{.key = "dir",
         .description = "An export. Without it, the live log is checked.",
         .positional = "DIR"},
        {"key", "The text that `rollcall key` printed."},
        {"host", "Check this followed host's log instead."},
        earlier_head},
       verify},
      {"backup",
       "Copy the log and its key while the daemon runs",
       "  rollcall backup /mnt/backups/rollcall-monday",
       {{.key = "dir", .description = "A new folder.", .required = true, .positional = "DIR"}},
       backup},
  };
}

}  // namespace rollcall
