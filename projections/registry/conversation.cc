#include "projections/registry/conversation.h"

#include "projections/registry/resume.h"
#include "projections/registry/seating.h"

namespace rollcall {
namespace {

// The instance in the report's process that a bridge made and no hook has named.
const Instance* find_unnamed(const Registry& registry, const Report& report) {
  const Instance* instance = registry.of_process(report.process());
  if (!instance || instance->closed() || instance->profile->hooked) return nullptr;
  if (instance->profile->harness != report.harness()) return nullptr;
  return has(instance->profile->facts(), "bridge") ? instance : nullptr;
}

bool runs_elsewhere(const Instance& instance, const Report& report) {
  return report.process() && instance.profile->process && !instance.profile->handover &&
         instance.profile->process != report.process();
}

// A server's process stays the same when its conversation is reopened in another terminal.
bool has_new_client(const Instance& instance, const Registry& registry, const Report& report,
                    const World& world) {
  const Process& front = instance.profile->seat.front;
  if (!report.process().shared || !front || !(report.starts() || report.is_prompt())) return false;
  const bool left = world.liveness(front) != Liveness::kRunning;
  if (left && !report.spooled()) return true;
  if (!left && !report.starts()) return false;
  const std::optional<Sighting>& sighting = report.sighting(registry, world);
  return sighting && sighting->seat.front != front && (left || sighting->certain);
}

Conversation find_by_session(const Registry& registry, const Report& report, const World& world) {
  const Instance* known = registry.of_session(report.harness(), report.session_id());
  const Instance* unnamed = find_unnamed(registry, report);
  if (!known) return {unnamed};
  const bool moved = runs_elsewhere(*known, report);
  // A hook that arrives after its conversation's end must not reopen it. A new process may, and so
  // may a new prompt, or a new bridge after an old one's end.
  const bool begins = report.starts() || report.is_prompt();
  const bool reopens =
      begins || known->reason == reasons::kBridgeEnded || (moved && !report.spooled());
  const bool returning = known->closed()
                             ? reopens
                             : (begins && known->profile->handover) ||
                                   (moved && (report.starts() || known->process_ended())) ||
                                   has_new_client(*known, registry, report, world);
  return {known, returning && !report.is("end"), unnamed == known ? nullptr : unnamed};
}

// The instance that a new conversation was started to go on as. The variable that names it is
// inherited, so it counts only once.
const Instance* find_awaited(const Registry& registry, const Report& report, const World& world) {
  if (has(report.args(), "instance_id") || report.is("end") ||
      registry.of_session(report.harness(), report.session_id())) {
    return nullptr;
  }
  const Instance* wanted = registry.find(text_at(report.args(), "resumes"));
  if (report.process().shared && report.sighting(registry, world)) {
    const Sighting& client = *report.sighting(registry, world);
    wanted = registry.find(client.resumes);
    if (wanted && wanted->profile->seat.front == client.seat.front) return nullptr;
  }
  return wanted && check_resumable(*wanted, true, world) ? wanted : nullptr;
}

// Whether a bridge with no other clue continues the instance that its harness's process last had.
bool continues(const Instance& instance, const Report& report, const World& world) {
  const Profile& profile = *instance.profile;
  if (profile.harness != report.harness()) return false;
  if (profile.hooked) return true;
  if (profile.session_id != report.session_id()) return false;
  const Process earlier = json_as<Process>(at(profile.facts(), "bridge"));
  return earlier == json_as<Process>(at(report.args(), "bridge")) ||
         world.liveness(earlier) != Liveness::kRunning;
}

Conversation find_by_process(const Registry& registry, const Report& report, const World& world) {
  const Instance* last = registry.find(text_at(report.args(), "instance_id"));
  if (last && !last->closed() && !runs_elsewhere(*last, report)) return {last};

  const Instance* guessed = registry.of_session(report.harness(), report.session_id());
  if (guessed && !guessed->closed() && !runs_elsewhere(*guessed, report)) return {guessed};

  const Instance* current = registry.of_process(report.process());
  if (current && !continues(*current, report, world)) current = nullptr;
  if (current && !current->closed()) return {current};
  if (last) return {last->closed() ? last : current};

  // A program that an agent runs inherits its environment, and must not take its conversation.
  if (guessed && !guessed->closed() &&
      world.liveness(guessed->profile->process) == Liveness::kRunning)
    guessed = nullptr;
  const Instance* ended = current ? current : guessed;
  if (!ended || report.is("end")) return {};
  if (ended->reason == reasons::kBridgeEnded || runs_elsewhere(*ended, report))
    return {ended, true};
  return {ended->profile->hooked ? ended : nullptr};
}

}  // namespace

Report::Report(const Json& args)
    : args_(args), facts_(facts_in(args)), process_(json_as<Process>(at(args, "process"))) {}

Json Report::stamp(Json data) const {
  if (data.is_null()) data = Json::object();
  if (spooled()) data.update({{"occurred_at", at(args_, "occurred_at")}, {"spooled", true}});
  return data;
}

const std::optional<Sighting>& Report::sighting(const Registry& registry,
                                                const World& world) const {
  if (!sighting_) {
    const SeatSearch search{harness(), session_id(), text_at(at(facts_, "harness"), "cwd"),
                            process_};
    sighting_ = process_ ? find_seat(registry, search, world) : std::nullopt;
  }
  return *sighting_;
}

Conversation find_conversation(const Registry& registry, const Report& report, const World& world) {
  if (const Instance* awaited = find_awaited(registry, report, world))
    return {awaited, true, find_unnamed(registry, report), true};
  return report.session_is_a_guess() ? find_by_process(registry, report, world)
                                     : find_by_session(registry, report, world);
}

bool may_end(const Instance& instance, const Report& report, const World& world) {
  const Profile& profile = *instance.profile;
  if (profile.handover) return false;
  const Process& present = profile.seat.front ? profile.seat.front : profile.process;
  if (!present || !report.process() || present.pid == report.process().pid) return true;
  // A hook that outlives its harness cannot name it, and a server speaks for a client that has
  // gone. But a harness that fails to reopen a lost conversation says goodbye too.
  return world.liveness(present) != Liveness::kRunning &&
         (report.process().shared || !instance.lost());
}

const Instance* find_cleared(const Registry& registry, const Report& report) {
  if (text_at(report.args(), "cause") != reasons::kClear) return nullptr;
  const Instance* newest = nullptr;
  for (const Instance& instance : registry.all()) {
    if (!instance.closed() || instance.reason != reasons::kClear) continue;
    if (instance.profile->harness != report.harness() ||
        instance.profile->process != report.process())
      continue;
    if (!newest || instance.closed_seq > newest->closed_seq) newest = &instance;
  }
  return newest;
}

}  // namespace rollcall
