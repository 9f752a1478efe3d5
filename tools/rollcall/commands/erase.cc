#include <fstream>
#include <iostream>

#include <unistd.h>

#include "core/base/text.h"
#include "core/home/config.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/events.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr std::string_view kNothing =
    "No event of this host matches, or its words are erased already.";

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
Status check_filters(const Json& args) {
  const Json filters = pick(args, {"instance_id", "contains", "project", "until", "seq"});
  if (filters.empty())
    return bad_usage("Say what to erase: an ID, --contains, --project, --until or --seq");
  for (const auto& [key, value] : filters.items()) {
    if (trim(as_text(value)).empty())
      return bad_usage((key == "instance_id" ? "The ID" : flag_name(key)) + " is empty");
  }
  return ok();
}

std::string extent_of(const Json& reply) {
  return fmt::format("{} of {}", counted(json_as<uint64_t>(at(reply, "erased")), "event"),
                     counted(json_as<uint64_t>(at(reply, "instances")), "instance"));
}

void show_kept(const Json& reply) {
  if (!has(reply, "kept")) return;
  say("The text is also in fields that erasing keeps, and stays there:", Style::kAttention);
  for (const Json& kept : list_at(reply, "kept")) {
    say(fmt::format("  {}, in {}", text_at(kept, "field"),
                    counted(json_as<uint64_t>(at(kept, "events")), "event")));
  }
}

void show_rehearsal(const Json& reply) {
  EventPrinter printer(EventPrinter::Format::kTimeline);
  for (const Json& event : list_at(reply, "examples")) printer.print(dump(event));
  if (const auto more = json_as<uint64_t>(at(reply, "erased")) - printer.count(); more > 0)
    say(fmt::format("and {} more; `rollcall log` takes much the same filters", more),
        Style::kFaint);
  say(at(reply, "erased") == 0
          ? std::string(kNothing)
          : fmt::format("This would erase all the words in {}.", extent_of(reply)));
  show_kept(reply);
}

void show_erasure(const Json& reply, bool with_kept) {
  if (has(reply, "erased_meanwhile")) {
    say(
        fmt::format("The words in {} were erased while this waited. If the daemon restarted, that "
                    "was this erasure being finished.",
                    counted(json_as<uint64_t>(at(reply, "erased_meanwhile")), "event")));
  }
  say(has(reply, "seq") ? fmt::format("Erased all the words in {}. Event {} records that.",
                                      extent_of(reply), dump(at(reply, "seq")))
                        : std::string(kNothing));
  if (with_kept) show_kept(reply);
  say("Out of rollcall's reach:");
  for (const Json& place : list_at(reply, "out_of_reach")) {
    say("  " + text_at(place, "what"));
    for (const std::string& path : texts_at(place, "paths")) say("    " + path, Style::kFaint);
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

// A request that is sent again after a crash finds its work done, and must not pass for one that
// matched nothing.
Result<Json> erase_and_count(DaemonLink& daemon, const Json& args) {
  const Json last =
      parse_stored(TRY(daemon.call("query_events", {{"order", "desc"}, {"limit", 1}})));
  Json reply = TRY(daemon.call_for_json("erase", args));
  uint64_t count = 0;
  TRY(daemon.stream({{"after", at(last, "seq")}, {"event_type", events::LogErased::kType}},
                    [&](std::string_view line) {
                      count +=
                          json_as<events::LogErased>(at(parse_stored(line), "data")).lines.size();
                      return true;
                    }));
  if (const auto own = json_as<uint64_t>(at(reply, "erased")); count > own)
    reply["erased_meanwhile"] = count - own;
  return reply;
}

Result<int> erase_words(Invocation& invocation) {
  Json& args = invocation.args;
  const bool piped = text_at(args, "contains") == "-";
  const bool asks = invocation.take("yes") != true && !flag_at(args, "dry_run");
  if (piped) args["contains"] = read_text();
  TRY(check_filters(args));
  if (asks && (!stdout_is_terminal() || (!piped && isatty(STDIN_FILENO) == 0)))
    return bad_usage("There is no terminal to ask on. Look with --dry-run, then add --yes");
  if (!is_utf8(text_at(args, "contains"))) return invalid("The text to erase is not valid UTF-8");
  TRY(resolve_times(args));
  invocation.daemon.set_patience(std::chrono::hours(24));
  if (flag_at(args, "dry_run")) return call_and_show(invocation, "erase", show_rehearsal);
  bool shown = false;
  if (asks) {
    Json rehearsal = args;
    rehearsal["dry_run"] = true;
    const Json reply = TRY(invocation.daemon.call_for_json("erase", rehearsal));
    shown = at(reply, "erased") != 0;
    if (shown) show_rehearsal(reply);
    if (shown && !is_confirmed()) return invalid("Nothing was erased");
  }
  const Json reply = TRY(erase_and_count(invocation.daemon, args));
  invocation.json ? print_json(dump(reply)) : show_erasure(reply, !shown);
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
