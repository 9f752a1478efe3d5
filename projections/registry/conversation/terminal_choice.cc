#include "projections/registry/conversation/terminal_choice.h"

#include <algorithm>

#include "core/harness/program.h"

namespace rollcall {
namespace {

// A client takes at least this long to begin its conversation.
constexpr Duration kQuickestStart(200);
constexpr int64_t kInputGrainMs = 8000;

}  // namespace

// A server does not say which client a conversation came from. But it first tells of one when a
// prompt has just been typed into it, and a client begins its conversation soon after it starts.
std::optional<TerminalCandidate> find_terminal(const Registry& registry,
                                               const TerminalSearch& search, const World& world) {
  std::vector<TerminalCandidate> terminal_candidates = world.terminal_candidates(search);
  if (terminal_candidates.empty()) return std::nullopt;
  if (terminal_candidates.size() == 1) return std::move(terminal_candidates[0]);
  const Harness* program = find_harness(search.harness);
  const std::optional<Timestamp> birth =
      program->birth_of ? program->birth_of(search.session_id) : std::nullopt;
  return std::ranges::max(terminal_candidates, {}, [&](const TerminalCandidate& candidate) {
    const bool old_enough = birth && candidate.started + kQuickestStart <= *birth;
    return std::tuple(candidate.certain,
                      candidate.last_input.time_since_epoch().count() / kInputGrainMs,
                      !shown_by(registry, candidate.seat.front), old_enough, candidate.started);
  });
}

const Instance* shown_by(const Registry& registry, const Process& front) {
  for (const Instance& instance : registry.unsettled()) {
    if (instance.ending == Ending::kUnknown && instance.profile->seat.front == front)
      return &instance;
  }
  return nullptr;
}

bool works_off_screen(const Instance& instance) {
  const Harness* program = find_harness(instance.profile->harness.name);
  return program && program->works_off_screen;
}

bool is_orphaned(const Instance& instance) {
  return instance.lost() && (instance.profile->process.shared || works_off_screen(instance));
}

void take_terminal(Facts& facts, const TerminalCandidate& candidate,
                   const std::optional<Terminal>& former) {
  overlay(facts,
          {.seat = candidate.seat, .launch = candidate.launch, .terminal = candidate.terminal});
  if (!former || !former->tmux || !candidate.terminal || !candidate.terminal->tmux) return;
  TmuxPane& pane = *(facts.terminal->tmux = former->tmux);
  pane.socket = candidate.terminal->tmux->socket;
  pane.pane = candidate.terminal->tmux->pane;
}

std::optional<Draft> note_pane(const Instance& instance, const TmuxPane& pane) {
  const Terminal& known = *instance.profile->terminal;
  if (known.tmux == pane) return std::nullopt;
  events::Linked linked{{.observed = true}};
  linked.terminal.set(Terminal{known.tty, pane});
  return Draft{instance.id, std::move(linked)};
}

}  // namespace rollcall
