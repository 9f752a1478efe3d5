#include "projections/registry/writes/seen.h"

namespace rollcall {

Result<Decision> decide(const Registry& registry, const SeenRequest& request, const World& world) {
  const Instance& instance = *TRY(find_for_write(registry, request.instance_id, world));
  Decision decision{.subject = instance.id};
  if (instance.turn_left.unseen) decision.add_main({instance.id, events::Seen()});
  return decision;
}

}  // namespace rollcall
