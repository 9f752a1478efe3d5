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

constexpr size_t kWorthPacking = 256;

// A conversation's alias is a prefix of its sub-agents', so they sort next to it.
std::string session_alias(std::string_view harness, std::string_view session_id,
                          std::string_view agent_id) {
  std::string alias;
  alias.reserve(20 + harness.size() + session_id.size() + agent_id.size());
  alias += "session ";
  for (const std::string_view part : {harness, session_id})
    alias.append(fmt::format_int(part.size()).c_str()).append(1, ':').append(part);
  alias += agent_id;
  return alias;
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
  instance.last_heartbeat = event.date();
  instance.heard_seq = event.seq;
  instance.imported_at.reset();
}

bool is_settled(const Instance& instance) {
  return instance.closed() && !instance.lost() && !is_watched(instance);
}

bool is_subagent_at_work(const Instance& instance) {
  return !instance.profile->agent_id.empty() && instance.status == InstanceStatus::kActive &&
         instance.is_in_turn();
}

std::string saved_lines_of(const Instance& instance) {
  return encode(instance) + '\n' + encode<Facts>(*instance.profile) + '\n';
}

enum class InstanceEffect {
  kNone,
  kHeartbeat,
  kResume,
  kStop,
  kWake,
  kLink,
  kWork,
  kLook,
  kLimits,
  kUsage,
  kWords
};

template <class Type, class... Types>
constexpr bool kIsOneOf = (std::same_as<Type, Types> || ...);

template <class Type>
constexpr InstanceEffect effect_of() {
  using namespace events;
  if constexpr (kIsOneOf<Type, Heartbeat>) {
    return InstanceEffect::kHeartbeat;
  } else if constexpr (kIsOneOf<Type, Resumed>) {
    return InstanceEffect::kResume;
  } else if constexpr (kIsOneOf<Type, Stale, Closed>) {
    return InstanceEffect::kStop;
  } else if constexpr (kIsOneOf<Type, WakeRequested, WakeDelivered, WakeFailed>) {
    return InstanceEffect::kWake;
  } else if constexpr (kIsOneOf<Type, Linked>) {
    return InstanceEffect::kLink;
  } else if constexpr (kIsOneOf<Type, Own, Prompt, ToolStarted, ToolFinished, InputRequested,
                                TurnEnded, Compacted, Checkpoint>) {
    return InstanceEffect::kWork;
  } else if constexpr (kIsOneOf<Type, Unseen, Seen>) {
    return InstanceEffect::kLook;
  } else if constexpr (kIsOneOf<Type, Limits>) {
    return InstanceEffect::kLimits;
  } else if constexpr (kIsOneOf<Type, Usage>) {
    return InstanceEffect::kUsage;
  } else if constexpr (kIsOneOf<Type, Said, Answered>) {
    return InstanceEffect::kWords;
  } else {
    static_assert(
        kIsOneOf<Type, Registered, Archived, FilesChanged, Committed, Decided, Outcome,
                 WakeRecovery, LogStarted, LogStopped, LogSealed, LogRestored, LogGap, LogErased>,
        "Say here what a new type of event does to its instance");
    return InstanceEffect::kNone;
  }
}

InstanceEffect effect_of(const Event& event) {
  // A later release's type is read as a caller's own, but is not one.
  if (event.is<events::Own>() && events::is_reserved(event.type)) return InstanceEffect::kNone;
  return std::visit([]<class Type>(const Type&) { return effect_of<Type>(); }, event.body);
}

void refresh_if_heard(Instance& instance, const Event& event) {
  if (!is_orphaned(instance) && !event.occurred_at && !event.observed()) refresh(instance, event);
}

}  // namespace

template <class Edit>
bool Registry::edit(std::string_view id, const Edit& how) {
  for (const size_t place : {kUnsettled, kSettled}) {
    const auto found = instances_[place].find(id);
    if (found == instances_[place].end()) continue;
    how(found->second);
    if (is_settled(found->second) == (place == kSettled)) return true;
    Instance moved = std::move(found->second);
    instances_[place].erase(found);
    put(std::move(moved));
    return true;
  }
  std::optional<Instance> instance = packed_.take(id);
  if (!instance) return false;
  how(*instance);
  put(std::move(*instance));
  return true;
}

void Registry::apply(const Event& event) {
  if (event.is<events::Archived>()) return archive(event.instance_id);
  const auto* usage = std::get_if<events::Usage>(&event.body);
  InstanceId parent_to_tell;
  const bool is_known = edit(event.instance_id, [&](Instance& instance) {
    const bool was_at_work = is_subagent_at_work(instance);
    change(instance, event);
    forget_turn_if_going_on(instance);
    const bool is_subagents_usage = usage && !instance.profile->agent_id.empty();
    if (is_subagents_usage || is_subagent_at_work(instance) != was_at_work)
      parent_to_tell = instance.profile->parent_id;
  });
  if (!is_known && event.is<events::Registered, events::Resumed>()) {
    adopt(event);
    const Instance& adopted = *find(event.instance_id);
    if (is_subagent_at_work(adopted)) parent_to_tell = adopted.profile->parent_id;
  }
  if (!parent_to_tell.empty()) tell_parent(parent_to_tell, usage);
}

void Registry::archive(std::string_view id) {
  for (TextMap<Instance>& some : instances_) {
    const auto found = some.find(id);
    if (found == some.end()) continue;
    forget(found->second);
    some.erase(found);
    return;
  }
  if (const std::optional<Instance> instance = packed_.take(id)) forget(*instance);
}

void Registry::tell_parent(const InstanceId& parent_id, const events::Usage* usage) {
  edit(parent_id.text(), [&](Instance& parent) {
    if (usage) add_tokens(parent.subagents.usage, *usage);
    parent.subagents.at_work = std::ranges::any_of(
        open_subagents(parent), [](const Instance* child) { return is_subagent_at_work(*child); });
  });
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
    if (!event.as<events::Finding>()) return;
  }
  switch (effect_of(event)) {
    case InstanceEffect::kNone:
      return;
    case InstanceEffect::kHeartbeat:
      apply_heartbeat(instance, *event.as<events::Heartbeat>(), event.date());
      return refresh(instance, event);
    case InstanceEffect::kResume:
      leave_turn_at_resume(instance, event);
      instance.follow(event);
      link(instance, event);
      return refresh(instance, event);
    case InstanceEffect::kStop:
      leave_turn_at_stop(instance, event);
      return apply_stop(instance, event);
    case InstanceEffect::kWake:
      return apply_wake(instance, event);
    case InstanceEffect::kLink:
      if (instance.closed() && !event.observed()) return;
      link(instance, event);
      return refresh_if_heard(instance, event);
    case InstanceEffect::kWork:
      if (instance.closed()) return;
      apply_work(instance, event);
      return refresh_if_heard(instance, event);
    case InstanceEffect::kLook:
      return apply_seen_or_unseen(instance, event);
    case InstanceEffect::kLimits:
      return plan_limits_.apply(instance, *event.as<events::Limits>(), event.date());
    case InstanceEffect::kUsage:
      return add_tokens(instance.usage, *event.as<events::Usage>());
    case InstanceEffect::kWords:
      instance.words_until = std::max(instance.words_until, event.moment());
      return;
  }
}

// A registration, or the resume of an instance that is archived or from another host: that event
// carries the whole profile.
void Registry::adopt(const Event& event) {
  Instance instance;
  instance.id = InstanceId(event.instance_id);
  instance.created_at = event.as<events::News>()->created_at.value_or(event.date());
  instance.current_seq = event.as<events::News>()->current_seq;
  instance.state_since = event.date();
  instance.has_worked = event.is<events::Resumed>();  // Its history is elsewhere.
  instance.has_usage_elsewhere = event.is<events::Resumed>();
  instance.has_erased = event.erased.has_value();
  link(instance, event);
  if (event.imported()) {
    apply_imported(instance, event);
  } else {
    refresh(instance, event);
  }
  put(std::move(instance));
}

void Registry::link(Instance& instance, const Event& event) {
  const events::News& news = *event.as<events::News>();
  apply_heartbeat(instance, {news.context_percent, news.current_epic, news.state}, event.date());
  instance.end_as(news.ending, event.date());
  if (!news.initial_context.is_null()) instance.context_seq = event.seq;

  Facts facts;
  if (instance.profile) facts = *instance.profile;
  // An instance has the route of its latest envelope, and none of one before.
  if (!news.address_type.value.empty() || event.is<events::Resumed>()) facts.unroutable = false;
  apply_changes(facts, news);
  if (facts.unroutable) facts.address_type.clear();
  if (!facts.identity.empty() && !has_known(facts.identity))
    aliases_.set(identity_alias(facts.identity), instance.id);
  if (instance.profile) forget(instance);
  instance.profile = std::make_shared<Profile>(std::move(facts));
  for (const std::string& alias : aliases_of(*instance.profile)) aliases_.set(alias, instance.id);
}

// Aliases are made of what erasing keeps, so they stay.
void Registry::replace(const Registry& refolded) {
  for (const Instance& anew : refolded.all()) {
    const auto renew = [&](Instance& instance) {
      FromSubagents subagents = std::move(instance.subagents);
      instance = anew;
      instance.subagents = std::move(subagents);
    };
    if (!edit(anew.id.text(), renew)) put(anew);
  }
  pack();  // Or the erased words would stay among the packed bytes.
}

void Registry::forget(const Instance& instance) {
  for (const std::string& alias : aliases_of(*instance.profile)) {
    if (aliases_.find(alias) == instance.id.text()) aliases_.erase(alias);
  }
}

const Instance* Registry::find_unpacked(std::string_view id) const {
  for (const TextMap<Instance>& some : instances_) {
    if (const auto found = some.find(id); found != some.end()) return &found->second;
  }
  return nullptr;
}

const Instance* Registry::find(std::string_view id) const {
  const Instance* instance = find_unpacked(id);
  return instance ? instance : packed_.find(id);
}

size_t Registry::size() const {
  return instances_[kUnsettled].size() + instances_[kSettled].size() + packed_.size();
}

void Registry::for_each_settled(const std::function<void(const InstanceSummary&)>& visit) const {
  for (const auto& [id, instance] : instances_[kSettled]) visit(summary_of(instance));
  packed_.for_each_summary(visit);
}

Registry::References Registry::unsettled_and(
    const std::function<bool(const InstanceSummary&)>& is_wanted) const {
  References found;
  for (const Instance& instance : unsettled()) found.emplace_back(instance);
  for_each_settled([&](const InstanceSummary& summary) {
    if (is_wanted(summary)) found.emplace_back(*find(summary.id));
  });
  return found;
}

Registry::References Registry::all() const {
  return unsettled_and([](const InstanceSummary&) { return true; });
}

const Instance* Registry::aliased(const std::string& alias) const {
  const std::string_view id = aliases_.find(alias);
  return id.empty() ? nullptr : find(id);
}

const Instance* Registry::of_session(std::string_view harness, std::string_view session_id,
                                     std::string_view agent_id) const {
  return aliased(session_alias(harness, session_id, agent_id));
}

const Instance* Registry::of_process(const Process& process) const {
  return process.shared ? nullptr : aliased(process_alias(process));
}

bool Registry::has_known(std::string_view identity) const {
  return !aliases_.find(identity_alias(identity)).empty();
}

std::vector<const Instance*> Registry::open_subagents(const Instance& parent) const {
  std::vector<const Instance*> open;
  const HarnessFacts& harness = parent.profile->harness;
  if (harness.session_id.empty() || !parent.profile->agent_id.empty()) return open;
  const std::string prefix = session_alias(harness.name, harness.session_id, {});
  for (const auto& [alias, id] : aliases_.starting_with(prefix)) {
    const Instance* child = find_unpacked(id.text());
    if (alias != prefix && child && !child->closed()) open.push_back(child);
  }
  return open;
}

void Registry::pack() {
  std::vector<const Instance*> settled;
  for (const auto& [id, instance] : instances_[kSettled]) settled.push_back(&instance);
  packed_.pack(settled);
  instances_[kSettled] = TextMap<Instance>();  // Clearing would keep its room.
  aliases_.pack();
}

bool Registry::is_worth_packing() const {
  return instances_[kSettled].size() + packed_.slack() >= kWorthPacking;
}

std::string Registry::save() const {
  std::vector<std::string_view> ids;
  for (const Instance& instance : unsettled()) ids.emplace_back(instance.id.text());
  for_each_settled([&](const InstanceSummary& summary) { ids.push_back(summary.id); });
  std::ranges::sort(ids);
  std::string saved = encode(aliases_.starting_with("")) + '\n' + encode(plan_limits_) + '\n';
  for (const std::string_view id : ids) {
    const std::optional<Instance> packed = packed_.unpack(id);
    const Instance& instance = packed ? *packed : *find_unpacked(id);
    saved += saved_lines_of(instance);
  }
  return saved;
}

std::string Registry::replace_in_saved(std::string_view saved, std::span<const Instance> refolded) {
  TextMap<const Instance*> by_id;
  for (const Instance& instance : refolded) by_id[instance.id.text()] = &instance;
  std::string amended;
  amended.reserve(saved.size());
  amended.append(take_line(saved)) += '\n';  // The aliases,
  amended.append(take_line(saved)) += '\n';  // and the limits.
  while (!saved.empty()) {
    const std::string_view state = take_line(saved);
    const std::string_view facts = take_line(saved);
    if (const auto found = by_id.find(JsonView::parse(state)["id"].or_empty());
        found != by_id.end()) {
      Instance anew = *found->second;
      anew.subagents = decode<Instance>(state).subagents;
      amended += saved_lines_of(anew);
    } else {
      amended.append(state).append("\n").append(facts).append("\n");
    }
  }
  return amended;
}

Registry Registry::load(std::string_view saved) {
  Registry registry;
  registry.aliases_ = Aliases(decode<Aliases::Map>(take_line(saved)));
  registry.plan_limits_ = decode<PlanLimits>(take_line(saved));
  while (!saved.empty()) {
    auto instance = decode<Instance>(take_line(saved));
    instance.profile = std::make_shared<Profile>(decode<Facts>(take_line(saved)));
    registry.put(std::move(instance));
    // In growing steps, since each copies all that is packed.
    if (registry.instances_[kSettled].size() > kWorthPacking + registry.packed_.size() / 4)
      registry.pack();
  }
  registry.pack();
  return registry;
}

}  // namespace rollcall
