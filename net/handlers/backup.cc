#include "net/handlers/backup.h"

#include <fcntl.h>
#include <sys/file.h>

#include "core/audit/erasure.h"
#include "core/home/stamps.h"
#include "eventlog/copy.h"
#include "net/api/replies/audit.h"
#include "net/handlers/proofs.h"

namespace rollcall {
namespace {

// Only what a backup writes, since someone may have put more beside a half copy.
void delete_copy(const Home& backup) {
  std::error_code shown_by_the_next_write;
  for (const Path& path : {backup.signing_key(), backup.backup_head(), backup.config(),
                           backup.head_mark(), backup.stamps(), backup.log()})
    std::filesystem::remove_all(path, shown_by_the_next_write);
}

// Marks the folder as holding a half copy, which is this caller's while the descriptor is open.
Result<Descriptor> claim_folder(const Home& backup) {
  if (!backup.root().is_absolute())
    return invalid("'dir' must be an absolute path").with("field", "dir");
  std::error_code absent;
  if (is_present(backup.root()) && !std::filesystem::is_empty(backup.root(), absent) &&
      !is_present(backup.backup_unfinished())) {
    return invalid("{} is not empty{}; name a new folder", backup.root().string(),
                   is_present(backup.backup_head()) ? ": it holds a finished backup" : "")
        .with("field", "dir");
  }
  TRY(backup.prepare());
  Descriptor mark(open(backup.backup_unfinished().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!mark) return system_failure("write in " + backup.root().string());
  if (flock(mark.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return invalid("Another backup is being made in {}", backup.root().string())
        .with("field", "dir");
  }
  return mark;
}

Status copy_log(const Ledger& ledger, const SigningKey& key, const Home& backup, Seq last,
                const std::string& head) {
  constexpr uint64_t kMostWriteAheadBytes = 32 * limits::kMiB;
  const std::unique_ptr<Log> copy = TRY(Log::open({backup.log(), backup.head_mark()}));
  // Its latest events are there unpacked too, for a while.
  const uint64_t stored = ledger.log().stored_bytes();
  TRY(copy->check_room("The backup", stored + std::min(3 * stored, kMostWriteAheadBytes)));
  Status may_go_on = ok();
  const Status copied = copy_events(ledger.log(), *copy, last, [&](Seq) {
    may_go_on = ledger.is_closing() ? stopping() : Worker::is_still_wanted();
    if (may_go_on) may_go_on = copy->check_room("The rest of the backup", 0);
    return may_go_on.has_value();
  });
  TRY(may_go_on);
  TRY(copied);
  if (TRY(sign_head(*copy, key, last)) != head)
    return damage("its events do not have its stored root");
  // It may have both the words, and erased lines without their log_erased.
  if (ledger.log().last_erasure() > last) return erased_meanwhile();
  return ok();
}

Result<std::string> copy_home(const Home& home, const Ledger& ledger, const SigningKey& key,
                              const Home& backup, Seq last) {
  const std::string head = TRY(sign_head(ledger.log(), key, last));
  TRY(copy_log(ledger, key, backup, last, head));
  // The head before the key: it is what stops a daemon from being run on the backup itself.
  TRY(write_file(backup.backup_head(), head));
  TRY(write_file(backup.signing_key(), key.text() + "\n"));
  if (const Result<std::string> config = read_file(home.config()))
    TRY(write_file(backup.config(), config.value()));
  TRY(Stamps(home).copy_to(Stamps(backup), last.value));
  // A caller that was killed takes it for unfinished, and may run it again.
  TRY(Worker::is_still_wanted());
  return encode(api::BackupReply{backup.root(), last.value, head});
}

}  // namespace

Result<std::string> write_backup(const Home& home, const Ledger& ledger, const SigningKey& key,
                                 const Home& backup, Seq last) {
  const Descriptor claim = TRY(claim_folder(backup));
  delete_copy(backup);
  Result<std::string> reply = copy_home(home, ledger, key, backup, last);
  if (!reply) delete_copy(backup);
  if (reply || !is_present(backup.log())) remove_quietly(backup.backup_unfinished());
  return reply;
}

}  // namespace rollcall
