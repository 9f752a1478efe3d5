#include "projections/registry/decision.h"

#include "projections/registry/listing.h"

namespace rollcall {

std::vector<TerminalCandidate> World::terminal_candidates(const TerminalSearch& search) const {
  if (!terminals) return {};
  for (const auto& [asked, found] : terminals->answers) {
    if (asked == search) return found;
  }
  if (!terminals->unanswered) terminals->unanswered = search;
  return {};
}

Error instance_not_found(std::string_view searched_for) {
  return fail(Code::kNotFound, "Instance not found").with("searched_for", searched_for);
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

Result<const Instance*> find_open(const Registry& registry, std::string_view id,
                                  const World& world) {
  const Instance* instance = TRY(find_for_write(registry, id, world));
  if (!instance->closed()) return instance;
  return fail(Code::kInstanceClosed, "Instance {} is closed; resume it, or register a new one",
              instance->id.text())
      .with("instance_id", instance->id.text());
}

}  // namespace rollcall
