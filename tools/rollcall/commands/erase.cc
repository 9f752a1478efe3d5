#include <fstream>
#include <future>
#include <iostream>

#include <unistd.h>

#include "core/base/text.h"
#include "core/home/config.h"
#include "core/os/progress.h"
#include "net/api/operations/query_events.h"
#include "net/api/replies/erasure.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/events.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr std::string_view kNothing =
    "No event of this host matches, or its words are erased already.";

using api::ErasureReply;

// As they were typed.
struct EraseFilters {
  std::optional<std::string> instance_id;
  std::optional<std::string> contains;
  std::optional<std::string> project;
  std::optional<std::string> until;
  std::optional<std::string> seq;
};
BOOST_DESCRIBE_STRUCT(EraseFilters, (), (instance_id, contains, project, until, seq))

struct EraseConsent {
  bool yes = false;
};
BOOST_DESCRIBE_STRUCT(EraseConsent, (), (yes))

struct EraseMode {
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(EraseMode, (), (dry_run))

// What the command adds to the daemon's reply.
struct LateErasure {
  uint64_t erased_meanwhile = 0;
};
BOOST_DESCRIBE_STRUCT(LateErasure, (), (erased_meanwhile))

std::string read_text() {
  const bool typed = isatty(STDIN_FILENO) != 0;
  if (typed) fmt::print(stderr, "The text to erase: ");
  std::string text(limits::kBodyBytes / 16, '\0');  // Enough for the daemon to call it too long.
  std::cin.get(text.data(), std::ssize(text), typed ? '\n' : '\0');
  text.resize(static_cast<size_t>(std::cin.gcount()));
  if (trim(text).find('\n') != std::string_view::npos)
    warn("The lines are taken as one phrase. To erase several texts, run this for each.");
  return text;
}

// An unset shell variable must not make it erase more.
Status check_filters(const EraseFilters& filters) {
  if (codec::is_blank(filters))
    return bad_usage("Say what to erase: an ID, --contains, --project, --until or --seq");
  std::string empty;
  for_each_member(filters, [&](const char* name, const std::optional<std::string>& value) {
    if (empty.empty() && value && trim(*value).empty()) empty = name;
  });
  if (empty.empty()) return ok();
  return bad_usage((empty == "instance_id" ? "The ID" : flag_name(empty)) + " is empty");
}

std::string extent_of(const ErasureReply& reply) {
  return fmt::format("{} of {}", counted(reply.erased, "event"),
                     counted(reply.instances, "conversation"));
}

void show_kept(const ErasureReply& reply) {
  if (reply.kept.empty()) return;
  say("The text is also in fields that erasing keeps, and stays there:", Style::kAttention);
  for (const api::KeptField& kept : reply.kept)
    say(fmt::format("  {}, in {}", kept.field, counted(kept.events, "event")));
}

void show_rehearsal(const ErasureReply& reply) {
  EventPrinter printer(EventPrinter::Format::kTimeline);
  for (const EventRecord& event : reply.examples.value_or(std::vector<EventRecord>()))
    printer.print(encode(event));
  if (const uint64_t more = reply.erased - printer.count(); more > 0)
    say(fmt::format("and {} more; `rollcall log` takes much the same filters", more),
        Style::kFaint);
  say(reply.erased == 0 ? std::string(kNothing)
                        : fmt::format("This would erase all the words in {}.", extent_of(reply)));
  show_kept(reply);
}

void show_erasure(const ErasureReply& reply, const LateErasure& late, bool with_kept) {
  if (late.erased_meanwhile > 0) {
    say(
        fmt::format("The words in {} were erased while this waited. If the daemon restarted, that "
                    "was this erasure being finished.",
                    counted(late.erased_meanwhile, "event")));
  }
  say(reply.seq ? fmt::format("Erased all the words in {}. Event {} records that.",
                              extent_of(reply), reply.seq->value)
                : std::string(kNothing));
  if (with_kept) show_kept(reply);
  say("Out of rollcall's reach:");
  for (const api::OutOfReach& place : reply.out_of_reach) {
    say("  " + place.what);
    for (const std::string& path : place.paths.value_or(Words())) say("    " + path, Style::kFaint);
  }
  say("A harness may have more copies than its transcript, such as a history of prompts.");
}

// On the terminal itself, since stdin may have held the text.
bool is_confirmed() {
  std::fflush(stdout);
  std::ofstream("/dev/tty") << "Erase them? This cannot be undone. [y/N] ";
  std::string answer;
  std::getline(std::ifstream("/dev/tty"), answer);
  answer = ascii_lower(trim(answer));
  return answer == "y" || answer == "yes";
}

Result<uint64_t> count_erased_after(DaemonLink& daemon, Seq after) {
  const EventQuery erasures{.after = after, .event_type = std::string(events::LogErased::kType)};
  uint64_t count = 0;
  TRY(daemon.stream(api::query_events().encode(erasures), [&](std::string_view line) {
    count += json_as<events::LogErased>(record_of(line).data).lines.size();
    return true;
  }));
  return count;
}

Result<std::string> erase_showing_progress(Invocation& invocation) {
  auto pending = std::async(std::launch::async,
                            [&] { return invocation.daemon.call("erase", invocation.args); });
  Progress progress("Seconds spent getting the words out of the files", 0);
  for (uint64_t seconds = 1; pending.wait_for(std::chrono::seconds(1)) != std::future_status::ready;
       ++seconds)
    progress.reach(seconds);
  return pending.get();
}

// A request that is sent again after a crash finds its work done, and must not pass for one that
// matched nothing.
Status erase_and_show(Invocation& invocation, bool with_kept) {
  DaemonLink& daemon = invocation.daemon;
  const EventQuery latest{.limit = 1, .order = "desc"};
  const Seq before = record_of(TRY(daemon.call(api::query_events(), latest))).seq;
  Json body = parse_stored(TRY(erase_showing_progress(invocation)));
  const auto reply = json_as<ErasureReply>(body);
  const uint64_t count = TRY(count_erased_after(daemon, before));
  const LateErasure late{count - std::min(count, reply.erased)};
  if (invocation.json) {
    body.update(as_json(late));
    print_json(dump(body));
  } else {
    show_erasure(reply, late, with_kept);
  }
  return ok();
}

Result<int> erase_words(Invocation& invocation) {
  auto filters = invocation.peek<EraseFilters>();
  const bool dry_run = invocation.peek<EraseMode>().dry_run;
  const bool piped = filters.contains == "-";
  const bool asks = !invocation.take<EraseConsent>().yes && !dry_run;
  if (piped) filters.contains = read_text();
  TRY(check_filters(filters));
  if (asks && (!stdout_is_terminal() || (!piped && isatty(STDIN_FILENO) == 0)))
    return bad_usage("There is no terminal to ask on. Look with --dry-run, then add --yes");
  if (!is_utf8(filters.contains.value_or("")))
    return invalid("The text to erase is not valid UTF-8");
  invocation.set(filters);
  TRY(resolve_times(invocation.args));
  invocation.daemon.set_patience(std::chrono::hours(24));
  if (dry_run) return call_and_show(invocation, "erase", showing<ErasureReply>(show_rehearsal));
  bool shown = false;
  if (asks) {
    Json rehearsal = invocation.args;
    rehearsal.update(as_json(EraseMode{.dry_run = true}));
    const ErasureReply reply = TRY(invocation.daemon.ask<ErasureReply>("erase", rehearsal));
    shown = reply.erased != 0;
    if (shown) show_rehearsal(reply);
    if (shown && !is_confirmed()) return invalid("Nothing was erased");
  }
  TRY(erase_and_show(invocation, !shown));
  return 0;
}

}  // namespace

Command define_erase() {
  Command command = command_for("erase", "erase", "Take words out of the log, and keep the proof",
                                "  rollcall erase --contains -    # asks for the text, so that "
                                "your shell's history lacks it\n"
                                "  rollcall erase 8f4a2b --reason 'pasted by mistake'\n"
                                "  rollcall erase --project acme --until 30d --dry-run");
  command.option("contains").description += " With -, it is read from stdin.";
  command
      .with({.key = "yes",
             .description = "Do not ask.",
             .shape = Option::Shape::kSwitch,
             .alias = "-y"})
      .run = erase_words;
  return command;
}

}  // namespace rollcall
