#include "projections/registry/registry.h"

#include <algorithm>

#include "core/base/text.h"

namespace rollcall {
namespace {

// A conversation's alias is a prefix of its sub-agents', so they sort next to it.
std::string session_alias(std::string_view harness, std::string_view session_id,
                          std::string_view agent_id) {
  return fmt::format("session {}:{}{}:{}{}", harness.size(), harness, session_id.size(), session_id,
                     agent_id);
}

std::string process_alias(const Process& process) {
  return fmt::format("process {} {} {}", process.boot_id, process.pid, process.start_time);
}

// Unlike the others, these stay when their instance is archived.
std::string identity_alias(std::string_view identity) {
  return fmt::format("identity {}", identity);
}

std::vector<std::string> aliases_of(const Profile& profile) {
  std::vector<std::string> aliases;
  if (!profile.session_id.empty()) {
    aliases.push_back(session_alias(profile.harness, profile.session_id, profile.agent_id));
  }
  const Process& process = profile.process;
  if (process.start_time != 0 && !process.shared && !profile.harness.empty() &&
      profile.agent_id.empty()) {
    aliases.push_back(process_alias(process));
  }
  return aliases;
}

void enter_state(Instance& instance, InstanceState state, Timestamp time) {
  if (std::exchange(instance.state, state) != state) instance.state_since = time;
}

// The fields that a heartbeat may carry. What is absent stays as it was.
void take_progress(Instance& instance, const Json& data, Timestamp time) {
  if (const auto percent = integer_at(data, "context_percent")) {
    instance.context_percent = static_cast<int>(*percent);
  }
  if (has(data, "current_epic")) instance.current_epic = text_at(data, "current_epic");
  if (has(data, "state"))
    enter_state(instance,
                enum_named<InstanceState>(text_at(data, "state")).value_or(InstanceState::kUnknown),
                time);
}

// Most of a log is heartbeats with nothing or a percentage, and those need no JSON parser.
void take_heartbeat(Instance& instance, const EventLine& event) {
  constexpr std::string_view kOpening = R"({"context_percent":)";
  const std::string_view data = event.data;
  if (data == "{}") return;
  const std::optional<uint64_t> percent =
      data.starts_with(kOpening)
          ? parse_count(data.substr(kOpening.size(), data.size() - kOpening.size() - 1))
          : std::nullopt;
  if (!percent) return take_progress(instance, parse_stored(data), event.time);
  instance.context_percent = static_cast<int>(*percent);
}

void follow_work(Instance& instance, const EventLine& event) {
  const std::string_view type = event.type;
  instance.has_worked = true;
  if (type == events::kCheckpoint)
    instance.compacted |= text_at(parse_stored(event.data), "trigger") == "compaction";
  if (type == events::kPrompt || type == events::kToolFinished || type == events::kCompacted)
    instance.compacted = false;
  if (type == events::kInputRequested) {
    enter_state(instance, InstanceState::kWaiting, event.time);
  } else if (type == events::kToolStarted) {
    enter_state(instance, InstanceState::kWorking, event.time);
    instance.running_call = shorten(text_at(parse_stored(event.data), "call_id"), 256);
  } else if (type == events::kPrompt || type == events::kToolFinished ||
             type == events::kTurnEnded) {
    enter_state(instance,
                type == events::kTurnEnded ? InstanceState::kIdle : InstanceState::kWorking,
                event.time);
    instance.running_call.clear();
  }
}

void follow_wake(Instance& instance, const EventLine& event) {
  const Json data = parse_stored(event.data);
  if (event.type == events::kWakeRequested) {
    instance.messages.push_back({event.seq, event.time, text_at(data, "message")});
  } else if (flag_at(data, "message_taken")) {
    std::erase_if(instance.messages, [&](const Message& message) {
      return at(data, "wake_seq") == message.seq.value;
    });
  } else if (const std::optional<Timestamp> left_at = read_time(text_at(data, "left_at"))) {
    // The hook that took it had given up.
    const Seq seq{static_cast<uint64_t>(integer_at(data, "wake_seq").value_or(0))};
    instance.messages.insert(std::ranges::lower_bound(instance.messages, seq, {}, &Message::seq),
                             {seq, *left_at, text_at(data, "message")});
  }
}

bool was_spooled(const EventLine& event) {
  return event.data.find(R"("spooled":true)") != std::string_view::npos &&
         flag_at(parse_stored(event.data), "spooled");
}

// Without an ending, the one that it has stays: a goodbye may come after the loss was noticed.
void take_ending(Instance& instance, const Json& data) {
  if (has(data, "ending"))
    instance.ending = enum_named<Ending>(text_at(data, "ending")).value_or(Ending::kUnknown);
}

void stop(Instance& instance, InstanceStatus status, const EventLine& event) {
  const Json data = parse_stored(event.data);
  instance.status = status;
  instance.reason = text_at(data, "reason");
  take_ending(instance, data);
}

void refresh(Instance& instance, const EventLine& event) {
  instance.ending = Ending::kUnknown;
  instance.status = InstanceStatus::kActive;
  instance.reason.clear();
  instance.last_heartbeat = event.time;
  instance.heard_seq = event.seq;
}

}  // namespace

void Registry::apply(const EventLine& event) {
  const auto found = instances_.find(event.instance_id);
  const std::string_view type = event.type;
  if (found == instances_.end()) {
    if (type == events::kRegistered || type == events::kResumed) adopt(event);
    return;
  }
  Instance& instance = found->second;
  if (type == events::kHeartbeat) {
    take_heartbeat(instance, event);
    refresh(instance, event);
  } else if (type == events::kResumed) {
    enter_state(instance, InstanceState::kUnknown, event.time);
    instance.running_call.clear();
    link(instance, event);
    refresh(instance, event);
  } else if (type == events::kStale) {
    stop(instance, InstanceStatus::kStale, event);
  } else if (type == events::kClosed) {
    stop(instance, InstanceStatus::kClosed, event);
    instance.closed_at = event.time;
    instance.closed_seq = event.seq;
    enter_state(instance, InstanceState::kUnknown, event.time);
  } else if (type == events::kArchived) {
    forget(instance);
    instances_.erase(found);
  } else if (type.starts_with("wake_")) {
    follow_wake(instance, event);
  } else if (type == events::kLinked && flag_at(parse_stored(event.data), "observed")) {
    link(instance, event);
  } else if (!instance.closed()) {
    type == events::kLinked ? link(instance, event) : follow_work(instance, event);
    // A server goes on with a turn that has lost its terminal.
    const bool orphaned = instance.lost() && instance.profile->process.shared;
    if (!orphaned && !was_spooled(event)) refresh(instance, event);
  }
}

// A registration, or the resume of an instance that is archived or from another host: that event
// carries the whole profile.
void Registry::adopt(const EventLine& event) {
  Instance& instance = instances_[std::string(event.instance_id)];
  instance.id = InstanceId(event.instance_id);
  instance.created_at =
      read_time(text_at(parse_stored(event.data), "created_at")).value_or(event.time);
  instance.state_since = event.time;
  instance.has_worked = event.type == events::kResumed;  // Its history is elsewhere.
  link(instance, event);
  refresh(instance, event);
}

// Facts in the event replace those before them, and null removes one.
void Registry::link(Instance& instance, const EventLine& event) {
  const Json data = parse_stored(event.data);
  take_progress(instance, data, event.time);
  take_ending(instance, data);
  if (has(data, "initial_context")) instance.context_seq = event.seq;

  Json facts = instance.profile ? instance.profile->facts() : Json::object();
  for (const char* key :
       {"project",      "type",    "parent_id",  "previous_id", "tags",       "identity",
        "host",         "harness", "agent_id",   "process",     "bridge",     "git",
        "address_type", "hooked",  "claimed",    "handover",    "taken_from", "seat",
        "terminal",     "launch",  "owed_brief", "ended_as"}) {
    if (!data.contains(key)) continue;
    facts.erase(key);
    put(facts, key, data[key]);
  }
  // An instance has the route of its latest envelope, and none of one before.
  if (has(data, "address_type") || event.type == events::kResumed) facts.erase("unroutable");
  if (flag_at(data, "unroutable")) facts["unroutable"] = true;
  if (has(facts, "unroutable")) facts.erase("address_type");
  if (has(facts, "identity"))
    aliases_.emplace(identity_alias(text_at(facts, "identity")), instance.id);
  if (instance.profile) forget(instance);
  instance.profile = std::make_shared<Profile>(facts);
  for (const std::string& alias : aliases_of(*instance.profile)) aliases_[alias] = instance.id;
}

void Registry::forget(const Instance& instance) {
  for (const std::string& alias : aliases_of(*instance.profile)) {
    if (aliased(alias) == &instance) aliases_.erase(alias);
  }
}

const Instance* Registry::find(std::string_view id) const {
  const auto found = instances_.find(id);
  return found == instances_.end() ? nullptr : &found->second;
}

const Instance* Registry::aliased(const std::string& alias) const {
  const auto found = aliases_.find(alias);
  return found == aliases_.end() ? nullptr : find(found->second);
}

const Instance* Registry::of_session(std::string_view harness, std::string_view session_id,
                                     std::string_view agent_id) const {
  return aliased(session_alias(harness, session_id, agent_id));
}

const Instance* Registry::of_process(const Process& process) const {
  return process.shared ? nullptr : aliased(process_alias(process));
}

bool Registry::has_known(std::string_view identity) const {
  return aliases_.contains(identity_alias(identity));
}

std::vector<const Instance*> Registry::open_subagents(const Instance& parent) const {
  std::vector<const Instance*> open;
  if (parent.profile->session_id.empty() || !parent.profile->agent_id.empty()) return open;
  const std::string prefix = session_alias(parent.profile->harness, parent.profile->session_id, {});
  for (auto next = aliases_.upper_bound(prefix);
       next != aliases_.end() && next->first.starts_with(prefix); ++next) {
    if (const Instance* child = find(next->second); child && !child->closed())
      open.push_back(child);
  }
  return open;
}

std::string Registry::save() const {
  std::vector<const Instance*> sorted;
  for (const auto& [id, instance] : instances_) sorted.push_back(&instance);
  std::ranges::sort(sorted, {}, &Instance::id);
  std::string saved;
  for (const Instance* instance : sorted) saved += dump(instance->save()) + '\n';
  for (const auto& [alias, id] : aliases_) saved += dump(Json::array({alias, id.text()})) + '\n';
  return saved;
}

Registry Registry::load(std::string_view saved) {
  Registry registry;
  for (const std::string& line : split(saved, '\n')) {
    const Json row = parse_stored(line);
    if (row.size() == 2) {
      registry.aliases_.emplace(row.at(0), InstanceId(row.at(1).get<std::string>()));
    } else {
      registry.instances_.emplace(row.at(0).get<std::string>(), Instance::load(row));
    }
  }
  return registry;
}

}  // namespace rollcall
