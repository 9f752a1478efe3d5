#pragma once

#include "net/api/operation.h"
#include "tests/support/results.h"

namespace rollcall {

// Decisions and the registry that they make, with no log between them.
struct Fold {
  // Decides, applies, and gives the decision's subject.
  InstanceId write(std::string_view operation, const Json& args) {
    const Decision decision = must(operation_named(operation).decide(registry, args, world));
    for (const Draft& draft : decision.drafts) apply(draft);
    return decision.subject;
  }

  void apply(const Draft& draft) {
    last = last.next();
    registry.apply(Event({.seq = last,
                          .time = world.now,
                          .type = draft.type(),
                          .instance_id = draft.instance_id.text(),
                          .data = draft.data()}));
  }

  Registry registry;
  Seq last;
  World world{.host = "here",
              .entropy = [drawn = 0]() mutable { return std::to_string(++drawn); },
              .was_used = [](const InstanceId&) { return false; },
              .liveness = [](const Process&) { return Liveness::kRunning; }};
};

}  // namespace rollcall
