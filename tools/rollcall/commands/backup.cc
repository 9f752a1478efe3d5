#include "net/api/operations/backup.h"

#include <future>

#include "core/os/progress.h"
#include "net/api/replies/audit.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct BackupOptions {
  std::string dir;
};
BOOST_DESCRIBE_STRUCT(BackupOptions, (), (dir))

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
  const Home target(
      std::filesystem::absolute(invocation.peek<BackupOptions>().dir).lexically_normal());
  invocation.daemon.set_patience(std::chrono::hours(24));
  auto pending = std::async(std::launch::async, [&] {
    return invocation.daemon.call(api::backup(), {.dir = target.root()});
  });
  for (Progress progress("Megabytes copied", 0);
       pending.wait_for(Duration(100)) != std::future_status::ready;) {
    progress.reach(bytes_in(target.log()) / 1'000'000);
  }
  const std::string body = TRY(pending.get());
  if (invocation.json) {
    print_json(body);
  } else {
    say(fmt::format("Copied {} events to {}. It holds the signing key, so keep it private.",
                    decode<api::BackupReply>(body).size, target.root().string()));
  }
  return 0;
}

}  // namespace

Command define_backup() {
  return {"backup",
          "Copy the log and its key while the daemon runs",
          "  rollcall backup /mnt/backups/rollcall-monday",
          {{.key = "dir", .description = "A new folder.", .required = true, .positional = "DIR"}},
          backup};
}

}  // namespace rollcall
