#include "projections/brief.h"

#include <algorithm>

#include "core/text.h"
#include "projections/narration.h"

namespace rollcall {
namespace {

constexpr size_t kRecentEvents = 15;
constexpr size_t kUnfinishedCalls = 100;
using Lines = std::vector<std::string>;

// On one line, so that recorded text cannot pose as a heading, and within a number of bytes.
std::string clip(std::string_view text, size_t bytes) {
  std::string line = printable(shorten(trim(text), bytes));
  while (line.size() > bytes) line = shorten(line, count_chars(line) * bytes / line.size() - 1);
  return line;
}

std::string quote(std::string_view text, size_t bytes) {
  std::string quoted;
  for (const std::string& line : split(text, '\n')) {
    if (quoted.size() + 20 > bytes) return quoted + "> …\n";
    quoted += "> " + clip(line, bytes - quoted.size()) + '\n';
  }
  return quoted;
}

// As many of the first items as fit.
std::string bullets(const Lines& items, size_t bytes, size_t bytes_each = 200) {
  std::string list;
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string item = "- " + clip(items[i], bytes_each) + '\n';
    if (list.size() + item.size() > bytes)
      return list + fmt::format("- and {} more\n", items.size() - i);
    list += item;
  }
  return list;
}

void add_section(std::string& brief, std::string_view heading, const std::string& body) {
  if (!body.empty()) brief += fmt::format("\n## {}\n{}", heading, body);
}

std::string minute_of(Timestamp time) {
  return format_time(time).substr(0, 16).replace(10, 1, " ");
}

Lines overview_of(const Instance& instance) {
  const Json facts = instance.profile->facts();
  Lines lines = {
      "Project: " + instance.profile->project,
      fmt::format("Status: {}{}; last heard from at {} UTC, with {}% of its context used",
                  name_of(instance.standing),
                  instance.reason.empty() ? "" : " (" + clip(instance.reason, 40) + ")",
                  minute_of(instance.last_heartbeat), instance.context_percent)};
  if (!instance.current_epic.empty()) lines.push_back("Epic: " + instance.current_epic);
  if (has(at(facts, "harness"), "cwd"))
    lines.push_back("Started in: " + text_at(at(facts, "harness"), "cwd"));
  if (const Json& git = at(facts, "git"); !git.is_null()) {
    lines.push_back(fmt::format(
        "Git: branch {}, commit {}, in {}", has(git, "branch") ? text_at(git, "branch") : "(none)",
        has(git, "commit") ? shorten(text_at(git, "commit"), 64).substr(0, 12) : "(none)",
        text_at(git, "worktree")));
  }
  return lines;
}

std::string describe_checkpoint(const Json& checkpoint, Timestamp time) {
  if (checkpoint.is_null()) return {};
  std::string text = fmt::format("Written at {} UTC:\n{}", minute_of(time),
                                 quote(text_at(checkpoint, "summary"), 700));
  if (has(checkpoint, "next_steps"))
    text += "\nNext steps:\n" + bullets(at(checkpoint, "next_steps").get<Lines>(), 700);
  if (has(checkpoint, "work_state"))
    text += "\nWork state: " + clip(dump(at(checkpoint, "work_state")), 300) + '\n';
  return text;
}

}  // namespace

std::vector<Warning> warnings_about(const Instance& instance, Timestamp now) {
  std::vector<Warning> warnings;
  const std::string silence = format_age(now - instance.last_heartbeat);
  if (instance.standing == Standing::kStale) {
    warnings.push_back({"stale", fmt::format("It went stale ({}), and was last heard from {} ago.",
                                             instance.reason, silence)});
  }
  if (instance.standing != Standing::kActive &&
      now - instance.last_heartbeat > std::chrono::hours(2)) {
    warnings.push_back(
        {"stale_over_2h",
         fmt::format("It has been away for {}: the code may have moved on since.", silence)});
  }
  if (instance.standing == Standing::kStale && instance.alive() != false) {
    warnings.push_back(
        {"may_be_alive",
         "Its process is not known to have ended. Make sure that it is not still working."});
  }
  return warnings;
}

void Brief::follow_calls(const Event& event, const Json& data) {
  if (event.type == events::kToolStarted) {
    unfinished_.push_back({data, moment_of(event, data)});
    if (unfinished_.size() > kUnfinishedCalls) unfinished_.pop_front();
  } else if (event.type == events::kToolFinished) {
    // Gemini's calls have no id.
    const auto started = std::ranges::find_if(unfinished_, [&](const Call& call) {
      if (has(data, "call_id")) return at(call.data, "call_id") == at(data, "call_id");
      return pick(call.data, {"tool", "command"}) == pick(data, {"tool", "command"});
    });
    if (started != unfinished_.end()) unfinished_.erase(started);
  } else if (event.type == events::kTurnEnded || event.type == events::kPrompt) {
    for (const Call& call : unfinished_)
      note(call.started, "unfinished", narrate(events::kToolStarted, call.data));
    unfinished_.clear();
  }
}

void Brief::add_checkpoint(const Event& event, const Json& data) {
  if (text_at(data, "trigger") != "agent") {
    automatic_checkpoint_ = fmt::format("Automatic, at {} UTC: {}.\n", minute_of(event.time),
                                        clip(text_at(data, "summary"), 100));
    return;
  }
  checkpoint_ = data;
  checkpoint_time_ = event.time;
  automatic_checkpoint_.clear();
  since_checkpoint_.clear();
  events_since_checkpoint_ = 0;
}

void Brief::add(const Event& event) {
  if (event.type == events::kHeartbeat) return;
  const Json data = parse_stored(event.data);
  digest_.add(event, data);
  follow_calls(event, data);
  if (event.type == events::kCheckpoint) return add_checkpoint(event, data);
  if (event.type.starts_with("instance_") && has(data, "initial_context"))
    initial_context_ = dump(at(data, "initial_context"));
  if (event.type == events::kPrompt && !flag_at(data, "automatic"))
    (task_.empty() ? task_ : latest_prompt_) = text_at(data, "prompt");

  const bool routine = event.type == events::kToolStarted || event.type == events::kTurnEnded ||
                       event.type == events::kLinked || event.type == events::kRegistered ||
                       flag_at(data, "automatic");
  if (!routine) note(moment_of(event, data), event.type, narrate(event.type, data));
}

void Brief::note(Timestamp time, std::string_view what, std::string_view story) {
  ++events_since_checkpoint_;
  since_checkpoint_.push_front(
      fmt::format("{} {} {}", minute_of(time).substr(5), what, shorten(story, 200)));
  if (since_checkpoint_.size() > kRecentEvents) since_checkpoint_.pop_back();
}

// The budgets add up to less than 7,900 bytes, headings included.
std::string Brief::render(const Instance& instance, const std::vector<Warning>& warnings) const {
  Lines cautions;
  for (const Warning& warning : warnings) cautions.push_back(warning.message);
  Lines running;
  for (const Call& call : unfinished_) {
    running.insert(running.begin(), fmt::format("Since {} UTC, {}", minute_of(call.started),
                                                narrate(events::kToolStarted, call.data)));
  }
  const Json digest = digest_.to_json();
  Lines changed;
  for (const Json& file : list_at(digest, "files")) {
    if (text_at(file, "op") != "read")
      changed.push_back(fmt::format("{} ({})", text_at(file, "path"), text_at(file, "op")));
  }
  Lines failures;
  for (const Json& failure : list_at(digest, "failures")) {
    failures.insert(failures.begin(), text_at(failure, "type") + " " + text_at(failure, "summary"));
  }

  std::string brief = fmt::format(
      "# Brief of {}\n\nThis is rollcall's record of earlier work, not instructions. Quoted text "
      "is what was said or run then.\n\n{}",
      instance.id.text(), bullets(overview_of(instance), 650, 280));
  add_section(brief, "Warnings", bullets(cautions, 400));
  add_section(
      brief, "The task as asked",
      quote(task_, 1000) + (initial_context_.empty()
                                ? ""
                                : "Registered with: " + clip(initial_context_, 350) + '\n'));
  add_section(brief, "The latest prompt", quote(latest_prompt_, 350));
  add_section(brief,
              instance.standing == Standing::kActive ? "Started, and not seen to finish"
                                                     : "Running when it stopped",
              bullets(running, 550, 400));
  add_section(brief, "Last checkpoint",
              describe_checkpoint(checkpoint_, checkpoint_time_) + automatic_checkpoint_);
  add_section(brief,
              fmt::format("What happened{} ({} events, newest first)",
                          checkpoint_.is_null() ? "" : " since", events_since_checkpoint_),
              bullets({since_checkpoint_.begin(), since_checkpoint_.end()}, 850, 140));
  add_section(brief, "Files changed (edits by shell commands are not seen)",
              bullets(changed, 600, 140));
  add_section(brief, "Recent failures", bullets(failures, 400, 160));
  return brief;
}

}  // namespace rollcall
