#include "projections/registry/conversation/seating.h"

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
std::optional<Sighting> find_seat(const Registry& registry, const SeatSearch& search,
                                  const World& world) {
  std::vector<Sighting> sightings = world.sightings(search);
  if (sightings.empty()) return std::nullopt;
  if (sightings.size() == 1) return std::move(sightings[0]);
  const Harness* program = find_harness(search.harness);
  const std::optional<Timestamp> birth =
      program->birth_of ? program->birth_of(search.session_id) : std::nullopt;
  return std::ranges::max(sightings, {}, [&](const Sighting& sighting) {
    const bool old_enough = birth && sighting.started + kQuickestStart <= *birth;
    return std::tuple(sighting.certain,
                      sighting.last_input.time_since_epoch().count() / kInputGrainMs,
                      !seated_at(registry, sighting.seat.front), old_enough, sighting.started);
  });
}

const Instance* seated_at(const Registry& registry, const Process& front) {
  for (const Instance& instance : registry.all()) {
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

void take_seat(Facts& facts, const Sighting& sighting, const std::optional<Terminal>& former) {
  overlay(facts, {.seat = sighting.seat, .launch = sighting.launch, .terminal = sighting.terminal});
  if (!former || !former->tmux || !sighting.terminal || !sighting.terminal->tmux) return;
  TmuxPane& pane = *(facts.terminal->tmux = former->tmux);
  pane.socket = sighting.terminal->tmux->socket;
  pane.pane = sighting.terminal->tmux->pane;
}

std::optional<Draft> note_pane(const Instance& instance, const TmuxPane& pane) {
  const Terminal& known = *instance.profile->terminal;
  if (known.tmux == pane) return std::nullopt;
  events::Linked linked{{.observed = true}};
  linked.terminal.set(Terminal{known.tty, pane});
  return Draft{instance.id, std::move(linked)};
}

}  // namespace rollcall
