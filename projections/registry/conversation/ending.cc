#include "projections/registry/conversation/ending.h"

#include <algorithm>

#include "core/harness/program.h"
#include "projections/registry/writes/close.h"

namespace rollcall {
namespace {

// For one that went without a goodbye, from a terminal whose owner lives on.
Ending judge_silent_exit(const Instance& instance, const LivenessOf& liveness) {
  const Profile& profile = *instance.profile;
  const TerminalProcesses& seat = profile.seat;
  const bool window_closed = seat.leader && liveness(seat.leader) == Liveness::kGone;
  if (profile.handover) {
    if (window_closed && seat.leader != seat.front) return Ending::kQuit;
    return profile.ended_as == Ending::kUnknown ? Ending::kKilled : profile.ended_as;
  }
  // Where conversations share a process, a goodbye is late or never comes. A sandbox takes that
  // process with it, so there it is only likely that one at rest was quit.
  const bool was_at_rest_in_sandbox = profile.sandbox && !instance.is_in_turn();
  const bool quit = profile.process.shared && (window_closed || was_at_rest_in_sandbox ||
                                               liveness(profile.process) == Liveness::kRunning);
  return quit ? Ending::kQuit : Ending::kKilled;
}

bool has_answered(const Instance& instance) {
  return instance.profile->seat.one_shot && !instance.closed() &&
         instance.state != InstanceState::kWorking;
}

}  // namespace

bool has_lost_terminal(const TerminalProcesses& seat, const LivenessOf& liveness) {
  return seat.owner && liveness(seat.owner) == Liveness::kGone;
}

bool is_watched(const Instance& instance) {
  const TerminalProcesses& seat = instance.profile->seat;
  return instance.ending == Ending::kUnknown && (instance.closed() ? seat.owner : seat.front);
}

Ending judge_ending(const Instance& instance, const LivenessOf& liveness) {
  if (!is_watched(instance)) return instance.ending;
  const TerminalProcesses& seat = instance.profile->seat;
  const Liveness front = liveness(seat.front);
  if (front == Liveness::kUnknown || (front == Liveness::kRunning && !instance.closed()))
    return Ending::kUnknown;
  if (has_answered(instance)) return Ending::kFinished;
  if (front == Liveness::kRebooted) return Ending::kReboot;
  if (has_lost_terminal(seat, liveness))
    return front == Liveness::kRunning ? Ending::kUnknown : Ending::kTerminalLost;
  if (instance.closed()) return seat.one_shot ? Ending::kFinished : Ending::kQuit;
  return judge_silent_exit(instance, liveness);
}

Ending ending_of(const Instance& instance, const World& world) {
  return instance.profile->host == world.host ? judge_ending(instance, world.liveness)
                                              : instance.ending;
}

Ending ending_at_goodbye(const Instance& instance, std::string_view reason, bool ends_terminal,
                         const World& world) {
  const Profile& profile = *instance.profile;
  const Harness* program = find_harness(profile.harness.name);
  if (!program) return Ending::kUnknown;
  if (has_answered(instance) || (profile.seat.one_shot && !profile.seat.owner))
    return Ending::kFinished;
  if (ends_terminal) return profile.seat.one_shot ? Ending::kFinished : Ending::kQuit;
  // A goodbye that is slow to arrive shows that it was not killed after all.
  const bool misjudged = instance.ending == Ending::kKilled && !profile.process.shared &&
                         world.liveness(profile.seat.owner) == Liveness::kRunning;
  return misjudged || std::ranges::count(program->quit_reasons, reason) > 0 ? Ending::kQuit
                                                                            : Ending::kUnknown;
}

void add_ending(Decision& decision, const Registry& registry, const Instance& instance,
                Ending ending) {
  if (instance.closed())
    return decision.add({instance.id, events::Linked{{.ending = ending, .observed = true}}});
  const events::Stop stop{ending == Ending::kReboot ? reasons::kReboot : reasons::kProcessGone,
                          ending};
  is_loss(ending) ? decision.add({instance.id, events::Stale{stop}})
                  : add_close(decision, registry, instance, stop);
}

void add_unrecorded_ending(Decision& decision, const Registry& registry, const Instance& instance,
                           const World& world) {
  if (const Ending ending = ending_of(instance, world); ending != instance.ending)
    add_ending(decision, registry, instance, ending);
}

}  // namespace rollcall
