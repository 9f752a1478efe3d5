#include "projections/registry/conversation/turn.h"

#include <ranges>

#include "core/base/text.h"
#include "core/events/words.h"

namespace rollcall {
namespace {

constexpr size_t kCallsKept = 16;
constexpr size_t kCommandChars = 1000;

std::string line_of(std::string_view text) { return one_line(text, limits::kLineChars); }

// Erasing may have taken the command from only one of a call's events. So if no call has this
// very command, one of the two may stand for any.
template <class Calls, class Fits>
auto find_by_command(Calls& calls, const std::string& command, Fits fits) {
  const std::string line = one_line(command, kCommandChars);
  const auto same = std::ranges::find_if(
      calls, [&](const OpenCall& call) { return fits(call, call.command == line); });
  if (same != calls.end()) return same;
  return std::ranges::find_if(calls, [&](const OpenCall& call) {
    return !call.command.empty() && !line.empty() &&
           fits(call, call.command == kErased || line == kErased);
  });
}

// What a request leaves out matches anything.
bool is_about(const OpenCall& call, const events::InputRequested& request, bool same_command) {
  return (request.tool.empty() || call.tool == line_of(request.tool)) &&
         (request.command.empty() || same_command);
}

OpenCall& open_call(Instance& instance, const events::Work& work) {
  if (std::exchange(instance.turn_over, false)) instance.calls.clear();
  if (instance.calls.size() == kCallsKept) instance.calls.erase(instance.calls.begin());
  std::string doing = work.command.empty() ? work.tool : work.command;
  if (work.command.empty() && !work.files.empty()) doing += ' ' + work.files[0].path;
  return instance.calls.emplace_back(OpenCall{line_of(work.tool), line_of(work.call_id),
                                              one_line(work.command, kCommandChars),
                                              line_of(doing)});
}

void note_request(Instance& instance, const events::InputRequested& request) {
  auto latest_first = std::views::reverse(instance.calls);
  const auto known = find_by_command(
      latest_first, request.command,
      [&](const OpenCall& call, bool same) { return is_about(call, request, same); });
  OpenCall* call = known == latest_first.end() || instance.turn_over ? nullptr : &*known;
  if (!call) {
    call = &open_call(instance, {.tool = request.tool, .command = request.command});
    // Only a question is sure to be answered under its tool's name. Any other work ends the rest.
    if (request.question.empty()) call->tool.clear();
  }
  call->asking = true;
  if (!request.question.empty()) call->doing = line_of(request.question);
}

// One call may ask while others start and finish.
void go_on(Instance& instance, Timestamp time) {
  std::erase_if(instance.calls,
                [](const OpenCall& call) { return call.asking && call.tool.empty(); });
  const bool asking = std::ranges::any_of(instance.calls, &OpenCall::asking);
  instance.enter(asking ? InstanceState::kWaiting : InstanceState::kWorking, time);
}

void note_prompt(Instance& instance, const events::Prompt& asked) {
  // One that is typed in the middle of a turn leaves its calls running.
  if (instance.state != InstanceState::kWorking || instance.turn_over) instance.calls.clear();
  instance.turn_over = false;
  if (asked.automatic || !asked.prompt) return;
  instance.last_prompt = line_of(*asked.prompt);
  if (instance.first_prompt.empty()) instance.first_prompt = instance.last_prompt;
}

}  // namespace

const OpenCall* find_call(const Instance& instance, const events::Work& work) {
  const auto found =
      find_by_command(instance.calls, work.command, [&](const OpenCall& call, bool same) {
        if (!call.call_id.empty() && !work.call_id.empty())
          return call.call_id == line_of(work.call_id);
        return call.tool == line_of(work.tool) && same;
      });
  return found == instance.calls.end() ? nullptr : &*found;
}

bool is_asking(const Instance& instance, const events::InputRequested& request) {
  if (instance.state != InstanceState::kWaiting) return false;
  if (request.tool.empty() && request.command.empty()) return true;
  const auto asks_it = [&](const OpenCall& call, bool same) {
    return call.asking && is_about(call, request, same);
  };
  return !request.question.empty() &&
         find_by_command(instance.calls, request.command, asks_it) != instance.calls.end();
}

void apply_work(Instance& instance, const Event& event) {
  using namespace events;
  const Timestamp time = event.moment();
  instance.has_worked = true;
  if (const auto* checkpoint = event.as<Checkpoint>())
    instance.compacted |= checkpoint->trigger == Trigger::kCompaction;
  if (event.is<Prompt, ToolFinished, Compacted>()) instance.compacted = false;
  if (event.is<Prompt, ToolStarted, ToolFinished, TurnEnded>()) instance.last_progress = time;
  if (event.is<Prompt, ToolStarted>()) instance.last_begun = time;

  if (const auto* asked = event.as<Prompt>()) {
    note_prompt(instance, *asked);
    go_on(instance, time);
  } else if (const auto* started = event.as<ToolStarted>()) {
    open_call(instance, *started);
    go_on(instance, time);
  } else if (const auto* finished = event.as<ToolFinished>()) {
    if (const OpenCall* call = find_call(instance, *finished))
      instance.calls.erase(instance.calls.begin() + (call - instance.calls.data()));
    // A harness may tell of a call's end after the turn's.
    if (!instance.turn_over || !instance.profile->hooked) go_on(instance, time);
  } else if (const auto* request = event.as<InputRequested>()) {
    note_request(instance, *request);
    instance.enter(InstanceState::kWaiting, time);
  } else if (const auto* ended = event.as<TurnEnded>()) {
    instance.turn_over = true;
    instance.interrupted =
        ended->outcome == "interrupted" || (ended->observed && ended->outcome.empty());
    instance.last_reply = line_of(ended->reply);
    instance.enter(InstanceState::kIdle, time);
  }
}

}  // namespace rollcall
