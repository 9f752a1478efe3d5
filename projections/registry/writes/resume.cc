#include "projections/registry/writes/resume.h"

#include <algorithm>

#include "core/base/text.h"
#include "projections/registry/conversation/ending.h"
#include "projections/registry/conversation/terminal_choice.h"
#include "projections/registry/writes/close.h"

namespace rollcall {
namespace {

const Instance* find_caller(const Registry& registry, const ResumeRequest& request) {
  if (const Instance* named = registry.find(request.instance_id)) return named;
  return registry.of_session(request.harness.name, request.harness.session_id);
}

// Lost or, where its ending is not known, not closed. Nobody waits to go on with a one-shot run.
bool needs_resuming(const Instance& instance, const World& world) {
  if (instance.profile->seat.one_shot) return false;
  const Ending ending = ending_of(instance, world);
  return ending == Ending::kUnknown ? !instance.closed() : is_loss(ending);
}

// Of several that a hint names, those that need resuming come before those that ended on purpose,
// and those before ones that are running.
void keep_likeliest(Instances& matches, const World& world) {
  const auto rank = [&](const Instance* instance) {
    if (!check_resumable(*instance, false, world)) return 2;
    return needs_resuming(*instance, world) ? 0 : 1;
  };
  if (matches.empty()) return;
  const int best = rank(std::ranges::min(matches, {}, rank));
  std::erase_if(matches, [&](const Instance* instance) { return rank(instance) != best; });
}

Result<const Instance*> find_target(Instances all, const std::string& hint, const Instance* caller,
                                    const World& world) {
  const auto exact =
      std::ranges::find(all, InstanceId::parse(hint).value_or(InstanceId()), &Instance::id);
  if (exact != all.end()) return *exact;
  std::erase_if(all, [&](const Instance* instance) {
    return instance == caller || !instance->profile->agent_id.empty();
  });
  if (hint.empty()) {
    std::erase_if(all, [&](const Instance* instance) {
      return !needs_resuming(*instance, world) || !check_resumable(*instance, false, world);
    });
    if (all.empty())
      return fail(Code::kNotFound,
                  "No instance is lost or stale, so there is none to resume; name one by its id")
          .with("field", "instance_id_hint");
    return std::ranges::max(all, {}, [](const Instance* instance) {
      return std::tie(instance->last_heartbeat, instance->heard_seq);
    });
  }
  const std::string key = fold_case(hint);
  Instances matches;
  std::ranges::copy_if(all, std::back_inserter(matches), [&](const Instance* instance) {
    return instance->profile->project_key == key || fold_case(instance->current_epic) == key;
  });
  if (matches.empty()) {
    std::ranges::copy_if(all, std::back_inserter(matches),
                         [&](const Instance* instance) { return instance->id.has_prefix(key); });
  }
  if (matches.empty()) matches = matching_title(all, hint);
  keep_likeliest(matches, world);
  if (matches.size() > 1) {
    const Instances titled = with_exact_title(std::move(all), hint);
    const auto is_running = [&](const Instance* one) {
      return !check_resumable(*one, false, world);
    };
    if (!std::ranges::all_of(titled, is_running)) matches = titled;
    keep_likeliest(matches, world);
  }
  return only_match(std::move(matches), hint, world.now);
}

// An instance that this log's registry does not hold comes with all that is known of it.
void note_adoption(events::Resumed& event, const Instance& target, const World& world) {
  Facts facts = *target.profile;
  if (facts.host == world.host) event.current_seq = target.current_seq;
  if (facts.host != world.host) facts.taken_from = std::exchange(facts.host, world.host);
  facts.unroutable = false;
  facts.user = world.user;
  facts.title = target.title();
  note_changes(event, {}, facts);
  event.created_at = target.created_at;
  if (target.context_reported) event.context_percent = target.context_percent;
  if (!target.current_epic.empty()) event.current_epic = target.current_epic;
}

// What changes when `target` goes on under the caller.
void note_return(events::Resumed& event, const Instance& target, const Instance* caller,
                 const ResumeRequest& request, bool attaching) {
  event.process.set(request.process);
  event.address_type.set(request.address.type);
  const auto forget = [](auto&... facts) { (facts.set({}), ...); };
  forget(event.bridge, event.handover, event.seat, event.ended_as);
  // Otherwise a harness's name says where it is to go, not where it is.
  if (attaching) {
    note_changes(event, {}, {.harness = request.harness});
    forget(event.hooked, event.terminal, event.launch, event.owed_brief);
    if (!target.profile->agent_id.empty()) forget(event.agent_id);
  }
  if (target.profile->sandbox && !request.is_from_sandbox) forget(event.sandbox);
  if (!caller) return;
  const Facts& own = *caller->profile;
  note_changes(event, {},
               {.harness = own.harness,
                .process = own.process,
                .git = own.git,
                .address_type = own.address_type,
                .bridge = own.bridge,
                .hooked = own.hooked,
                .seat = own.seat,
                .launch = own.launch,
                .terminal = own.terminal,
                .sandboxed = own.sandboxed,
                .sandbox = own.sandbox});
  event.state = caller->state;
}

// The process that is about to start its harness holds it, and is watched in the harness's place.
void note_handover(events::Resumed& event, const Instance& target, const Process& launcher,
                   const World& world) {
  Facts facts{.handover = true, .ended_as = target.ending};
  const TerminalSearch search{.harness = target.profile->harness.name, .process = launcher};
  for (const TerminalCandidate& candidate :
       launcher ? world.terminal_candidates(search) : std::vector<TerminalCandidate>())
    take_terminal(facts, candidate, target.profile->terminal);
  facts.seat.one_shot = false;
  facts.launch.reset();
  note_changes(event, {}, facts);
  event.state = InstanceState::kIdle;  // Some harnesses say nothing until their first prompt.
}

Error still_alive(const Instance& instance, std::string_view how) {
  return fail(Code::kInstanceAlive,
              "Instance {} is still {}. End it or close it first, or resume another",
              instance.id.text(), how)
      .with("instance_id", instance.id.text());
}

std::string running_as(const Process& process) {
  return fmt::format("running, as pid {}", process.pid);
}

// A server's client runs no hook until its first prompt, so one that was reopened by hand has yet
// to say so.
Status check_not_reopened(const Registry& registry, const Instance& instance, const World& world) {
  const HarnessFacts& harness = instance.profile->harness;
  for (const TerminalCandidate& client :
       world.terminal_candidates({harness.name, harness.session_id})) {
    if (!shown_by(registry, client.seat.front))
      return still_alive(instance, running_as(client.seat.front));
  }
  return ok();
}

}  // namespace

Status check_resumable(const Instance& instance, bool attaching, const World& world) {
  const Profile& profile = *instance.profile;
  if (attaching && profile.handover) return ok();
  // The sweeper may be a second behind.
  if (ending_of(instance, world) != Ending::kUnknown) return ok();
  const bool here = profile.host == world.host;
  const Process& process = profile.seat.front ? profile.seat.front : profile.process;
  const Liveness liveness = here ? world.liveness(process) : Liveness::kUnknown;
  if (liveness == Liveness::kRunning && has_lost_terminal(profile.seat, world.liveness))
    return still_alive(instance, running_as(process) + ", with no terminal")
        .with("transient", true);
  if (instance.closed() || liveness == Liveness::kGone || liveness == Liveness::kRebooted)
    return ok();
  const bool running =
      here ? liveness == Liveness::kRunning && !process.shared : instance.alive() == true;
  if (!running && instance.status != InstanceStatus::kActive) return ok();
  return still_alive(instance, running ? running_as(process) : "active");
}

Result<Resumption> decide_resume(const Registry& registry, const Instances& elsewhere,
                                 ResumeRequest request, const World& world) {
  request.harness.name = ascii_lower(request.harness.name);
  const Instance* caller = find_caller(registry, request);
  Instances all = elsewhere;
  for (const Instance& instance : registry.all()) {
    // One that was handed to another host is that host's now.
    if (!std::ranges::binary_search(elsewhere, instance.id, {}, &Instance::id))
      all.push_back(&instance);
  }
  const Instance& target =
      *TRY(find_target(std::move(all), request.instance_id_hint, caller, world));
  Resumption result{{.subject = target.id}, target};
  result.before.ending = ending_of(target, world);
  if (&target == caller && target.status == InstanceStatus::kActive && !request.instance_id.empty())
    return result;
  const bool attaching = !request.launching && (caller || !request.harness.session_id.empty());
  TRY(check_resumable(target, attaching, world));
  if (!attaching) TRY(check_not_reopened(registry, target, world));
  if (request.dry_run) return result;
  if (target.profile->sandboxed && !request.unsandboxed && !request.is_from_sandbox)
    return fail(Code::kForbidden,
                "Instance {0} ran in a sandbox, and is not reopened outside unless a person asks. "
                "`rollcall resume {0}` says what to run inside",
                target.id.text())
        .with("instance_id", target.id.text());

  events::Resumed event;
  registry.find(target.id) == &target
      ? add_unrecorded_ending(result.decision, registry, target, world)
      : note_adoption(event, target, world);
  if (&target == caller) caller = nullptr;
  if (caller && !caller->closed()) add_replacement(result.decision, registry, *caller);
  note_return(event, target, caller, request, attaching);
  if (request.launching) note_handover(event, result.before, request.process, world);
  result.decision.add_main({target.id, std::move(event)});
  return result;
}

}  // namespace rollcall
