#include "tools/rollcall/commands/read/pages.h"

#include <set>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "core/os/spawn.h"
#include "net/api/operations/get_conversation.h"
#include "projections/brief/narration.h"
#include "projections/registry/plain_words.h"

namespace rollcall {
namespace {

using conversation::CallOutcome;
using conversation::Passage;
using conversation::PassageKind;

constexpr size_t kDeepestSubagent = 4;
constexpr size_t kFilesNamed = 3;

// A step's event, with the line that it has views into.
struct StepEvent {
  explicit StepEvent(const conversation::Step& step) : line(dump(step.event)) {}
  StepEvent(const StepEvent&) = delete;

  const std::string line;
  const Event event{EventLine::parse(line).value_or(EventLine())};
};

std::string label_of(const Event& event) {
  std::string label(event.type.starts_with("instance_")
                        ? event.type.substr(event.type.find('_') + 1)
                        : event.type);
  std::ranges::replace(label, '_', ' ');
  return label;
}

Layout::Step listed(const conversation::Step& step, const Event& event) {
  const auto* call = event.as<events::Work>();
  if (!step.outcome || !call) return {label_of(event) + ':', narrate(event)};
  Words what;
  if (!call->command.empty()) what.push_back(call->command);
  for (const events::File& file : call->files) what.push_back(file.path);
  // The event is the call's end, with the data of its start too.
  const auto start = decode<events::ToolStarted>(event.data);
  what.insert(what.end(), {start.url, start.query, start.arguments});
  std::erase(what, "");
  const std::string outcome =
      step.outcome == CallOutcome::kFinished ? "" : fmt::format(" ({})", name_of(*step.outcome));
  return {call->tool + outcome + (what.empty() ? "" : ":"), join(what, " "), !outcome.empty()};
}

// Empty if it has neither calls nor changes.
std::string summary_of(const std::vector<conversation::Step>& steps) {
  size_t calls = 0;
  size_t failures = 0;
  std::set<std::string> changed;
  for (const conversation::Step& step : steps) {
    if (step.outcome) ++calls;
    if (step.outcome == CallOutcome::kFailed || step.outcome == CallOutcome::kDenied) ++failures;
    const StepEvent read(step);
    for (const events::File& file : files_changed_by(read.event)) {
      if (file.op != "read") changed.insert(file.path);
    }
  }
  Words parts;
  if (calls > 0) parts.push_back(counted(calls, "tool call"));
  if (failures > 0) parts.push_back(fmt::format("{} failed or refused", failures));
  if (changed.size() > kFilesNamed) {
    parts.push_back("changed " + counted(changed.size(), "file"));
  } else if (!changed.empty()) {
    parts.push_back(fmt::format("changed {}", fmt::join(changed, ", ")));
  }
  return join(parts, "; ");
}

Lines set_out_work(const Layout& layout, const std::vector<conversation::Step>& steps,
                   bool is_listed) {
  if (!is_listed) {
    const std::string summary = summary_of(steps);
    return summary.empty() ? Lines() : layout.note(summary);
  }
  std::vector<Layout::Step> list;
  for (const conversation::Step& step : steps) {
    const StepEvent read(step);
    if (!read.event.is<events::Usage>()) list.push_back(listed(step, read.event));
  }
  return layout.steps(list);
}

Lines set_out_prompt(const Layout& layout, const Passage& passage, const std::string& name) {
  const StepEvent read(passage.steps[0]);
  const auto* asked = read.event.as<events::Prompt>();
  Lines lines =
      layout.turn(fmt::format("{}{} · {}", name, asked && asked->automatic ? " (automatic)" : "",
                              format_local(passage.time, "%Y-%m-%d %H:%M")));
  append_apart(lines, asked && asked->prompt ? layout.typed(*asked->prompt)
                                             : layout.note("Its words were not recorded."));
  return lines;
}

// Any but a prompt, work or a sub-agent.
Lines set_out_words(const Layout& layout, const Passage& passage) {
  const StepEvent read(passage.steps[0]);
  const std::string words = narrate(read.event);
  const auto* ended = read.event.as<events::TurnEnded>();
  const bool is_unfinished = ended && !ended->outcome.empty() && ended->outcome != "completed" &&
                             ended->outcome != "unknown";
  Lines lines = layout.markdown(passage.markdown);
  if (passage.kind == PassageKind::kQuestion || passage.kind == PassageKind::kAnswer) {
    const std::array<conversation::Node, 3> asked = {
        {{conversation::NodeKind::kStrong},
         {conversation::NodeKind::kText, 1, "Question:"},
         {conversation::NodeKind::kText, 0, ' ' + words}}};
    return passage.kind == PassageKind::kAnswer ? layout.typed(words) : layout.markdown(asked);
  }
  if (is_unfinished) {
    append_apart(lines,
                 layout.note(fmt::format("The turn ended: {}{}{}", in_plain_words(ended->outcome),
                                         ended->failure.empty() ? "" : ": ", ended->failure)));
  } else if (passage.kind == PassageKind::kNote &&
             !(words.empty() && read.event.is<events::Closed>())) {
    return layout.note(label_of(read.event) + (words.empty() ? "" : ": " + words));
  }
  return lines;
}

}  // namespace

Result<api::ConversationReply> fetch_conversation(DaemonLink& daemon, const InstanceId& id,
                                                  const std::string& host) {
  api::ConversationReply whole{.has_more = true};
  while (whole.has_more) {
    auto page = TRY(daemon.ask<api::ConversationReply>(api::get_conversation(),
                                                       {id.text(), whole.cursor, host}));
    std::vector<Passage> passages = std::move(whole.passages);
    if (page.first) {
      if (page.first->passage < passages.size() && !page.passages.empty()) {
        const std::vector<conversation::Step>& kept = passages[page.first->passage].steps;
        const auto count = static_cast<std::ptrdiff_t>(std::min(kept.size(), page.first->step));
        page.passages[0].steps.insert(page.passages[0].steps.begin(), kept.begin(),
                                      kept.begin() + count);
      }
      passages.resize(std::min(passages.size(), page.first->passage));
      std::ranges::move(page.passages, std::back_inserter(passages));
    }
    whole = std::move(page);
    whole.first = conversation::Position();
    whole.passages = std::move(passages);
  }
  return whole;
}

Result<SetOut> set_out(const ReadingPlan& plan, const Layout& layout, const InstanceId& id,
                       const std::string& host, size_t depth) {
  const api::ConversationReply whole = TRY(fetch_conversation(plan.daemon, id, host));
  SetOut result;
  size_t prompts = 0;
  for (const Passage& passage : whole.passages) {
    const bool has_place = std::ranges::any_of(passage.steps, [&](const conversation::Step& step) {
      return std::ranges::count(step.places, plan.place) > 0;
    });
    const size_t start = result.lines.empty() ? 0 : result.lines.size() + 1;
    if (has_place) result.line_of_place = start;
    if (const auto& subagent = passage.subagent) {
      const std::unique_ptr<Layout> inner = layout.inner();
      Lines lines = inner->note(
          fmt::format("Sub-agent {} {}", subagent->instance_id.text(), subagent->title));
      if (depth < kDeepestSubagent) {
        const SetOut inside =
            TRY(set_out(plan, *inner, subagent->instance_id, subagent->host, depth + 1));
        if (inside.line_of_place)
          result.line_of_place = start + lines.size() + 1 + *inside.line_of_place;
        append_apart(lines, inside.lines);
      }
      append_apart(result.lines, layout.inset(lines));
    } else if (passage.kind == PassageKind::kWork) {
      append_apart(result.lines,
                   set_out_work(layout, passage.steps, plan.lists_tools || has_place));
    } else if (passage.kind == PassageKind::kPrompt) {
      append_apart(result.lines,
                   set_out_prompt(layout, passage,
                                  depth > 0 ? "Task" : fmt::format("Prompt {}", ++prompts)));
    } else {
      append_apart(result.lines, set_out_words(layout, passage));
    }
  }
  if (result.lines.empty()) result.lines = layout.note("Nothing has been said or done yet.");
  if (whole.lacks_subagents)
    append_apart(result.lines,
                 layout.note("Sub-agents are left out until the history is indexed."));
  if (whole.truncated)
    append_apart(result.lines,
                 layout.note("It has over 100,000 events. For the rest, run rollcall log."));
  return result;
}

}  // namespace rollcall
