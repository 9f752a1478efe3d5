#include "core/audit/export.h"
#include "core/base/text.h"
#include "core/events/event.h"
#include "core/os/progress.h"
#include "net/api/operations/proofs.h"
#include "net/api/operations/query_events.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct VerifyOptions {
  std::optional<std::string> dir;
  std::optional<std::string> key;
  std::string host;
};
BOOST_DESCRIBE_STRUCT(VerifyOptions, (), (dir, key, host))

Result<VerifierKey> read_key(const std::string& typed) {
  Result<VerifierKey> key = VerifierKey::parse(typed);
  return !key && is_present(typed) ? VerifierKey::parse(read_trimmed(typed)) : key;
}

Result<AuditVerdict> verify_export(const Path& folder, const VerifierKey& key,
                                   const std::string& earlier_head) {
  const auto events = TRY(MappedFile::open(folder / export_files::kEvents));
  const auto fingerprints = TRY(MappedFile::open(folder / export_files::kFingerprints));
  ExportCheck check = TRY(ExportCheck::begin(key, TRY(read_file(folder / export_files::kHead)),
                                             TRY(read_file(folder / export_files::kProof)),
                                             fingerprints->bytes(), earlier_head));
  Progress progress("Checking events", check.expected_lines());
  uint64_t count = 0;
  Status checked = ok();
  for_each_line(events->bytes(), false, [&](std::string_view line) {
    progress.reach(++count);
    return (checked = check.add(line)).has_value();
  });
  TRY(checked);
  if (count > 0 && !events->bytes().ends_with('\n'))
    return invalid("{} has lost its final newline", export_files::kEvents);
  return check.finish();
}

// Whether a log_erased has come since the head was signed.
bool is_erasure_under_way(DaemonLink& daemon, const std::string& host, Seq awaited) {
  const EventQuery later{.after = awaited.previous(),
                         .event_type = std::string(events::LogErased::kType),
                         .limit = 1,
                         .host = host};
  const Result<std::string> found = daemon.call(api::query_events(), later);
  // A copy that is catching up has the line before it has the event.
  return found ? !found.value().empty() : !host.empty();
}

Result<AuditVerdict> verify_live_log(DaemonLink& daemon, const VerifyOptions& options,
                                     const std::string& earlier_head) {
  const api::ProofRequest of_host{.host = options.host};
  const std::string key_text =
      options.key ? *options.key : TRY(daemon.call(api::log_key(), of_host));
  const VerifierKey key = TRY(read_key(key_text));
  const Head head = TRY(key.open(TRY(daemon.call(api::log_head(), of_host))));
  AuditVerdict verdict{.origin = head.origin,
                       .size = head.size,
                       .events = head.size,
                       .first_seq = {1},
                       .last_seq = {head.size}};
  LineChain chain;
  if (!earlier_head.empty()) {
    const Result<Head> earlier = key.open(earlier_head);
    if (!earlier)
      return invalid(
          "The earlier head does not fit this log, which may have been restored since. {}",
          earlier.error().message);
    if (earlier.value().size > head.size) {
      return invalid("The log has {} events, but once had {}: history was cut", head.size,
                     earlier.value().size);
    }
    chain.expect(earlier.value());
    verdict.extends_size = earlier.value().size;
  }

  Progress progress("Checking events", head.size);
  GapList gaps;
  Status checked = ok();
  const EventQuery query{.before = Seq{head.size + 1}, .host = options.host};
  TRY(daemon.stream(api::query_events().encode(query), [&](std::string_view line) {
    const Result<EventLine> event = chain.add(line);
    if (event) gaps.add(event.value());
    if (!event) checked = event.error();
    progress.reach(chain.tree().size());
    return event.has_value();
  }));
  TRY(checked);
  const Seq awaited = chain.erasures().awaited();
  if (awaited.value > head.size && is_erasure_under_way(daemon, options.host, awaited))
    return erased_meanwhile();
  TRY(chain.erasures().finish({}, head));
  if (chain.tree().size() != head.size || chain.tree().root() != head.root) {
    return invalid("The events do not have the root that the daemon signs: the log was changed");
  }
  gaps.add_to(verdict);
  chain.erasures().add_to(verdict);
  return verdict;
}

std::string time_or(const std::optional<Timestamp>& time, const char* otherwise) {
  return time ? format_time(*time) : otherwise;
}

std::string describe_gap(const EventRecord& event) {
  if (event.type == events::LogStopped::kType) return "the daemon stopped";
  if (event.type == events::LogStarted::kType)
    return json_as<events::LogStarted>(event.data).clean == true
               ? "the daemon started"
               : "the daemon started, with no clean stop before it";
  const auto gap = json_as<events::LogGap>(event.data);
  if (gap.reason != events::LogGap::kUnrecorded) return dump(event.data);
  return fmt::format("{} of {} went unrecorded, between {} and {}",
                     counted(gap.count, "conversation"), gap.harness, time_or(gap.since, ""),
                     time_or(gap.until, ""));
}

// What the seal says that the window lacks. False if that is nothing.
bool show_unrecorded(const AuditVerdict& verdict) {
  Words lacks;
  if (const uint64_t count = verdict.unrecorded.value_or(0); count > 0)
    lacks.push_back(
        fmt::format("{} {} unrecorded in this window: a harness's transcript has prompts for which "
                    "no hook came.",
                    counted(count, "conversation"), count == 1 ? "was" : "were"));
  if (verdict.unreadable > 0)
    lacks.push_back(
        fmt::format("Harnesses' files that could not be read, and may hold unrecorded "
                    "conversations: {}.",
                    verdict.unreadable));
  if (verdict.excluded)
    lacks.emplace_back("Some folders are excluded, and nothing that is done in them is recorded.");
  for (const std::string& lack : lacks) say(lack, Style::kAttention);
  if (verdict.sealed.has_value() && !verdict.unrecorded)
    say("The export does not say whether any conversation was unrecorded.");
  return !lacks.empty();
}

void show_what_is_missing(const AuditVerdict& verdict) {
  if (verdict.withheld) {
    say(fmt::format("Withheld, as not of the project {}: {}. Nothing is proved about them, nor "
                    "that none is that project's.",
                    verdict.project, counted(*verdict.withheld, "event")),
        Style::kAttention);
  }
  if (!verdict.erased) return;
  say(fmt::format("Words were erased from {} here. An earlier head proves only where such a line "
                  "stood: what is left in it rests on the key's holder. The erasures:",
                  counted(*verdict.erased, "event")),
      Style::kAttention);
  for (const ErasureSummary& erasure : verdict.erasures) {
    say(fmt::format("  {}  seq {}  {}{}{}", format_time(erasure.time), erasure.seq.value,
                    counted(erasure.events, "event"), erasure.reason.empty() ? "" : ": ",
                    erasure.reason));
  }
}

void show_verdict(const AuditVerdict& verdict) {
  say(fmt::format("Verified: {} events{} of the log {}.", verdict.events,
                  verdict.events > 0 ? fmt::format(", seq {} to {},", verdict.first_seq.value,
                                                   verdict.last_seq.value)
                                     : "",
                  verdict.origin),
      Style::kGood);
  if (verdict.sealed.has_value()) {
    say(fmt::format("They are all of its events from {} up to {}.",
                    time_or(verdict.since, "its start"),
                    time_or(verdict.until, "its last signed head")));
    if (!*verdict.sealed)
      say("It is not sealed, as a followed host's log cannot be: it is proved only up to that "
          "host's last signed head.");
  }
  say(verdict.extends_size
          ? fmt::format("The log extends the earlier head of {} events.", *verdict.extends_size)
          : "Without an earlier head (--head FILE), a rewrite by the key's holder is not "
            "excluded.");
  if (verdict.extends_size == verdict.size)
    say("That head is the present one, so it excludes a rewrite only if you have kept it elsewhere "
        "since.");
  show_what_is_missing(verdict);
  const bool lacks_some = show_unrecorded(verdict);
  if (verdict.gap_count == 0)
    return say(lacks_some ? "The daemon ran throughout."
                          : "No known gaps: the daemon ran throughout.");
  say(fmt::format("Gaps, where agents' work may have gone unrecorded ({}):", verdict.gap_count));
  for (const EventRecord& gap : verdict.gaps) {
    say(fmt::format("  {}  seq {}  {}: {}", format_time(gap.time), gap.seq.value, gap.type,
                    describe_gap(gap)));
  }
}

Result<int> verify(Invocation& invocation) {
  const std::string earlier_head = TRY(take_earlier_head(invocation));
  const auto options = invocation.peek<VerifyOptions>();
  if (options.dir && !options.key)
    return bad_usage(
        "--key is required to check an export: it is what `rollcall key` printed where the log is "
        "kept");
  Result<AuditVerdict> verdict =
      options.dir ? verify_export(*options.dir, TRY(read_key(*options.key)), earlier_head)
                  : past_erasures(
                        [&] { return verify_live_log(invocation.daemon, options, earlier_head); });
  if (!verdict) {
    verdict.error().message.insert(0, "Not verified. ");
    return std::move(verdict).error().with("verified", false);
  }
  if (invocation.json) {
    print_json(encode(verdict.value()));
  } else {
    show_verdict(verdict.value());
  }
  return 0;
}

}  // namespace

Command define_verify() {
  return {"verify",
          "Check an export, or the whole live log",
          "  rollcall verify audit --key \"$key\"\n  rollcall verify --head last-week.head",
          {{.key = "dir",
            .description = "An export. Without it, the live log is checked.",
            .positional = "DIR"},
           {"key", "The text that `rollcall key` printed."},
           {"host", "Check this followed host's log instead."},
           head_option()},
          verify};
}

}  // namespace rollcall
