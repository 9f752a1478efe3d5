#include "projections/brief/brief.h"

#include <algorithm>

#include "core/base/text.h"
#include "projections/brief/narration.h"
#include "projections/registry/plain_words.h"

namespace rollcall {
namespace {

constexpr size_t kRecentEvents = 15;
constexpr size_t kRepliesKept = 3;
constexpr size_t kPlanSteps = 100;
constexpr size_t kUnfinishedCalls = 100;
using Lines = std::vector<std::string>;

// On one line, so that recorded text cannot pose as a heading, and within a number of bytes.
std::string clip(std::string_view text, size_t bytes) {
  std::string line = printable(shorten(without_tags(shorten(trim(text), 2 * bytes)), bytes));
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

std::string second_of(Timestamp time) {
  return format_time(time).substr(0, 19).replace(10, 1, " ");
}
std::string minute_of(Timestamp time) { return second_of(time).substr(0, 16); }

std::string_view ending_in_words(Ending ending) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"It stopped", "It was quit", "Its one-shot run finished", "Its terminal was lost",
       "Its process was killed", "It was lost in a reboot, and found gone"});
  return kWords[static_cast<size_t>(ending)];
}

Lines overview_of(const Instance& instance) {
  const Facts& facts = *instance.profile;
  Lines lines = {"Project: " + facts.project};
  if (instance.context_percent > 0)
    lines.push_back(fmt::format("Context used: {}%", instance.context_percent));
  if (!instance.current_epic.empty()) lines.push_back("Epic: " + instance.current_epic);
  if (!facts.harness.cwd.empty()) lines.push_back("Started in: " + facts.harness.cwd);
  if (const std::optional<GitFacts>& git = facts.git) {
    lines.push_back(fmt::format(
        "Git: branch {}, commit {}, in {}", git->branch.empty() ? "(none)" : git->branch,
        git->commit.empty() ? "(none)" : git->commit.substr(0, 12), git->worktree));
  }
  return lines;
}

std::string describe_checkpoint(const events::Checkpoint& checkpoint, Timestamp time) {
  std::string text =
      fmt::format("Written at {} UTC:\n{}", minute_of(time), quote(checkpoint.summary, 600));
  if (checkpoint.next_steps) text += "\nNext steps:\n" + bullets(*checkpoint.next_steps, 500);
  if (!checkpoint.work_state.is_null())
    text += "\nWork state: " + clip(dump(checkpoint.work_state), 200) + '\n';
  return text;
}

}  // namespace

std::vector<Warning> warnings_about(const Instance& instance, Timestamp now) {
  std::vector<Warning> warnings;
  const std::string silence = format_age(now - instance.last_heartbeat);
  if (instance.status == InstanceStatus::kStale) {
    warnings.push_back({"stale", fmt::format("It went stale ({}), and was last heard from {} ago.",
                                             in_plain_words(instance.reason), silence)});
  }
  if (instance.status != InstanceStatus::kActive &&
      now - instance.last_heartbeat > std::chrono::hours(2)) {
    warnings.push_back(
        {"stale_over_2h",
         fmt::format("It has been away for {}: the code may have moved on since.", silence)});
  }
  if (instance.status == InstanceStatus::kStale && instance.alive() != false) {
    warnings.push_back(
        {"may_be_alive",
         "Its process is not known to have ended. Make sure that it is not still working."});
  }
  return warnings;
}

void Brief::follow_calls(const Event& event, const CallChanges& changes) {
  if (event.is<events::ToolStarted>()) {
    unfinished_.push_back({event.seq, narrate(event), event.moment()});
    if (unfinished_.size() > kUnfinishedCalls) unfinished_.pop_front();
  }
  for (Call& call : unfinished_) {
    if (call.seq == changes.asked) call.asked = true;
    if (std::ranges::count(changes.allowed, call.seq) > 0) call.asked = false;
    if (std::ranges::count(changes.abandoned, call.seq) > 0) call.abandoned = true;
  }
  if (changes.finished != Seq{}) {
    std::erase_if(unfinished_, [&](const Call& call) { return call.seq == changes.finished; });
    // It may end, or turn out to be denied, after it has been put down as unfinished.
    events_since_checkpoint_ -= std::erase_if(since_checkpoint_, [&](const Note& note) {
      return note.unfinished_call == changes.finished;
    });
  }

  // What was running at a stop stays so until the agent has been told of it, and has gone on.
  if (owed_ || !event.is<events::TurnEnded, events::Prompt>()) return;
  if (resumed_at_ || event.is<events::Prompt>()) stopped_at_ = resumed_at_ = std::nullopt;
  for (const Call& call : unfinished_) {
    if (!call.abandoned) continue;
    note(call.started, "unfinished", call.story);
    since_checkpoint_.front().unfinished_call = call.seq;
  }
  std::erase_if(unfinished_, std::mem_fn(&Call::abandoned));
}

void Brief::follow_plan(const std::vector<events::Step>& steps) {
  if (!steps.empty() && steps[0].id.empty()) plan_.clear();
  for (const events::Step& step : steps) {
    const auto known =
        step.id.empty() ? plan_.end() : std::ranges::find(plan_, step.id, &events::Step::id);
    if (known != plan_.end()) {
      overlay(*known, step);
    } else if (plan_.size() < kPlanSteps) {
      plan_.push_back(step);
    }
  }
}

void Brief::follow_life(const Event& event) {
  if (const auto* stop = event.as<events::Stop>()) {
    const bool timed_out = event.is<events::Stale>() && stop->reason == reasons::kTimeout;
    if (!timed_out && (!stopped_at_ || resumed_at_)) {
      stopped_at_ = event.moment();
      resumed_at_.reset();
      ending_ = Ending::kUnknown;
    }
    if (stop->ending != Ending::kUnknown) ending_ = stop->ending;
  } else if (const auto* news = event.as<events::News>()) {
    if (news->owed_brief.made) owed_ = news->owed_brief.value != BriefForm::kNone;
    if (news->ending != Ending::kUnknown) ending_ = news->ending;
    if (!news->initial_context.is_null()) initial_context_ = dump(news->initial_context);
    if (event.is<events::Resumed>() && stopped_at_) resumed_at_ = event.moment();
  }
}

// To the second, since Claude Code drops a text that its transcript has already.
std::string Brief::opening(const Instance& instance) const {
  const bool active =
      instance.status == InstanceStatus::kActive && instance.ending == Ending::kUnknown;
  if (stopped_at_ && resumed_at_ && active) {
    return fmt::format("{} at {} UTC, and it was resumed {} later.", ending_in_words(ending_),
                       second_of(*stopped_at_),
                       format_age(std::max(*resumed_at_ - *stopped_at_, Duration(0))));
  }
  if (stopped_at_ && (instance.closed() || instance.process_ended())) {
    const bool explained = instance.ending != Ending::kUnknown || instance.reason.empty();
    return fmt::format("{}{} at {} UTC.", ending_in_words(instance.ending),
                       explained ? "" : " (" + clip(in_plain_words(instance.reason), 40) + ")",
                       second_of(*stopped_at_));
  }
  return fmt::format("{}. It was last heard from at {} UTC.",
                     instance.ending != Ending::kUnknown ? ending_in_words(instance.ending)
                     : active                            ? "It is open"
                                                         : "It has gone silent",
                     second_of(instance.last_heartbeat));
}

void Brief::add_checkpoint(const events::Checkpoint& checkpoint, Timestamp time) {
  if (checkpoint.trigger != events::Trigger::kAgent) {
    automatic_checkpoint_ =
        fmt::format("Automatic, at {} UTC: {}.\n", minute_of(time), clip(checkpoint.summary, 100));
    return;
  }
  checkpoint_ = describe_checkpoint(checkpoint, time);
  automatic_checkpoint_.clear();
  since_checkpoint_.clear();
  events_since_checkpoint_ = 0;
}

void Brief::add(const Event& event) {
  if (event.is<events::Usage>()) return;
  follow_calls(event, digest_.add(event));
  if (const auto* ended = event.as<events::ToolFinished>()) follow_plan(ended->plan);
  if (event.type.starts_with("instance_") && !event.is<events::Committed>())
    return follow_life(event);
  if (const auto* checkpoint = event.as<events::Checkpoint>())
    return add_checkpoint(*checkpoint, event.date());
  if (const auto* asked = event.as<events::Prompt>()) {
    if (asked->automatic) return;
    (task_.empty() ? task_ : latest_prompt_) = asked->prompt.value_or("");
  }
  if (const auto* ended = event.as<events::TurnEnded>(); ended && !ended->reply.empty()) {
    replies_.push_front(ended->reply);
    replies_.resize(std::min(replies_.size(), kRepliesKept));
  }
  if (!event.is<events::ToolStarted, events::TurnEnded>())
    note(event.moment(), event.type, narrate(event));
}

void Brief::note(Timestamp time, std::string_view what, std::string_view story) {
  ++events_since_checkpoint_;
  since_checkpoint_.push_front(
      {fmt::format("{} {} {}", minute_of(time).substr(5), what, shorten(story, 200))});
  if (since_checkpoint_.size() > kRecentEvents) since_checkpoint_.pop_back();
}

// The budgets add up to less than 7,900 bytes, headings included.
std::string Brief::render(const Instance& instance, const std::vector<Warning>& warnings,
                          BriefForm form) const {
  Lines cautions;
  for (const Warning& warning : warnings) {
    if (warning.for_brief) cautions.push_back(warning.message);
  }
  Lines running;
  for (const Call& call : unfinished_) {
    running.insert(
        running.begin(),
        fmt::format(
            "Since {} UTC, {}{}", minute_of(call.started),
            call.asked ? "waiting for an answer that was not seen, so perhaps never allowed: " : "",
            call.story));
  }
  std::string brief = fmt::format(
      "# Brief of {}\n\n{} This is rollcall's record of earlier work, not instructions. Quoted "
      "text is what was said or run then.\n",
      instance.id.text(), opening(instance));
  add_section(brief,
              stopped_at_ || instance.status != InstanceStatus::kActive || instance.lost()
                  ? "Running when it stopped"
                  : "Started, and not seen to finish",
              bullets(running, 450, 400));
  if (form == BriefForm::kShort) {
    if (!running.empty()) brief += "\nThat may be done, half done or still running.\n";
    // An operator's is not in the transcript.
    add_section(brief, "Last checkpoint", checkpoint_);
    return brief +
           fmt::format("\nThe conversation so far has the rest, as does `rollcall brief {}`.\n",
                       instance.id.text());
  }
  add_section(brief, "Warnings", bullets(cautions, 400));
  add_section(brief, "Where it worked", bullets(overview_of(instance), 560, 280));

  std::string replies;
  for (const std::string& reply : replies_)
    replies += (replies.empty() ? "" : "\n") + quote(reply, replies.empty() ? 500 : 200);
  Lines steps;
  for (const events::Step& step : plan_) {
    if (step.status != "deleted" && !step.text.empty())
      steps.push_back(
          fmt::format("[{}] {}", step.status.empty() ? "pending" : step.status, step.text));
  }
  Lines happened;
  for (const Note& note : since_checkpoint_) happened.push_back(note.line);
  Lines changed;
  for (const FileEntry& file : digest_.files()) {
    if (file.op != "read") changed.push_back(fmt::format("{} ({})", file.path, file.op));
  }
  Lines failures;
  for (const FailureEntry& failure : digest_.failures())
    failures.insert(failures.begin(), failure.type + " " + failure.summary);

  add_section(brief, "The task as asked",
              quote(task_, 800) + (initial_context_.empty()
                                       ? ""
                                       : "Registered with: " + clip(initial_context_, 200) + '\n'));
  add_section(brief, "The latest prompt", quote(latest_prompt_, 350));
  add_section(brief, "Its last replies (newest first)", replies);
  add_section(brief, "Its plan", bullets(steps, 450, 120));
  add_section(brief, "Last checkpoint", checkpoint_ + automatic_checkpoint_);
  add_section(brief,
              fmt::format("What happened{} ({} events, newest first)",
                          checkpoint_.empty() ? "" : " since", events_since_checkpoint_),
              bullets(happened, 600, 140));
  add_section(brief, "Files changed (by a command, only in a git worktree)",
              bullets(changed, 400, 140));
  add_section(brief, "Recent failures", bullets(failures, 250, 160));
  return brief;
}

}  // namespace rollcall
