// The way into the log: privacy gate, decision, commit, reply. For the state's thread.
#pragma once

#include "net/engine/call.h"
#include "net/engine/doubled_reports.h"
#include "net/engine/hosts.h"
#include "net/engine/presence.h"
#include "net/engine/sandbox_caller.h"
#include "net/engine/write_queue.h"
#include "projections/registry/writes/report.h"

namespace rollcall {

class WritePath {
 public:
  using Then = PendingWrite::Then;

  WritePath(Committer& committer, const Hosts& hosts, const Dependencies& dependencies);

  // A caller's write. `decide` is given the registry, the request and the world.
  template <class Request, class Decide>
  void perform(Request request, const Call& call, Decide decide, Then then);
  template <class Request>
  void perform(Request request, const Call& call, Then then) {
    const auto own = [](const Registry& registry, const Request& passed, const World& world) {
      return decide(registry, passed, world);
    };
    perform(std::move(request), call, own, std::move(then));
  }
  // Its first half, for any thread: the gate, and the request's id and hash.
  template <class Request>
  PendingWrite prepare(Request& request, const Operation& operation,
                       const GivenBlanks& blanks) const;

  // The handler of an operation that needs nothing but its `decide`.
  template <class Request>
  Status handle(Request request, Call& call) {
    perform(std::move(request), call, replying(std::move(call.respond)));
    return ok();
  }

  // rollcall's own events.
  void append(std::vector<Draft> drafts, Committer::Synced synced = [](const Result<Seq>&) {});
  // And its own requests, which are decided against committer.ahead() and queue.world().
  void commit(Result<Decision> decision, Then then);

  void tick();

  Committer& committer;
  const Ledger& ledger;
  const Config& config;
  const PrivacyGate gate{config};
  Presence presence;

 private:
  static std::string hash_request(const Operation& operation, void* request,
                                  const GivenBlanks& blanks);
  static bool is_sandboxed(const Caller& caller);
  // A caller gives only a pid. This adds what makes that one process for all time.
  static void stamp(Process& process, const Caller& caller, const Process* present = nullptr);
  void stamp_report(Report& report, const Caller& caller) const;
  Status can_deliver(const Address& address) const;
  Then noting_address(Address address, Then then);
  Then replying(Respond respond) const;

  const Clock& clock_;
  TerminalFinder terminals_;
  DoubledReports doubled_;

 public:
  WriteQueue queue;
};

template <class Request>
PendingWrite WritePath::prepare(Request& request, const Operation& operation,
                                const GivenBlanks& blanks) const {
  PendingWrite write{gate.pass_request(operation.arguments, request)};
  if constexpr (requires { request.request_id; }) {
    if (request.request_id.empty()) return write;
    append_json(write.request_id, request.request_id);
    write.request_hash = hash_request(operation, &request, blanks);
  }
  return write;
}

template <class Request, class Decide>
void WritePath::perform(Request request, const Call& call, Decide decide, Then then) {
  // A hook that is refused would spool its report, and a conversation must be recorded even if
  // nothing here can deliver to its address.
  constexpr bool kIsReport = std::same_as<Request, Report>;
  if constexpr (std::derived_from<Request, Registration>)
    request.sandboxed = is_sandboxed(call.caller);
  if constexpr (kIsReport) {
    if (call.caller.sandbox) call.caller.sandbox->place(request, config.exclusion);
  }
  if constexpr (requires { request.git; }) {
    if (gate.excludes(request.harness, request.git))
      return then(kIsReport ? Result<Written>(Written()) : excluded());
  } else if constexpr (requires { request.harness; }) {
    if (gate.excludes(request.harness, {})) return then(excluded());
  }
  if constexpr (requires { request.address; }) {
    if (!request.address.type.empty()) {
      const Result<Address> address = Address::parse(request.address);
      if (!address) return then(address.error());
      if (const Status deliverable = can_deliver(address.value())) {
        then = noting_address(address.value(), std::move(then));
      } else if constexpr (kIsReport) {
        request.address = {};
        request.unroutable = true;
      } else {
        return then(deliverable.error());
      }
    }
  }
  PendingWrite write = prepare(request, call.operation, call.blanks);
  if constexpr (kIsReport) {
    if (doubled_.is_second(request, call.now)) return then(Written());
    stamp_report(request, call.caller);
    write.session_id = request.harness.session_id;
    write.spooled = call.caller.process.has_value();
  } else if constexpr (requires { request.process; }) {
    stamp(request.process, call.caller);
  }
  write.decide = [request = std::move(request), decide = std::move(decide)](
                     const Registry& registry, const World& world) {
    return decide(registry, request, world);
  };
  write.then = std::move(then);
  queue.submit(std::move(write));
}

}  // namespace rollcall
