// The folder that holds everything rollcall stores. docs/storage.md describes each entry.
#pragma once

#include <optional>
#include <string>

#include "core/os/files.h"

namespace rollcall {

class Home {
 public:
  // `flag`, else $ROLLCALL_HOME, else $XDG_STATE_HOME/rollcall, else ~/.local/state/rollcall.
  // With $ROLLCALL_GUEST it is a guest's instead, which holds only what waits for the host's
  // daemon.
  static Result<Home> locate(const std::string& flag);
  explicit Home(Path root) : root_(std::move(root)) {}

  bool is_guest() const { return !guest_folder_.empty(); }
  // For whatever would run or stop a daemon on it.
  Status check_not_guest() const;
  // Keeps the host's folder in a guest's home, for programs that a harness starts without our
  // variable.
  Status remember_host() const;

  const Path& root() const { return root_; }
  Path log() const { return root_ / "log"; }
  Path head_mark() const { return root_ / "head-mark"; }
  Path snapshots() const { return root_ / "snapshots"; }
  Path index() const { return root_ / "index"; }
  Path signing_key() const { return root_ / "signing-key"; }
  Path socket() const { return (is_guest() ? guest_folder_ : root_) / "socket"; }
  Path guest_socket() const { return root_ / "guest" / "socket"; }
  Path place() const { return root_ / "place"; }  // Where the last daemon ran.
  Path endpoint() const { return root_ / "endpoint"; }
  Path token() const { return root_ / "token"; }
  Path read_token() const { return root_ / "read-token"; }
  Path lock() const { return root_ / "lock"; }
  Path config() const { return root_ / "config.toml"; }
  Path spool() const { return root_ / "spool"; }
  Path backup_head() const { return root_ / "backup-head"; }  // Only in a backup.
  // Only in a backup that is being made, or was cut short.
  Path backup_unfinished() const { return root_ / "backup-unfinished"; }
  Path hosts() const { return root_ / "hosts"; }
  Path erasing() const { return root_ / "erasing"; }        // The seqs of an erasure under way.
  Path aged() const { return root_ / "aged"; }              // How far keep_words_for has got.
  Path clock() const { return root_ / "clock"; }            // How the two clocks last stood.
  Path unfinished() const { return root_ / "unfinished"; }  // A restore or repair under way.
  Path daemon_log() const { return root_ / "daemon.log"; }
  Path dashboard_link() const { return root_ / "dashboard.html"; }
  Path notified() const { return root_ / "notified"; }  // How far notices have been given.
  Path looked() const { return root_ / "looked"; }  // How far unseen turns have been looked for.
  Path jumps() const { return root_ / "jumps"; }    // Where `jump` has been in this round.
  // Marks a log that was begun with replies recorded by default.
  Path replies_mark() const { return root_ / "records-replies"; }
  // And one that was begun with calls' arguments recorded by default.
  Path arguments_mark() const { return root_ / "records-arguments"; }
  Path stamps() const { return root_ / "stamps"; }
  Path setups() const { return root_ / "setups"; }
  Path surveyed() const { return root_ / "surveyed"; }  // Transcripts held against the log.
  Path launch() const { return root_ / "launch"; }      // The last daemon's flags, for a restart.
  Path stopped() const { return root_ / "stopped"; }    // While it exists, clients start no daemon.

  // Creates the folder if need be, for its owner alone.
  Status prepare() const;
  // The first of the things that a daemon needs to which permissions bar the way, if any.
  std::optional<Path> barred_path() const;
  // On its disk. Nothing if that cannot be found out.
  std::optional<uintmax_t> free_bytes() const;

  // Held for as long as the descriptor is open. If another process has it, the error says which,
  // and has the detail "pid".
  Result<Descriptor> take_lock() const;
  // The pid of the daemon that holds the lock: 0 if it has yet to write it, nothing if none does.
  std::optional<int> lock_holder() const;

  // The token in that file, which is made if there is none.
  static Result<std::string> token_in(const Path& file);

 private:
  Path root_;
  Path guest_folder_;
};

}  // namespace rollcall
