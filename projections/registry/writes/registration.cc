#include "projections/registry/writes/registration.h"

#include "core/base/text.h"

namespace rollcall {

Result<Decision> decide(const Registry& registry, const Registration& request, const World& world) {
  Facts facts = facts_in(request);
  facts.parent_id = TRY(find_parent(registry, request.parent_id, world));
  Decision decision;
  add_registration(decision, registry, std::move(facts), {{{}, request.initial_context}}, world);
  return decision;
}

Facts facts_in(const Registration& request) {
  Facts facts{.project = request.project,
              .type = request.instance_type,
              .identity = normal_identity(request.identity),
              .harness = request.harness,
              .process = request.process,
              .address_type = request.address.type,
              .unroutable = request.unroutable,
              .user = request.user,
              .sandboxed = request.sandboxed,
              .sandbox = request.sandbox};
  facts.harness.name = ascii_lower(facts.harness.name);
  if (request.git != GitFacts()) facts.git = request.git;
  for (const std::string& typed : request.tags) {
    const std::string_view tag = trim(typed);
    if (!tag.empty() && std::ranges::count(facts.tags, tag) == 0) facts.tags.emplace_back(tag);
  }
  return facts;
}

Result<InstanceId> find_parent(const Registry& registry, std::string_view typed,
                               const World& world) {
  if (typed.empty()) return InstanceId();
  const std::optional<InstanceId> parent = InstanceId::parse(typed);
  if (parent && (registry.find(*parent) || world.was_used(*parent))) return *parent;
  return fail(Code::kNotFound,
              "Instance not found: 'parent_id' must be the full id of a registered instance")
      .with("field", "parent_id")
      .with("searched_for", typed);
}

void add_registration(Decision& decision, const Registry& registry, Facts facts,
                      events::Registered event, const World& world) {
  // A log whose index cannot be read claims every id, and must not keep agents from registering.
  int lookups_left = 16;
  const auto is_taken = [&](const InstanceId& id) {
    return registry.find(id) || (lookups_left-- > 0 && world.was_used(id)) ||
           std::ranges::count(decision.drafts, id, &Draft::instance_id) > 0;
  };
  InstanceId id;
  do {
    id = InstanceId::draw(facts.project, facts.type, world.now, world.entropy());
  } while (is_taken(id));
  facts.host = world.host;
  if (!facts.user.uid) facts.user = world.user;
  note_changes(event, {}, facts);
  decision.add_main({id, std::move(event)});
}

}  // namespace rollcall
