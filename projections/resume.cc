#include "projections/resume.h"

#include <algorithm>
#include <cctype>

#include "core/text.h"

namespace rollcall {
namespace {

struct Launcher {
  std::string_view harness;
  std::string_view resume;  // Followed by a session id.
  std::string_view start;   // Followed by a prompt.
};

constexpr auto kLaunchers = std::to_array<Launcher>({
    {"claude", "claude --resume", "claude"},
    {"codex", "codex resume", "codex"},
    {"gemini", "gemini --resume", "gemini --prompt-interactive"},
    {"cursor", "cursor-agent --resume", "cursor-agent"},
});

// A command is shown with its control characters escaped, which would change what it does when
// pasted. So a word that has any is spelled out for printf.
std::string quote_visibly(std::string_view word) {
  if (printable(word) == word) return shell_quote(word);
  std::string format;
  for (const char c : word) {
    const auto byte = static_cast<unsigned char>(c);
    format += std::isalnum(byte) || c == '/' ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return fmt::format("\"$(printf '{}')\"", format);
}

const Instance* find_caller(const Registry& registry, const Json& args) {
  const Json& harness = at(args, "harness");
  if (const Instance* named = registry.find(text_at(args, "instance_id"))) return named;
  return registry.of_session(ascii_lower(text_at(harness, "name")), text_at(harness, "session_id"));
}

// Of several that a hint names, those that need resuming come before those that ended on purpose,
// and those before ones that are running.
void keep_likeliest(Instances& matches, const World& world) {
  const auto rank = [&](const Instance* instance) {
    if (!check_resumable(*instance, false, world)) return 2;
    return instance->closed() ? 1 : 0;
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
      return instance->closed() || !check_resumable(*instance, false, world);
    });
    if (all.empty())
      return fail(Code::kNotFound,
                  "No instance is stale, so there is none to resume; name one by its id, or after "
                  "a shutdown use `rollcall resume --all`");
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
  Json facts = {
      {"process", nullptr}, {"bridge", nullptr}, {"address_type", nullptr}, {"handover", nullptr}};
  Json given = facts_in(args);
  if (!attaching) given.erase("harness");  // A name alone says where it is to go, not where it is.
  facts.update(given);
  if (attaching) facts["hooked"] = nullptr;
  if (caller) {
    facts.update(pick(caller->profile->facts(),
                      {"harness", "process", "bridge", "hooked", "git", "address_type"}));
    facts["state"] = name_of(caller->doing);
  }
  if (flag_at(args, "launching")) facts["handover"] = true;
  if (!target.profile->agent_id.empty() && attaching) facts["agent_id"] = nullptr;
  return facts;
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
  if (instance.closed() || (attaching && flag_at(instance.profile->facts(), "handover")))
    return ok();
  const Process& process = instance.profile->process;
  const bool here = instance.profile->host == world.host;
  const Liveness liveness = here ? world.liveness(process) : Liveness::kUnknown;
  // The sweeper may be a second behind.
  if (liveness == Liveness::kGone || liveness == Liveness::kRebooted) return ok();
  const bool running =
      here ? liveness == Liveness::kRunning && !process.shared : instance.alive() == true;
  if (!running && instance.standing != Standing::kActive) return ok();
  return fail(Code::kInstanceAlive,
              "Instance {} is still {}. End it or close it first, or resume another",
              instance.id.text(),
              running ? fmt::format("running, as pid {}", process.pid) : "active")
      .with("instance_id", instance.id.text());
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
  Decision decision{.subject = target.id, .reply = {{"before", target.save()}}};
  if (&target == caller && target.standing == Standing::kActive && has(args, "instance_id"))
    return decision;

  const bool attaching =
      !flag_at(args, "launching") && (caller || has(at(args, "harness"), "session_id"));
  TRY(check_resumable(target, attaching, world));
  if (flag_at(args, "dry_run")) return decision;
  if (&target == caller) caller = nullptr;
  if (caller && !caller->closed())
    add_close(decision, registry, *caller, {{"reason", reasons::kReplaced}});
  const Json changes = resumed_facts(target, caller, args, attaching);
  decision.add_main(
      events::kResumed, target.id,
      registry.find(target.id) == &target ? changes : adopted_facts(target, changes, world));
  return decision;
}

std::string resume_command(const Instance& instance, const ResumePlan& plan) {
  const Profile& profile = *instance.profile;
  const std::string harness = plan.harness.empty() ? profile.harness : ascii_lower(plan.harness);
  const auto* const launcher = std::ranges::find(kLaunchers, harness, &Launcher::harness);
  if (launcher == kLaunchers.end()) return {};
  const std::string change_folder =
      plan.folder.empty() ? "" : "cd " + quote_visibly(plan.folder) + " && ";
  // Quoting would not keep an id that starts with a dash from being read as a flag.
  const bool has_session = !profile.session_id.empty() && !profile.session_id.starts_with('-') &&
                           profile.agent_id.empty();
  if (harness == profile.harness && has_session && plan.has_transcript) {
    return fmt::format("{}{} {}", change_folder, launcher->resume,
                       quote_visibly(profile.session_id));
  }
  // The start hook reads the variable, and supplies the brief. The prompt is for when it does not.
  const std::string prompt = fmt::format(
      "Carry on the work of rollcall instance {}. If you have not been given its brief, call "
      "mcp_meta_resume_instance with that id first.",
      instance.id.text());
  return fmt::format("{}ROLLCALL_RESUME={} {} {}", change_folder, instance.id.text(),
                     launcher->start, shell_quote(prompt));
}

}  // namespace rollcall
