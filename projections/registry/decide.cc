#include "projections/registry/decide.h"

#include <algorithm>

#include "core/base/text.h"
#include "projections/registry/listing.h"

namespace rollcall {
namespace {

constexpr int kCheckpointPercent = 80;
constexpr size_t kMaxWaitingMessages = 100;

Result<const Instance*> find_open(const Registry& registry, const Json& args, const World& world) {
  const Instance* instance = TRY(find_for_write(registry, text_at(args, "instance_id"), world));
  if (instance->closed()) return instance_closed(*instance);
  return instance;
}

Json tidy_tags(const Json::array_t& typed) {
  Json tags = Json::array();
  for (const Json& item : typed) {
    const std::string_view tag = trim(item.get_ref<const std::string&>());
    if (!tag.empty() && std::ranges::count(tags, Json(tag)) == 0) tags.push_back(tag);
  }
  return tags;
}

}  // namespace

Error instance_not_found(std::string_view searched_for) {
  return fail(Code::kNotFound, "Instance not found").with("searched_for", searched_for);
}

Error instance_closed(const Instance& instance) {
  return fail(Code::kInstanceClosed, "Instance {} is closed; resume it, or register a new one",
              instance.id.text())
      .with("instance_id", instance.id.text());
}

Result<const Instance*> find_for_write(const Registry& registry, std::string_view id,
                                       const World& world) {
  if (const Instance* exact = registry.find(id)) return exact;
  const std::optional<InstanceId> full = InstanceId::parse(id);
  if (!full) {
    const Instances near = matching_id(registry, id);
    return instance_not_found(id).with(
        "hint", "A write needs the full id, such as " +
                    (near.size() == 1 ? near[0]->id.text() : "odin-PS-8f4a2b"));
  }
  if (const Instance* instance = registry.find(*full)) return instance;
  if (!world.was_used(*full)) return instance_not_found(id);
  return fail(Code::kInstanceClosed,
              "Instance {} is archived, or on another host. Ask that host, or resume it here first",
              full->text())
      .with("instance_id", full->text());
}

Result<std::string> checked_event_type(std::string_view typed) {
  std::string type(typed);
  if (!events::is_type(type)) {
    return invalid(
               "'event_type' must be in lower case: a letter, then up to 63 letters, digits or "
               "underscores, such "
               "as test_failed")
        .with("field", "event_type");
  }
  if (events::is_reserved(type)) {
    return invalid(
               "'event_type' may not start with instance_, checkpoint_, wake_ or log_: rollcall "
               "writes those itself")
        .with("field", "event_type");
  }
  return type;
}

Json facts_in(const Json& args) {
  Json facts = pick(args, {"project"});
  put(facts, "type", at(args, "instance_type"));
  put(facts, "tags", tidy_tags(list_at(args, "tags")));
  put(facts, "identity", normal_identity(text_at(args, "identity")));
  for (const char* key : {"harness", "process", "git"}) put(facts, key, at(args, key));
  if (has(facts, "harness"))
    facts["harness"]["name"] = ascii_lower(text_at(facts["harness"], "name"));
  put(facts, "address_type", at(at(args, "address"), "type"));
  if (flag_at(args, "unroutable")) facts["unroutable"] = true;
  if (has(args, "initial_context")) facts["initial_context"] = at(args, "initial_context");
  return facts;
}

void add_registration(Decision& decision, const Registry& registry, Json facts,
                      const World& world) {
  // A log whose index cannot be read claims every id, and must not keep agents from registering.
  int lookups_left = 16;
  const auto is_taken = [&](const InstanceId& id) {
    return registry.find(id) || (lookups_left-- > 0 && world.was_used(id)) ||
           std::ranges::count(decision.drafts, id, &Draft::instance_id) > 0;
  };
  InstanceId id;
  do {
    id = InstanceId::draw(text_at(facts, "project"), text_at(facts, "type"), world.now,
                          world.entropy());
  } while (is_taken(id));
  facts["host"] = world.host;
  decision.add_main(events::kRegistered, id, std::move(facts));
}

void add_automatic_checkpoint(Decision& decision, const InstanceId& id, std::string_view trigger,
                              std::string_view summary) {
  decision.add(events::kCheckpoint, id, {{"trigger", trigger}, {"summary", summary}});
}

void add_heartbeat(Decision& decision, const InstanceId& id, int previous_percent, Json data) {
  const int64_t percent = integer_at(data, "context_percent").value_or(0);
  decision.add_main(events::kHeartbeat, id, std::move(data));
  if (previous_percent < kCheckpointPercent && percent >= kCheckpointPercent) {
    add_automatic_checkpoint(decision, id, "context_threshold",
                             fmt::format("Context reached {}%", percent));
  }
}

void add_event(Decision& decision, const InstanceId& id, std::string_view type, Json data) {
  decision.add_main(type, id, data.is_null() ? Json::object() : std::move(data));
  if (type == "epic_completed") add_automatic_checkpoint(decision, id, type, "Epic completed");
}

void add_close(Decision& decision, const Registry& registry, const Instance& instance, Json data) {
  for (const Instance* child : registry.open_subagents(instance)) {
    decision.add(events::kClosed, child->id, {{"reason", reasons::kParentClosed}});
  }
  decision.add_main(events::kClosed, instance.id, std::move(data));
}

void add_replacement(Decision& decision, const Registry& registry, const Instance& instance) {
  Json data = {{"reason", reasons::kReplaced}};
  if (instance.profile->seat.front) data["ending"] = name_of(Ending::kQuit);
  add_close(decision, registry, instance, std::move(data));
}

void add_messages(Decision& decision, const Instance& instance, std::string_view via) {
  constexpr size_t kBytesAtOnce =
      4000;  // What a hook or a tool can hand over whole. The rest waits.
  size_t bytes = 0;
  for (const Message& message : instance.messages) {
    bytes += message.text.size();
    if (bytes > kBytesAtOnce && has(decision.reply, "messages")) break;
    decision.reply["messages"].push_back({{"seq", message.seq.value},
                                          {"time", format_time(message.time)},
                                          {"message", message.text}});
    decision.add(events::kWakeDelivered, instance.id,
                 {{"wake_seq", message.seq.value}, {"via", via}, {"message_taken", true}});
  }
}

Result<Decision> decide_register(const Registry& registry, const Json& args, const World& world) {
  Json facts = facts_in(args);
  if (has(args, "parent_id")) {
    const std::string& typed = text_at(args, "parent_id");
    const std::optional<InstanceId> parent = InstanceId::parse(typed);
    if (!parent || (!registry.find(*parent) && !world.was_used(*parent))) {
      return fail(Code::kNotFound,
                  "Instance not found: 'parent_id' must be the full id of a registered instance")
          .with("field", "parent_id")
          .with("searched_for", typed);
    }
    facts["parent_id"] = parent->text();
  }
  Decision decision;
  add_registration(decision, registry, std::move(facts), world);
  return decision;
}

Result<Decision> decide_heartbeat(const Registry& registry, const Json& args, const World& world) {
  const Instance& instance = *TRY(find_open(registry, args, world));
  Decision decision;
  const Json& address_type = at(at(args, "address"), "type");
  if (!address_type.is_null() && address_type != instance.profile->address_type) {
    decision.add(events::kLinked, instance.id, {{"address_type", address_type}});
  }
  Json data = pick(args, {"context_percent", "current_epic", "state"});
  add_heartbeat(decision, instance.id, instance.context_percent, std::move(data));
  decision.reply["stale"] = instance.status == InstanceStatus::kStale;
  add_messages(decision, instance, "heartbeat");
  return decision;
}

Result<Decision> decide_close(const Registry& registry, const Json& args, const World& world) {
  const Instance& instance = *TRY(find_for_write(registry, text_at(args, "instance_id"), world));
  Decision decision{.subject = instance.id};
  Json data = pick(args, {"reason"});
  // This is also how a person says that a lost one is not wanted back.
  if (instance.profile->seat.front || instance.lost()) data["ending"] = name_of(Ending::kQuit);
  if (instance.closed() && !instance.lost()) {
    decision.reply["seq"] = instance.closed_seq.value;
  } else {
    add_close(decision, registry, instance, std::move(data));
  }
  return decision;
}

Result<Decision> decide_emit(const Registry& registry, const Json& args, const World& world) {
  const std::string type = TRY(checked_event_type(text_at(args, "event_type")));
  const Instance& instance = *TRY(find_open(registry, args, world));
  Decision decision;
  add_event(decision, instance.id, type, at(args, "event_data"));
  return decision;
}

Result<Decision> decide_checkpoint(const Registry& registry, const Json& args, const World& world) {
  const Instance& instance = *TRY(find_open(registry, args, world));
  Json data = {{"trigger", "agent"}};
  data.update(pick(args, {"summary", "next_steps", "work_state"}));
  Decision decision;
  decision.add_main(events::kCheckpoint, instance.id, std::move(data));
  return decision;
}

Result<Decision> decide_wake(const Registry& registry, const Json& args, const World& world) {
  const Instance& instance = *TRY(find_open(registry, args, world));
  if (instance.profile->unroutable) {
    return fail(Code::kNoAddress,
                "Instance {} started with an unusable address, so it has no route. Fix its "
                "ROLLCALL_INSTANCE_ADDRESS variables and restart it",
                instance.id.text());
  }
  if (instance.messages.size() >= kMaxWaitingMessages) {
    return fail(Code::kOverloaded, "Instance {} has {} messages waiting already",
                instance.id.text(), kMaxWaitingMessages);
  }
  Json data = pick(args, {"message", "policy", "source"});
  data.emplace("policy", "immediate");
  Decision decision{.reply = pick(data, {"policy"})};
  decision.add_main(events::kWakeRequested, instance.id, std::move(data));
  return decision;
}

}  // namespace rollcall
