#include "core/audit/export.h"
#include "core/base/text.h"
#include "core/events/event.h"
#include "core/os/progress.h"
#include "net/api/operations/proofs.h"
#include "net/api/operations/query_events.h"
#include "tools/rollcall/cli/export_check.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct VerifyOptions {
  std::optional<std::string> dir;
  std::optional<std::string> key;
  std::string host;
  std::optional<std::string> stamp_ca;
};
BOOST_DESCRIBE_STRUCT(VerifyOptions, (), (dir, key, host, stamp_ca))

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
  if (verdict.extends_size)
    say(fmt::format("The log extends the earlier head of {} events.", *verdict.extends_size));
  if (verdict.stamped)
    say(describe_stamps(*verdict.stamped),
        verdict.stamped->late ? Style::kAttention : Style::kPlain);
  if (!verdict.extends_size && !verdict.stamped)
    say("Without an earlier head (--head FILE), a rewrite by the key's holder is not excluded.");
  if (verdict.has_stamp && !verdict.stamped)
    say("It has a time stamp, which --stamp-ca FILE would check.");
  if (verdict.extends_size == verdict.size)
    say("That head is the present one, so it excludes a rewrite only if you have kept it elsewhere "
        "since.");
  show_what_is_missing(verdict);
  const std::vector<std::string> lacks = lacks_of(verdict);
  for (const std::string& lack : lacks) say(lack + '.', Style::kAttention);
  if (verdict.sealed.has_value() && !verdict.unrecorded)
    say("The export does not say whether any conversation was unrecorded.");
  const bool lacks_some = !lacks.empty();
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
  if (options.stamp_ca && !options.dir)
    return bad_usage("--stamp-ca checks an export; make one with `rollcall export`");
  Result<AuditVerdict> verdict =
      options.dir
          ? verify_export(*options.dir, TRY(read_key(*options.key)), earlier_head, options.stamp_ca)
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
           head_option(),
           stamp_ca_option()},
          verify};
}

}  // namespace rollcall
