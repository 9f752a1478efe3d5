#include "projections/registry/resume.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"
#include "projections/registry/ending.h"
#include "projections/registry/seating.h"

namespace rollcall {
namespace {

const Instance* find_caller(const Registry& registry, const Json& args) {
  const Json& harness = at(args, "harness");
  if (const Instance* named = registry.find(text_at(args, "instance_id"))) return named;
  return registry.of_session(ascii_lower(text_at(harness, "name")), text_at(harness, "session_id"));
}

// Lost or, where its ending is not known, not closed.
bool needs_resuming(const Instance& instance, const World& world) {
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
                  "No instance is lost or stale, so there is none to resume; name one by its id");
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
  keep_likeliest(matches, world);
  return only_match(std::move(matches), hint, world.now);
}

// What changes when `target` goes on under the caller.
Json resumed_facts(const Instance& target, const Instance* caller, const Json& args,
                   bool attaching) {
  Json facts = Json::object();
  for (const char* key : {"process", "bridge", "address_type", "handover", "seat", "ended_as"})
    facts[key] = nullptr;
  Json given = facts_in(args);
  if (!attaching) given.erase("harness");  // A name alone says where it is to go, not where it is.
  facts.update(given);
  if (attaching) {
    for (const char* key : {"hooked", "terminal", "launch", "owed_brief"}) facts[key] = nullptr;
  }
  if (caller) {
    facts.update(pick(caller->profile->facts(), {"harness", "process", "bridge", "hooked", "git",
                                                 "address_type", "seat", "terminal", "launch"}));
    facts["state"] = name_of(caller->state);
  }
  if (!target.profile->agent_id.empty() && attaching) facts["agent_id"] = nullptr;
  return facts;
}

// The process that is about to start its harness holds it, and is watched in the harness's place.
Json handover_facts(const Instance& target, const Json& args, const World& world) {
  Json facts = {{"handover", true}};
  if (target.ending != Ending::kUnknown) facts["ended_as"] = name_of(target.ending);
  const SeatSearch search{.harness = target.profile->harness,
                          .process = json_as<Process>(at(args, "process"))};
  for (Sighting& launcher : search.process ? world.sightings(search) : std::vector<Sighting>()) {
    launcher.seat.one_shot = false;
    facts.update(without(facts_of(launcher, &target), {"launch"}));
  }
  return facts;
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
  const Profile& profile = *instance.profile;
  for (const Sighting& client : world.sightings({profile.harness, profile.session_id})) {
    if (!seated_at(registry, client.seat.front))
      return still_alive(instance, running_as(client.seat.front));
  }
  return ok();
}

// An instance that this log's registry does not hold comes with all that is known of it.
Json adopted_facts(const Instance& target, const Json& changes, const World& world) {
  Json facts = target.profile->facts();
  if (text_at(facts, "host") != world.host) facts["taken_from"] = at(facts, "host");
  facts.update({{"host", world.host},
                {"created_at", format_time(target.created_at)},
                {"context_percent", target.context_percent}});
  put(facts, "current_epic", target.current_epic);
  facts.update(changes);
  return facts;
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

Result<Decision> decide_resume(const Registry& registry, const Instances& elsewhere,
                               const Json& args, const World& world) {
  const Instance* caller = find_caller(registry, args);
  Instances all = elsewhere;
  for (const Instance& instance : registry.all()) {
    // One that was handed to another host is that host's now.
    if (!std::ranges::binary_search(elsewhere, instance.id, {}, &Instance::id))
      all.push_back(&instance);
  }
  const Instance& target =
      *TRY(find_target(std::move(all), text_at(args, "instance_id_hint"), caller, world));
  Instance before = target;
  before.ending = ending_of(target, world);
  Decision decision{.subject = target.id, .reply = {{"before", before.save()}}};
  if (&target == caller && target.status == InstanceStatus::kActive && has(args, "instance_id"))
    return decision;
  const bool launching = flag_at(args, "launching");
  const bool attaching = !launching && (caller || has(at(args, "harness"), "session_id"));
  TRY(check_resumable(target, attaching, world));
  if (!attaching) TRY(check_not_reopened(registry, target, world));
  if (flag_at(args, "dry_run")) return decision;

  const bool held_here = registry.find(target.id) == &target;
  if (held_here) add_unrecorded_ending(decision, registry, target, world);
  if (&target == caller) caller = nullptr;
  if (caller && !caller->closed()) add_replacement(decision, registry, *caller);
  Json changes = resumed_facts(target, caller, args, attaching);
  if (launching) changes.update(handover_facts(before, args, world));
  decision.add_main(events::kResumed, target.id,
                    held_here ? changes : adopted_facts(target, changes, world));
  return decision;
}

}  // namespace rollcall
