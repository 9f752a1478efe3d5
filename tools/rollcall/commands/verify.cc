#include "core/audit/export.h"
#include "core/base/text.h"
#include "core/events/event.h"
#include "core/os/progress.h"
#include "tools/rollcall/cli/export_folder.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

Result<VerifierKey> read_key(const std::string& typed) {
  Result<VerifierKey> key = VerifierKey::parse(typed);
  return !key && is_present(typed) ? VerifierKey::parse(read_trimmed(typed)) : key;
}

Result<Json> verify_export(const Path& folder, const VerifierKey& key,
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

Result<Json> verify_live_log(Invocation& invocation, const std::string& earlier_head) {
  DaemonLink& daemon = invocation.daemon;
  const Json host = pick(invocation.args, {"host"});
  const VerifierKey key =
      TRY(read_key(has(invocation.args, "key") ? text_at(invocation.args, "key")
                                               : TRY(daemon.call("log_key", host))));
  const Head head = TRY(key.open(TRY(daemon.call("log_head", host))));
  Json verdict = {{"verified", true},    {"origin", head.origin}, {"size", head.size},
                  {"events", head.size}, {"first_seq", 1},        {"last_seq", head.size}};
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
    verdict["extends_size"] = earlier.value().size;
  }

  Progress progress("Checking events", head.size);
  GapList gaps;
  Status checked = ok();
  Json query = host;
  query["before"] = head.size + 1;
  TRY(daemon.stream(query, [&](std::string_view line) {
    const Result<EventLine> event = chain.add(line);
    if (event) gaps.add(event.value());
    if (!event) checked = event.error();
    progress.reach(chain.tree().size());
    return event.has_value();
  }));
  TRY(checked);
  if (const Seq awaited = chain.erasures().awaited(); awaited.value > head.size) {
    Json later = host;
    later.update(
        {{"after", awaited.value - 1}, {"limit", 1}, {"event_type", events::LogErased::kType}});
    // A copy that is catching up has the line before it has the event.
    const Result<std::string> found = daemon.call("query_events", later);
    if (found ? !found.value().empty() : !host.empty()) return erased_meanwhile();
  }
  TRY(chain.erasures().finish({}, head));
  if (chain.tree().size() != head.size || chain.tree().root() != head.root) {
    return invalid("The events do not have the root that the daemon signs: the log was changed");
  }
  verdict.update(gaps.to_json());
  verdict.update(chain.erasures().to_json());
  return verdict;
}

std::string describe_gap(const Json& event) {
  const std::string& type = text_at(event, "type");
  const Json& data = at(event, "data");
  if (type == events::LogStopped::kType) return "the daemon stopped";
  if (type == events::LogStarted::kType)
    return flag_at(data, "clean") ? "the daemon started"
                                  : "the daemon started, with no clean stop before it";
  const auto gap = json_as<events::LogGap>(data);
  if (gap.reason != events::LogGap::kUnrecorded) return dump(data);
  return fmt::format("{} of {} went unrecorded, between {} and {}",
                     counted(gap.count, "conversation"), gap.harness, text_at(data, "since"),
                     text_at(data, "until"));
}

// What the seal says that the window lacks. False if that is nothing.
bool show_unrecorded(const Json& verdict) {
  Words lacks;
  if (const int64_t count = integer_at(verdict, "unrecorded").value_or(0); count > 0)
    lacks.push_back(
        fmt::format("{} {} unrecorded in this window: a harness's transcript has prompts for which "
                    "no hook came.",
                    counted(count, "conversation"), count == 1 ? "was" : "were"));
  if (const int64_t count = integer_at(verdict, "unreadable").value_or(0); count > 0)
    lacks.push_back(
        fmt::format("Harnesses' files that could not be read, and may hold unrecorded "
                    "conversations: {}.",
                    count));
  if (flag_at(verdict, "excluded"))
    lacks.emplace_back("Some folders are excluded, and nothing that is done in them is recorded.");
  for (const std::string& lack : lacks) say(lack, Style::kAttention);
  if (has(verdict, "sealed") && !has(verdict, "unrecorded"))
    say("The export does not say whether any conversation was unrecorded.");
  return !lacks.empty();
}

void show_what_is_missing(const Json& verdict) {
  if (has(verdict, "withheld")) {
    say(fmt::format("Withheld, as not of the project {}: {}. Nothing is proved about them, nor "
                    "that none is that project's.",
                    text_at(verdict, "project"),
                    counted(json_as<uint64_t>(at(verdict, "withheld")), "event")),
        Style::kAttention);
  }
  if (!has(verdict, "erasures")) return;
  say(fmt::format("Words were erased from {} here. An earlier head proves only where such a line "
                  "stood: what is left in it rests on the key's holder. The erasures:",
                  counted(json_as<uint64_t>(at(verdict, "erased")), "event")),
      Style::kAttention);
  for (const Json& erasure : list_at(verdict, "erasures")) {
    say(fmt::format("  {}  seq {}  {}{}{}", text_at(erasure, "time"), dump(at(erasure, "seq")),
                    counted(json_as<uint64_t>(at(erasure, "events")), "event"),
                    has(erasure, "reason") ? ": " : "", text_at(erasure, "reason")));
  }
}

void show_verdict(const Json& verdict) {
  const auto number = [&](std::string_view key) { return integer_at(verdict, key).value_or(0); };
  say(fmt::format("Verified: {} events{} of the log {}.", number("events"),
                  number("events") > 0
                      ? fmt::format(", seq {} to {},", number("first_seq"), number("last_seq"))
                      : "",
                  text_at(verdict, "origin")),
      Style::kGood);
  if (has(verdict, "sealed")) {
    say(fmt::format("They are all of its events from {} up to {}.",
                    has(verdict, "since") ? text_at(verdict, "since") : "its start",
                    has(verdict, "until") ? text_at(verdict, "until") : "its last signed head"));
    if (!flag_at(verdict, "sealed"))
      say("It is not sealed, as a followed host's log cannot be: it is proved only up to that "
          "host's last signed head.");
  }
  say(has(verdict, "extends_size")
          ? fmt::format("The log extends the earlier head of {} events.", number("extends_size"))
          : "Without an earlier head (--head FILE), a rewrite by the key's holder is not "
            "excluded.");
  if (at(verdict, "extends_size") == at(verdict, "size"))
    say("That head is the present one, so it excludes a rewrite only if you have kept it elsewhere "
        "since.");
  show_what_is_missing(verdict);
  const bool lacks_some = show_unrecorded(verdict);
  if (number("gap_count") == 0)
    return say(lacks_some ? "The daemon ran throughout."
                          : "No known gaps: the daemon ran throughout.");
  say(fmt::format("Gaps, where agents' work may have gone unrecorded ({}):", number("gap_count")));
  for (const Json& gap : list_at(verdict, "gaps")) {
    say(fmt::format("  {}  seq {}  {}: {}", text_at(gap, "time"), dump(at(gap, "seq")),
                    text_at(gap, "type"), describe_gap(gap)));
  }
}

Result<int> verify(Invocation& invocation) {
  const std::string earlier_head = TRY(take_earlier_head(invocation));
  const Json& args = invocation.args;
  if (has(args, "dir") && !has(args, "key"))
    return bad_usage(
        "--key is required to check an export: it is what `rollcall key` printed where the log is "
        "kept");
  Result<Json> verdict =
      has(args, "dir")
          ? verify_export(text_at(args, "dir"), TRY(read_key(text_at(args, "key"))), earlier_head)
          : past_erasures([&] { return verify_live_log(invocation, earlier_head); });
  if (!verdict) {
    verdict.error().message.insert(0, "Not verified. ");
    return std::move(verdict).error().with("verified", false);
  }
  invocation.json ? print_json(dump(verdict.value())) : show_verdict(verdict.value());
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
