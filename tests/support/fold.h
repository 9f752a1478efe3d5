#pragma once

#include "net/api/operation.h"
#include "net/api/operations/close_instance.h"
#include "net/api/operations/emit_event.h"
#include "net/api/operations/heartbeat.h"
#include "net/api/operations/register_instance.h"
#include "net/api/operations/report.h"
#include "tests/support/results.h"

namespace rollcall {

// Decisions and the registry that they make, with no log between them.
struct Fold {
  // Decides, applies, and gives the decision's subject.
  InstanceId write(std::string_view operation, const Json& args) {
    const Decision decision = must(decide_named(operation, args));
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

  Result<Decision> decide_named(std::string_view name, const Json& args) {
    if (name == "report") return decide_as(api::report(), args);
    if (name == "heartbeat") return decide_as(api::heartbeat(), args);
    if (name == "emit_event") return decide_as(api::emit_event(), args);
    if (name == "close_instance") return decide_as(api::close_instance(), args);
    return decide_as(api::register_instance(), args);
  }

  // Its processes are given whole, as the daemon would have stamped them.
  template <class Request>
  Result<Decision> decide_as(const Declared<Request>& operation, const Json& args) {
    Request request = must(operation.read(without(args, {"process", "bridge"}), {}));
    if constexpr (requires { request.process; })
      request.process = json_as<Process>(at(args, "process"));
    if constexpr (requires { request.bridge; })
      request.bridge = json_as<Process>(at(args, "bridge"));
    TerminalLookups lookups;
    World here = world;
    here.terminals = &lookups;
    while (true) {
      Result<Decision> decision = decide(registry, request, here);
      if (!lookups.unanswered) return decision;
      lookups.answers.emplace_back(*lookups.unanswered, terminal_candidates);
      lookups.unanswered.reset();
    }
  }

  std::vector<TerminalCandidate> terminal_candidates;
  Registry registry;
  Seq last;
  World world{.host = "here",
              .entropy = [drawn = 0]() mutable { return std::to_string(++drawn); },
              .was_used = [](const InstanceId&) { return false; },
              .liveness = [](const Process&) { return Liveness::kRunning; }};
};

}  // namespace rollcall
