#include "projections/registry/work_state.h"

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/events/words.h"
#include "projections/registry/instance.h"

namespace rollcall {
namespace {

constexpr size_t kOpenCallsKept = 100;
constexpr size_t kEarlierCallsKept = 16;
constexpr size_t kCommandChars = 1000;

std::string line_of(std::string_view text) { return one_line(text, limits::kLineChars); }

std::string doing_of(const events::Work& work) {
  if (!work.command.empty()) return line_of(work.command);
  return line_of(work.files.empty() ? work.tool : work.tool + ' ' + work.files[0].path);
}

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

auto find_ended_call(const std::vector<OpenCall>& calls, const events::Work& end) {
  const std::string call_id = line_of(end.call_id);
  const auto fits = [&](const OpenCall& call, bool same_command) {
    if (!call.call_id.empty() && !call_id.empty()) return call.call_id == call_id;
    return call.tool == line_of(end.tool) && same_command;
  };
  // Two edits with no ids differ only in their files.
  if (call_id.empty() && end.command.empty()) {
    const auto same_file = std::ranges::find(calls, doing_of(end), &OpenCall::doing);
    if (same_file != calls.end() && fits(*same_file, same_file->command.empty())) return same_file;
  }
  return find_by_command(calls, end.command, fits);
}

// What a request leaves out matches anything.
bool is_about(const OpenCall& call, const events::InputRequested& request, bool same_command) {
  return (request.tool.empty() || call.tool == line_of(request.tool)) &&
         (request.command.empty() || same_command);
}

// Applies one event.
class CallFold {
 public:
  CallFold(WorkState& work, std::vector<OpenCall>& earlier, const Event& event)
      : work_(work), earlier_(earlier), event_(event) {}

  CallChanges run() && {
    using namespace events;
    if (event_.is<Prompt>()) {
      prompt();
    } else if (const auto* started = event_.as<ToolStarted>()) {
      start(*started);
    } else if (const auto* finished = event_.as<ToolFinished>()) {
      finish(*finished);
    } else if (const auto* request = event_.as<InputRequested>()) {
      ask(*request);
    } else if (event_.is<TurnEnded>()) {
      name_all_as_abandoned();
      work_.turn_over = true;
      work_.enter(InstanceState::kIdle, event_.moment());
    } else if (const auto* stop = event_.as<Stop>()) {
      if (stop->reason != reasons::kTimeout) name_all_as_abandoned();
    } else if (const auto* heartbeat = event_.as<Heartbeat>()) {
      take_state(heartbeat->state);
    } else if (const auto* news = event_.as<News>()) {
      if (event_.is<Resumed>()) {
        set_aside(work_.calls.size());
        work_.enter(InstanceState::kUnknown, event_.date());
      }
      take_state(news->state);
    }
    return std::move(changes_);
  }

 private:
  void name_all_as_abandoned() {
    for (const OpenCall& call : work_.calls) changes_.abandoned.push_back(call.seq);
  }

  // Abandons the oldest calls.
  void set_aside(size_t count) {
    for (OpenCall& call : std::span(work_.calls).first(count)) {
      changes_.abandoned.push_back(call.seq);
      keep_as_earlier(std::move(call));
    }
    work_.calls.erase(work_.calls.begin(), work_.calls.begin() + static_cast<ptrdiff_t>(count));
  }

  void prompt() {
    // One that is typed in the middle of a turn leaves its calls running.
    if (work_.state != InstanceState::kWorking || work_.turn_over) set_aside(work_.calls.size());
    work_.turn_over = false;
    work_.go_on(event_.moment());
  }

  // One that is only observed is over already, and its turn may be too.
  void start(const events::Work& call) {
    if (call.observed) return keep_as_earlier(opened_by(call));
    open(call);
    work_.go_on(event_.moment());
  }

  void keep_as_earlier(OpenCall call) {
    if (earlier_.size() == kEarlierCallsKept) earlier_.erase(earlier_.begin());
    earlier_.push_back(std::move(call));
  }

  OpenCall opened_by(const events::Work& call) const {
    return {.seq = event_.seq,
            .tool = line_of(call.tool),
            .call_id = line_of(call.call_id),
            .command = one_line(call.command, kCommandChars),
            .doing = doing_of(call)};
  }

  OpenCall& open(const events::Work& call) {
    if (work_.turn_over) set_aside(work_.calls.size());
    work_.turn_over = false;
    if (work_.calls.size() == kOpenCallsKept) set_aside(1);
    return work_.calls.emplace_back(opened_by(call));
  }

  void finish(const events::Work& end) {
    for (std::vector<OpenCall>* calls : {&work_.calls, &earlier_}) {
      const auto call = find_ended_call(*calls, end);
      if (call == calls->end()) continue;
      changes_.finished = call->seq;
      calls->erase(call);
      break;
    }
    // A harness may tell of a call's end after the turn's.
    if (!work_.turn_over && (!end.observed || work_.is_in_turn())) work_.go_on(event_.moment());
  }

  void ask(const events::InputRequested& request) {
    auto latest_first = std::views::reverse(work_.calls);
    const auto known = find_by_command(
        latest_first, request.command,
        [&](const OpenCall& call, bool same) { return is_about(call, request, same); });
    OpenCall* call = known == latest_first.end() || work_.turn_over ? nullptr : &*known;
    if (!call) {
      call = &open({.tool = request.tool, .command = request.command});
      // Only a question is sure to be answered under its tool's name. Any other work ends the rest.
      if (request.question.empty()) call->tool.clear();
    }
    call->asking = true;
    call->is_question = !request.question.empty() || request.reason == "question" ||
                        request.reason == "elicitation";
    if (request.question.empty()) {
      changes_.asked = call->seq;
    } else {
      call->doing = line_of(request.question);
    }
    work_.enter(InstanceState::kWaiting, event_.moment());
  }

  void take_state(std::optional<InstanceState> state) {
    if (!state) return;
    for (const OpenCall& call : work_.calls) {
      if (call.asking && state == InstanceState::kWorking) changes_.allowed.push_back(call.seq);
    }
    work_.enter(*state, event_.date());
  }

  WorkState& work_;
  std::vector<OpenCall>& earlier_;  // The last few that earlier turns left unfinished.
  const Event& event_;
  CallChanges changes_;
};

}  // namespace

CallChanges CallHistory::follow(const Event& event) {
  return CallFold(work_, earlier_calls_, event).run();
}

CallChanges WorkState::follow(const Event& event) {
  std::vector<OpenCall> forgotten;
  return CallFold(*this, forgotten, event).run();
}

void WorkState::enter(InstanceState next, Timestamp time) {
  if (state != next) state_since = time;
  state = next;
  for (OpenCall& call : calls) call.asking &= next == InstanceState::kWaiting;
}

void WorkState::go_on(Timestamp time) {
  std::erase_if(calls, [](const OpenCall& call) { return call.asking && call.tool.empty(); });
  const bool asking = std::ranges::any_of(calls, &OpenCall::asking);
  enter(asking ? InstanceState::kWaiting : InstanceState::kWorking, time);
}

const OpenCall* WorkState::present_call() const {
  if (calls.empty() || turn_over || state == InstanceState::kIdle) return nullptr;
  const auto asking =
      std::ranges::find_if(calls.rbegin(), calls.rend(), std::mem_fn(&OpenCall::asking));
  return asking == calls.rend() ? &calls.back() : &*asking;
}

const OpenCall* WorkState::find_call(const events::Work& work) const {
  const auto found = find_ended_call(calls, work);
  return found == calls.end() ? nullptr : &*found;
}

bool WorkState::is_asking(const events::InputRequested& request) const {
  if (state != InstanceState::kWaiting) return false;
  if (request.tool.empty() && request.command.empty()) return true;
  const auto asks_it = [&](const OpenCall& call, bool same) {
    return call.asking && is_about(call, request, same);
  };
  return !request.question.empty() &&
         find_by_command(calls, request.command, asks_it) != calls.end();
}

}  // namespace rollcall
