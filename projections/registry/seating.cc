#include "projections/registry/seating.h"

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

Json facts_of(const Sighting& sighting, const Instance* known) {
  std::optional<Terminal> terminal = sighting.terminal;
  if (known && known->profile->terminal && known->profile->terminal->tmux && terminal &&
      terminal->tmux) {
    TmuxPane pane = *known->profile->terminal->tmux;
    std::tie(pane.socket, pane.pane) = std::tie(terminal->tmux->socket, terminal->tmux->pane);
    terminal->tmux = pane;
  }
  Json facts = {{"seat", as_json(sighting.seat)}, {"launch", as_json(sighting.launch)}};
  if (terminal) facts["terminal"] = as_json(*terminal);
  return facts;
}

std::optional<Draft> note_pane(const Instance& instance, const TmuxPane& pane) {
  const Terminal& known = *instance.profile->terminal;
  if (known.tmux == pane) return std::nullopt;
  return Draft(events::kLinked, instance.id,
               {{"terminal", as_json(Terminal{known.tty, pane})}, {"observed", true}});
}

}  // namespace rollcall
