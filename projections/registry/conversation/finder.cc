#include "projections/registry/conversation/finder.h"

#include "projections/registry/conversation/terminal_choice.h"
#include "projections/registry/writes/resume.h"

namespace rollcall {

// The instance in the report's process that a bridge made and no hook has named.
const Instance* ConversationFinder::find_unnamed() const {
  const Instance* instance = of_process();
  if (!instance || instance->closed() || instance->profile->hooked) return nullptr;
  if (instance->profile->harness.name != report_.harness.name) return nullptr;
  return instance->profile->bridge ? instance : nullptr;
}

bool ConversationFinder::runs_elsewhere(const Instance& instance) const {
  if (report_.process_stands_in && instance.profile->sandbox.id == report_.sandbox.id) return false;
  // A server's bridge says nothing against the terminal that hooks have named.
  if (report_.from_bridge() && report_.process.shared && instance.profile->hooked &&
      !instance.profile->process.shared)
    return false;
  return report_.process && instance.profile->process && !instance.profile->handover &&
         instance.profile->process != report_.process;
}

// A server's process stays the same when its conversation is reopened in another terminal.
bool ConversationFinder::has_new_client(const Instance& instance) const {
  const Process& front = instance.profile->seat.front;
  if (!report_.process.shared || !front || !(report_.starts() || report_.is_prompt())) return false;
  const bool left = world_.liveness(front) != Liveness::kRunning;
  if (left && !report_.spooled()) return true;
  if (!left && !report_.starts()) return false;
  return candidate() && candidate()->seat.front != front && (left || candidate()->certain);
}

Conversation ConversationFinder::find_by_session() const {
  const Instance* known = of_session();
  const Instance* unnamed = find_unnamed();
  if (!known) return {unnamed};
  const bool moved = runs_elsewhere(*known);
  // A hook that arrives after its conversation's end must not reopen it. A new process may, and so
  // may a new prompt, or a new bridge after an old one's end.
  const bool begins = report_.starts() || report_.is_prompt();
  const bool reopens = begins || known->reason == reasons::kBridgeEnded ||
                       ((moved || known->imported_at) && !report_.spooled());
  // Or its sandbox could read what is done outside.
  const bool has_come_out = known->profile->sandbox && !report_.sandboxed && !report_.spooled();
  const bool returning = known->closed()
                             ? reopens
                             : has_come_out || (begins && known->profile->handover) ||
                                   (moved && (report_.starts() || known->process_ended())) ||
                                   has_new_client(*known);
  return {known, returning && !report_.ends(), unnamed == known ? nullptr : unnamed};
}

// The instance that a new conversation was started to go on as. The variable that names it is
// inherited, so it counts only once.
const Instance* ConversationFinder::find_awaited() const {
  if (!report_.instance_id.empty() || report_.ends() || of_session()) {
    return nullptr;
  }
  const Instance* wanted = registry_.find(report_.resumes);
  if (report_.process.shared && candidate()) {
    const TerminalCandidate& client = *candidate();
    wanted = registry_.find(client.resumes);
    if (wanted && wanted->profile->seat.front == client.seat.front) return nullptr;
  }
  return wanted && report_.may_reach(*wanted) && check_resumable(*wanted, true, world_) ? wanted
                                                                                        : nullptr;
}

// Whether a bridge with no other clue continues the instance that its harness's process last had.
bool ConversationFinder::continues(const Instance& instance) const {
  const Profile& profile = *instance.profile;
  if (profile.harness.name != report_.harness.name) return false;
  if (profile.hooked) return true;
  if (profile.harness.session_id != report_.harness.session_id) return false;
  return profile.bridge == report_.bridge || world_.liveness(profile.bridge) != Liveness::kRunning;
}

Conversation ConversationFinder::find_by_process() const {
  const Instance* last = registry_.find(report_.instance_id);
  if (last && !last->closed() && !runs_elsewhere(*last)) return {last};

  const Instance* guessed = of_session();
  if (guessed && !guessed->closed() && !runs_elsewhere(*guessed)) return {guessed};

  const Instance* current = of_process();
  if (current && !continues(*current)) current = nullptr;
  if (current && !current->closed()) return {current};
  if (last) return {last->closed() ? last : current};

  // A program that an agent runs inherits its environment, and must not take its conversation.
  if (guessed && !guessed->closed() &&
      world_.liveness(guessed->profile->process) == Liveness::kRunning)
    guessed = nullptr;
  const Instance* ended = current ? current : guessed;
  if (!ended || report_.ends()) return {};
  if (ended->reason == reasons::kBridgeEnded || runs_elsewhere(*ended)) return {ended, true};
  return {ended->profile->hooked ? ended : nullptr};
}

const Instance* ConversationFinder::of_session(std::string_view agent_id) const {
  return registry_.of_session(report_.harness.name, report_.harness.session_id, agent_id);
}

const Instance* ConversationFinder::of_process() const {
  const Instance* instance = registry_.of_process(report_.process);
  return instance && report_.may_reach(*instance) ? instance : nullptr;
}

const TerminalCandidate* ConversationFinder::candidate() const {
  if (!report_.process || report_.process_stands_in) return nullptr;
  const HarnessFacts& harness = report_.harness;
  if (!candidate_)
    candidate_ = find_terminal(
        registry_,
        {harness.name, harness.session_id, harness.cwd, report_.process, report_.sandboxed},
        world_);
  return *candidate_ ? &**candidate_ : nullptr;
}

Conversation ConversationFinder::find() const {
  if (const Instance* awaited = find_awaited()) return {awaited, true, find_unnamed(), true};
  return report_.session_is_a_guess() ? find_by_process() : find_by_session();
}

bool ConversationFinder::may_end(const Instance& instance) const {
  const Profile& profile = *instance.profile;
  if (profile.handover) return false;
  const Process& present = profile.seat.front ? profile.seat.front : profile.process;
  if (!present || !report_.process || present.pid == report_.process.pid) return true;
  // A hook that outlives its harness cannot name it, and a server speaks for a client that has
  // gone. But a harness that fails to reopen a lost conversation says goodbye too.
  return world_.liveness(present) != Liveness::kRunning &&
         (report_.process.shared || !instance.lost());
}

const Instance* ConversationFinder::find_previous() const {
  if (report_.cause == "fork") return of_process();
  if (report_.cause != reasons::kClear) return nullptr;
  const Instance* newest = nullptr;
  for (const Instance& instance : registry_.unsettled_and(&InstanceSummary::was_cleared)) {
    if (!instance.closed() || instance.reason != reasons::kClear || !report_.may_reach(instance))
      continue;
    if (instance.profile->harness.name != report_.harness.name ||
        instance.profile->process != report_.process)
      continue;
    if (!newest || instance.closed_seq > newest->closed_seq) newest = &instance;
  }
  return newest;
}

}  // namespace rollcall
