#include "projections/registry/registry.h"

#include <algorithm>

#include "core/base/text.h"
#include "projections/registry/conversation/ending.h"
#include "projections/registry/conversation/terminal_choice.h"
#include "projections/registry/conversation/turn.h"
#include "projections/registry/writes/close.h"
#include "projections/registry/writes/heartbeat.h"
#include "projections/registry/writes/import.h"
#include "projections/registry/writes/messages.h"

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
  const HarnessFacts& harness = profile.harness;
  if (!harness.session_id.empty())
    aliases.push_back(session_alias(harness.name, harness.session_id, profile.agent_id));
  const Process& process = profile.process;
  if (process.start_time != 0 && !process.shared && !harness.name.empty() &&
      profile.agent_id.empty()) {
    aliases.push_back(process_alias(process));
  }
  return aliases;
}

// Takes the event for a sign of life.
void refresh(Instance& instance, const Event& event) {
  instance.ending = Ending::kUnknown;
  instance.status = InstanceStatus::kActive;
  instance.reason.clear();
  instance.last_heartbeat = event.time;
  instance.heard_seq = event.seq;
  instance.imported_at.reset();
}

// Nothing more will become of it, unless it is resumed or archived.
bool is_settled(const Instance& instance) {
  return instance.closed() && !instance.lost() && !is_watched(instance);
}

// A type of rollcall's own changes nothing until it has a branch in `apply`.
bool is_work(const Event& event) {
  return !events::is_reserved(event.type) || event.is<events::Checkpoint>();
}

}  // namespace

void Registry::apply(const Event& event) {
  for (const size_t place : {kUnsettled, kSettled}) {
    const auto found = instances_[place].find(event.instance_id);
    if (found == instances_[place].end()) continue;
    if (event.is<events::Archived>()) {
      forget(found->second);
      instances_[place].erase(found);
      return;
    }
    change(found->second, event);
    if (is_settled(found->second) == (place == kSettled)) return;
    Instance moved = std::move(found->second);
    instances_[place].erase(found);
    return put(std::move(moved));
  }
  if (event.is<events::Registered, events::Resumed>()) adopt(event);
}

void Registry::put(Instance instance) {
  Instance& place = instances_[is_settled(instance) ? kSettled : kUnsettled][instance.id.text()];
  place = std::move(instance);
}

void Registry::change(Instance& instance, const Event& event) {
  instance.has_erased |= event.erased.has_value();
  if (event.is<events::Own>() && !events::is_reserved(event.type)) instance.current_seq = event.seq;
  if (event.imported()) {
    if (event.as<events::News>()) link(instance, event);
    apply_imported(instance, event);
  } else if (const auto* heartbeat = event.as<events::Heartbeat>()) {
    apply_heartbeat(instance, *heartbeat, event.time);
    refresh(instance, event);
  } else if (event.is<events::Resumed>()) {
    instance.follow(event);
    link(instance, event);
    refresh(instance, event);
  } else if (event.as<events::Stop>()) {
    apply_stop(instance, event);
  } else if (event.type.starts_with("wake_")) {
    apply_wake(instance, event);
  } else if (const auto* linked = event.as<events::Linked>(); linked && linked->observed) {
    link(instance, event);
  } else if (!instance.closed() && (linked || is_work(event))) {
    linked ? link(instance, event) : apply_work(instance, event);
    if (!is_orphaned(instance) && !event.occurred_at && !event.observed()) refresh(instance, event);
  }
}

// A registration, or the resume of an instance that is archived or from another host: that event
// carries the whole profile.
void Registry::adopt(const Event& event) {
  Instance instance;
  instance.id = InstanceId(event.instance_id);
  instance.created_at = event.as<events::News>()->created_at.value_or(event.time);
  instance.current_seq = event.as<events::News>()->current_seq;
  instance.state_since = event.time;
  instance.has_worked = event.is<events::Resumed>();  // Its history is elsewhere.
  instance.has_erased = event.erased.has_value();
  link(instance, event);
  event.imported() ? apply_imported(instance, event) : refresh(instance, event);
  put(std::move(instance));
}

void Registry::link(Instance& instance, const Event& event) {
  const events::News& news = *event.as<events::News>();
  apply_heartbeat(instance, {news.context_percent, news.current_epic, news.state}, event.time);
  instance.end_as(news.ending, event.time);
  if (!news.initial_context.is_null()) instance.context_seq = event.seq;

  Facts facts;
  if (instance.profile) facts = *instance.profile;
  // An instance has the route of its latest envelope, and none of one before.
  if (!news.address_type.value.empty() || event.is<events::Resumed>()) facts.unroutable = false;
  apply_changes(facts, news);
  if (facts.unroutable) facts.address_type.clear();
  if (!facts.identity.empty()) aliases_.emplace(identity_alias(facts.identity), instance.id);
  if (instance.profile) forget(instance);
  instance.profile = std::make_shared<Profile>(std::move(facts));
  for (const std::string& alias : aliases_of(*instance.profile)) aliases_[alias] = instance.id;
}

// Aliases are made of what erasing keeps, so they stay.
void Registry::replace(const Registry& refolded) {
  for (const Instance& instance : refolded.all()) {
    for (TextMap<Instance>& some : instances_) some.erase(instance.id.text());
    put(instance);
  }
}

void Registry::forget(const Instance& instance) {
  for (const std::string& alias : aliases_of(*instance.profile)) {
    if (aliased(alias) == &instance) aliases_.erase(alias);
  }
}

const Instance* Registry::find(std::string_view id) const {
  for (const TextMap<Instance>& some : instances_) {
    if (const auto found = some.find(id); found != some.end()) return &found->second;
  }
  return nullptr;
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
  const HarnessFacts& harness = parent.profile->harness;
  if (harness.session_id.empty() || !parent.profile->agent_id.empty()) return open;
  const std::string prefix = session_alias(harness.name, harness.session_id, {});
  for (auto next = aliases_.upper_bound(prefix);
       next != aliases_.end() && next->first.starts_with(prefix); ++next) {
    if (const Instance* child = find(next->second); child && !child->closed())
      open.push_back(child);
  }
  return open;
}

std::string Registry::save() const {
  std::vector<const Instance*> sorted;
  for (const Instance& instance : all()) sorted.push_back(&instance);
  std::ranges::sort(sorted, {}, &Instance::id);
  std::string saved = encode(aliases_) + '\n';
  for (const Instance* instance : sorted)
    saved += encode(*instance) + '\n' + encode<Facts>(*instance->profile) + '\n';
  return saved;
}

Registry Registry::load(std::string_view saved) {
  Registry registry;
  registry.aliases_ = decode<decltype(aliases_)>(take_line(saved));
  while (!saved.empty()) {
    auto instance = decode<Instance>(take_line(saved));
    instance.profile = std::make_shared<Profile>(decode<Facts>(take_line(saved)));
    registry.put(std::move(instance));
  }
  return registry;
}

}  // namespace rollcall
