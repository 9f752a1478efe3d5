#include "tools/rollcalld/recovery.h"

#include <fstream>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/home/stamps.h"
#include "core/json/json.h"
#include "core/os/clock.h"
#include "core/os/progress.h"
#include "eventlog/copy.h"
#include "eventlog/head_mark.h"
#include "net/engine/log_key.h"
#include "net/fleet/fetch.h"

namespace rollcall {
namespace {

namespace fs = std::filesystem;
using Mode = LogOptions::Mode;

LogOptions log_in(const Home& home, Mode mode = Mode::kWrite) {
  return {home.log(), home.head_mark(), mode};
}
void tell(std::string_view line) { fmt::print("{}\n", printable(line)); }

// A home within the home, in which a new log is built until it is whole.
class Workshop {
 public:
  explicit Workshop(const Home& home) : home_(home), inner_(home.unfinished()) { discard(); }
  Workshop(const Workshop&) = delete;
  ~Workshop() { discard(); }

  const Home& inner() const { return inner_; }

  Result<std::unique_ptr<Log>> open() const {
    TRY(inner_.prepare());
    return Log::open({.folder = inner_.log(), .mark = inner_.head_mark(), .rebinding = true});
  }

  // The log must be closed. A crash on the way leaves a log with no key, which then gets a new one.
  void move_in() const {
    const bool new_key = is_present(inner_.signing_key());
    if (new_key) remove_quietly(home_.signing_key());
    fs::rename(inner_.head_mark(), home_.head_mark());
    fs::rename(inner_.log(), home_.log());
    if (new_key) fs::rename(inner_.signing_key(), home_.signing_key());
    fs::remove_all(home_.snapshots());
    fs::remove_all(home_.index());
  }

 private:
  void discard() const {
    std::error_code ignored;
    fs::remove_all(inner_.root(), ignored);
  }

  const Home& home_;
  const Home inner_;
};

Status copy_with_progress(const Log& from, Log& to, Seq last) {
  Progress progress("Copying events", last == Range().last ? 0 : last.value);
  return copy_events(from, to, last, [&](Seq done) {
    progress.reach(done.value);
    return true;
  });
}

bool has_root(const Log& log, Seq last, const Hash& root) {
  if (log.last() < last) return false;
  const Result<Hash> found = merkle::root_of(last.value, log.nodes());
  return found && found.value() == root;
}

// Null if nothing at all can be read.
std::unique_ptr<Log> open_for_salvage(const Home& home, const Home& workshop) {
  auto log = Log::open(log_in(home, Mode::kSalvage));
  if (!log && is_present(home.log())) {
    const Path copy = workshop.root() / "catalogued";
    fs::copy(home.log(), copy, fs::copy_options::recursive);
    if (rebuild_catalogue(copy)) log = Log::open({copy, {}, Mode::kSalvage});
  }
  return log ? std::move(log).value() : nullptr;
}

// Events past the damage cannot stay in the log, which has no gaps, but they need not vanish.
uint64_t save_stragglers(const Log& damaged, Seq after, Seq last, const Path& file) {
  std::ofstream out;
  uint64_t count = 0;
  for (Seq next = after.next(); next <= last; next = next.next()) {
    static_cast<void>(damaged.scan({next, last}, [&](Seq seq, std::string_view line) {
      if (count++ == 0) out.open(file);
      out << line << '\n';
      next = seq;
      return true;
    }));
  }
  return count;
}

// What is known of a log before it is repaired.
struct Survey {
  std::optional<HeadMark> mark;
  std::optional<HeadMark> end;  // Only if it opens as it should.
  std::string complaint;        // Empty if nothing is wrong so far.
};

Result<Survey> survey(const Home& home) {
  Survey found;
  if (const auto mark = read_head_mark(log_in(home))) found.mark = mark.value();
  const Result<std::unique_ptr<Log>> log = Log::open(log_in(home, Mode::kRead));
  if (!log && !flag_at(log.error().details, "damaged")) return log.error();
  const Status sound = log ? log.value()->check_files() : log.error();
  if (!sound) found.complaint = sound.error().message;
  if (!log) return found;
  const Seq last = log.value()->last();
  if (const auto root = merkle::root_of(last.value, log.value()->nodes()))
    found.end = {last, root.value()};
  return found;
}

void tell_loss(Seq kept, Seq known, uint64_t stragglers, const Path& attic) {
  if (known > kept) {
    tell(
        fmt::format("Lost from the log: {} events, seq {} to {}, and any from the last second "
                    "before the damage.",
                    known.value - kept.value, kept.value + 1, known.value));
  } else {
    tell("No event is known to be lost, but those of the last second before the damage may be.");
  }
  if (stragglers > 0)
    tell(fmt::format("{} of them could still be read, and are in {}.", stragglers,
                     (attic / "stragglers.ndjson").string()));
  tell("The log has a new origin and key: give auditors the output of `rollcall key` again.");
}

struct Lineage {
  std::string old_origin;  // That the events were signed under.
  std::string host;        // To name the new origin after.
};

// Into a home that has no log. Nothing is left there unless it succeeds.
Status restore(const Home& home, std::string_view cause,
               const std::function<Result<Lineage>(Log& empty)>& source) {
  TRY(home.prepare());
  const Descriptor lock = TRY(home.take_lock());
  if (is_present(home.log())) {
    return invalid(
        "{} has a log already. Restore into an empty home, or move its log folder away first",
        home.root().string());
  }
  const Workshop workshop(home);
  std::unique_ptr<Log> log = TRY(workshop.open());
  const auto [old_origin, host] = TRY(source(*log));
  const Seq restored = log->last();
  TRY(begin_new_history(workshop.inner(), *log, host, Clock().wall(),
                        {.cause = std::string(cause), .old_origin = old_origin}));
  TRY(rebind_erasures(*log, restored));
  log.reset();
  workshop.move_in();
  tell(fmt::format("Restored {} events into {}.", restored.value, home.root().string()));
  tell("Any words that were erased later than that are back: erase them again.");
  tell("The log has a new origin and key: give auditors the output of `rollcall key` again.");
  return ok();
}

}  // namespace

Status restore_backup(const Home& home, std::string_view host, const Home& backup) {
  const Result<SigningKey> key = SigningKey::parse(read_trimmed(backup.signing_key()));
  const Result<std::string> note = read_file(backup.backup_head());
  if (!key || !note)
    return invalid("{} is not a whole backup: make one with `rollcall backup DIR`",
                   backup.root().string());
  const Head head = TRY(key.value().verifier().open(note.value()));
  TRY(restore(home, "restore", [&](Log& log) -> Result<Lineage> {
    const std::unique_ptr<Log> source = TRY(Log::open(log_in(backup, Mode::kRead)));
    TRY(copy_with_progress(*source, log, {head.size}));
    if (!has_root(log, {head.size}, head.root))
      return invalid("The backup's events are not the ones that its head signed");
    TRY(check_erasures(log));
    return Lineage{head.origin, std::string(host)};
  }));
  if (is_present(backup.config()) && !is_present(home.config()))
    fs::copy_file(backup.config(), home.config());
  return Stamps(backup).copy_to(Stamps(home), head.size);
}

Status restore_from_nats(const Home& home, const Config& config, const std::string& lost_host) {
  return restore(home, "restore_from_nats", [&](Log& log) -> Result<Lineage> {
    const Fetched fetched = TRY(fetch_log(config.fleet, lost_host, log));
    tell("The stream's events verify under the key " + fetched.key);
    if (!fetched.warning.empty())
      tell(fmt::format("It has more after event {}, which was refused. {}.", log.last().value,
                       fetched.warning));
    if (!fetched.other_origins.empty())
      tell(fmt::format(
          "Other logs have had that name. To restore one of those instead, give its origin: {}",
          join(fetched.other_origins, ", ")));
    if (fetched.host != config.host_name)
      tell("To take that host's place, start the daemon with --host-name " +
           shell_quote(fetched.host));
    return Lineage{fetched.origin, fetched.host};
  });
}

Status repair(const Home& home, std::string_view host) {
  if (!is_present(home.log()) && !is_present(home.head_mark()))
    return invalid("{} has no log to repair", home.root().string());
  const Descriptor lock = TRY(home.take_lock());
  const Survey before = TRY(survey(home));
  const Workshop workshop(home);
  std::unique_ptr<Log> log = TRY(workshop.open());
  std::unique_ptr<Log> damaged = open_for_salvage(home, workshop.inner());
  if (damaged) {
    const Status copied = copy_with_progress(*damaged, *log, damaged->last());
    if (!copied && !flag_at(copied.error().details, "damaged")) return copied;
  }
  const Seq kept = log->last();
  const bool whole = before.end && has_root(*log, before.end->last, before.end->root);
  if (whole && before.complaint.empty()) {
    tell(fmt::format("The log is sound, with {} events. Nothing was changed.", kept.value));
    return ok();
  }

  const Timestamp now = Clock().wall();
  const Path attic = home.root() / ("damaged-" + format_local(now, "%Y%m%d-%H%M%E3S"));
  fs::create_directory(attic);
  Seq known = before.mark ? before.mark->last : Seq{};
  if (damaged && damaged->last() != Range().last) known = std::max(known, damaged->last());
  const uint64_t stragglers =
      damaged ? save_stragglers(*damaged, kept, known, attic / "stragglers.ndjson") : 0;
  if (!whole) {
    events::LogRestored restored{"repair", std::max(known, kept).value - kept.value};
    if (const auto old = SigningKey::parse(read_trimmed(home.signing_key())))
      restored.old_origin = old.value().verifier().origin();
    TRY(begin_new_history(workshop.inner(), *log, host, now, restored));
    TRY(rebind_erasures(*log, kept));
  }
  log.reset();
  damaged.reset();
  for (const Path& file : {home.head_mark(), home.signing_key()}) {
    if (is_present(file)) fs::copy_file(file, attic / file.filename());
  }
  if (is_present(home.log())) fs::rename(home.log(), attic / "log");
  workshop.move_in();

  if (!before.complaint.empty()) tell(before.complaint);
  tell(fmt::format("Kept {} events. The damaged original is in {}.", kept.value, attic.string()));
  if (whole) {
    tell("No event was lost.");
  } else {
    tell_loss(kept, known, stragglers, attic);
  }
  return ok();
}

}  // namespace rollcall
