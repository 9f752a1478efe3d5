#include "projections/conversation/outline.h"

#include <algorithm>

#include "core/base/time_input.h"
#include "projections/registry/instance.h"

namespace rollcall::conversation {
namespace {

// Fields that are understood in an event of any type.
struct CommonFields {
  std::string occurred_at;
  std::string question;
  std::string summary;
};
BOOST_DESCRIBE_STRUCT(CommonFields, (), (occurred_at, question, summary))

// Nothing, for an event that is no part of what is read.
std::optional<PassageKind> passage_kind_of(const Event& event, size_t last_said) {
  using namespace events;
  if (event.is<Heartbeat, Registered, Linked, Archived, Unseen, Seen, Limits, Decided, Outcome>())
    return std::nullopt;
  if (event.is<Prompt>()) return PassageKind::kPrompt;
  if (event.is<Said>()) return PassageKind::kSaid;
  if (event.is<Answered>()) return PassageKind::kAnswer;
  if (const auto* request = event.as<InputRequested>(); request && !request->question.empty())
    return PassageKind::kQuestion;
  if (const auto* ended = event.as<TurnEnded>()) {
    // A turn that ends with a call has for its reply what was said before that.
    if (!ended->reply.empty() && std::hash<std::string>()(ended->reply) != last_said)
      return PassageKind::kReply;
    if (ended->outcome.empty() || ended->outcome == "completed" || ended->outcome == "unknown")
      return std::nullopt;
    return PassageKind::kNote;
  }
  if (const auto* stale = event.as<Stale>(); stale && stale->reason == reasons::kTimeout)
    return std::nullopt;
  if (event.is<Stale, Committed, Resumed, Closed, Compacted, WakeRequested>())
    return PassageKind::kNote;
  const auto said = decode<CommonFields>(event.data);
  return said.question.empty() && said.summary.empty() ? PassageKind::kWork : PassageKind::kNote;
}

std::optional<CallOutcome> call_outcome_of(const Event& event) {
  if (event.is<events::ToolStarted>()) return CallOutcome::kRunning;
  const auto* end = event.as<events::ToolFinished>();
  if (!end) return std::nullopt;
  if (end->denied) return CallOutcome::kDenied;
  return end->ok == false ? CallOutcome::kFailed : CallOutcome::kFinished;
}

}  // namespace

Timestamp time_of(const EventLine& event) {
  if (event.data.find("occurred_at") == std::string_view::npos) return event.date();
  const std::string text = decode<CommonFields>(event.data).occurred_at;
  if (const std::optional<Timestamp> exact = read_time(text)) return *exact;
  const Result<Timestamp> loose = parse_time(text, event.date(), "UTC");
  return loose ? loose.value() : event.date();
}

Json joined_call(const EventLine& start, const EventLine& end) {
  Json data = parse_stored(start.data);
  data.update(parse_stored(end.data));
  const std::string text = dump(data);
  EventLine joined = end;
  joined.data = text;
  return parse_stored(joined.to_line());
}

void Outline::add(const EventLine& line, Timestamp time) {
  const size_t number = count_++;
  Event event(line);
  event.seq = Seq{count_};  // Calls are named by seq, and two hosts' logs may use the same one.
  const CallChanges changes = calls_.follow(event);
  for (const Seq call : changes.abandoned) {
    if (const auto start = starts_.find(call); start != starts_.end()) {
      const Position at = start->second;
      if (passages_[at.passage].steps[at.step].outcome == CallOutcome::kRunning)
        step_to_change(at).outcome = CallOutcome::kAbandoned;
    }
  }
  if (const auto start = starts_.find(changes.finished); start != starts_.end()) {
    StepEvents& step = step_to_change(start->second);
    step.end = number;
    step.outcome = call_outcome_of(event);
    starts_.erase(start);
    return;
  }
  if (const auto* outcome = event.as<events::Outcome>(); outcome && !outcome->ok) {
    if (const auto call = logged_calls_.extract(outcome->call_seq))
      step_to_change(call.mapped()).outcome = CallOutcome::kFailed;
  }
  // The question and its answer stand for that call.
  if (const auto* end = event.as<events::ToolFinished>();
      end && end->ok != false && !question_tool_.empty() && end->tool == question_tool_) {
    question_tool_.clear();
    return;
  }
  if (const auto* request = event.as<events::InputRequested>();
      request && !request->question.empty())
    question_tool_ = request->tool;
  const std::optional<PassageKind> kind = passage_kind_of(event, last_said_);
  if (const auto* said = event.as<events::Said>())
    last_said_ = std::hash<std::string>()(said->text);
  if (event.is<events::TurnEnded>()) last_said_ = 0;
  if (!kind) return;
  const StepEvents step{number, std::nullopt, call_outcome_of(event)};
  const Position position = append(*kind, time, step, event.is<events::Usage>());
  if (!event.is<events::ToolStarted>()) return;
  starts_[event.seq] = position;
  logged_calls_[line.seq] = position;
}

void Outline::add_subagent(Timestamp time) {
  append(PassageKind::kSubagent, time, {count_++, std::nullopt, std::nullopt}, false);
}

void Outline::begin_unseen() {
  if (is_unseen_) return;
  is_unseen_ = true;
  // An event that was logged late may come between steps that the reader has as one passage.
  if (work_) note_change({*work_, passages_[*work_].steps.size() - 1});
}

Position Outline::append(PassageKind kind, Timestamp time, const StepEvents& step, bool is_usage) {
  if (kind == PassageKind::kPrompt) work_.reset();
  // Usage is told after the reply, and needs no passage of its own.
  const bool joins_work =
      kind == PassageKind::kWork && work_ && (is_usage || *work_ == passages_.size() - 1);
  const size_t passage = joins_work ? *work_ : passages_.size();
  if (!joins_work) passages_.push_back({kind, time, {}});
  if (kind == PassageKind::kWork) work_ = passage;
  const Position position{passage, passages_[passage].steps.size()};
  passages_[passage].steps.push_back(step);
  note_change(position);
  return position;
}

Outline::StepEvents& Outline::step_to_change(Position position) {
  note_change(position);
  return passages_[position.passage].steps[position.step];
}

void Outline::note_change(Position position) {
  if (is_unseen_) first_change_ = std::min(first_change_.value_or(position), position);
}

}  // namespace rollcall::conversation
