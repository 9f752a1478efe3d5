#include "net/handlers/service.h"

#include "core/base/version.h"
#include "net/api/openapi.h"
#include "net/engine/fleet_view.h"
#include "net/engine/log_key.h"
#include "net/engine/writes.h"
#include "net/handlers/activity.h"
#include "net/handlers/instances.h"
#include "net/handlers/metrics.h"
#include "net/handlers/probes.h"
#include "net/handlers/proofs.h"
#include "net/handlers/reports.h"
#include "net/handlers/resume.h"

namespace rollcall {
namespace {

// A gap between ticks that only a paused machine or process explains.
constexpr std::chrono::seconds kPause(3);

void handle_ready(Context& context, const Request& request) {
  const Status admits = context.committer.admits();
  admits ? request.respond(R"({"status":"ready"})") : request.respond(admits.error());
}

}  // namespace

Result<std::unique_ptr<Service>> Service::open(const Home& home, const Config& config,
                                               const Surroundings& surroundings) {
  if (is_present(home.backup_head())) {
    return invalid(
        "{} is a backup, whose key has signed another history. Use `rollcalld restore` to make a "
        "home from it",
        home.root().string());
  }
  const LogOptions log{
      .folder = home.log(), .mark = home.head_mark(), .medium = surroundings.medium};
  auto ledger =
      TRY(Ledger::open({log, home.snapshots(), config.rebuild, surroundings.snapshot_interval}));
  SigningKey key = TRY(key_for(home, ledger->log(), config.host_name, surroundings.clock.wall()));
  TRY(ledger->catch_up());
  return std::unique_ptr<Service>(
      new Service(home, config, surroundings, std::move(ledger), std::move(key)));
}

Service::Service(const Home& home, const Config& config, const Surroundings& surroundings,
                 std::shared_ptr<Ledger> ledger, SigningKey key)
    : context_(home, config, surroundings, std::move(ledger), std::move(key)),
      sweeper_(config.stale_after, config.archive_after, surroundings.liveness),
      last_tick_(surroundings.clock.steady()) {
  sweeper_.forgive(context_.committer.last_queued(), last_tick_);
  context_.committer.on_queued = [this] {
    sweeper_.note(context_.committer.last_queued(), context_.surroundings.clock.steady());
  };
  if (config.accept_clock) context_.committer.accept_clock();
  provide_own();
  add_service_probes(context_);
}

void Service::provide_own() {
  provide("register_instance", writing(decide_register));
  provide("heartbeat", writing(decide_heartbeat));
  provide("close_instance", writing(decide_close));
  provide("emit_event", writing(decide_emit));
  provide("create_checkpoint", writing(decide_checkpoint));
  provide("get_brief", handle_brief);
  provide("resume_instance", handle_resume);
  provide("report", [this](Context& context, Request request) {
    // Reports that waited come first.
    if (spool_.drain()) return handle_report(context, std::move(request));
    const Status admits = context.committer.admits();
    request.respond(admits ? fail(Code::kOverloaded, "Spooled reports are still being read in")
                                 .with("transient", true)
                           : admits.error());
  });
  provide("list_instances", handle_list);
  provide("get_instance_details", handle_details);
  provide("query_events", handle_query);
  provide("get_activity", handle_activity);
  provide("log_head", handle_head);
  provide("log_key", handle_key);
  provide("inclusion_proof", handle_inclusion);
  provide("consistency_proof", handle_consistency);
  provide("export", handle_export);
  provide("backup", handle_backup);
  provide("hosts", handle_hosts);
  provide("live",
          [](Context&, const Request& request) { request.respond(R"({"status":"alive"})"); });
  provide("ready", handle_ready);
  provide("health", handle_health);
  provide("metrics", handle_metrics);
  provide("prometheus", handle_prometheus);
  provide("openapi",
          [](Context&, const Request& request) { request.respond(dump(openapi_document())); });
}

void Service::provide(std::string_view operation, Handler handler) {
  handlers_[&operation_named(operation)] = std::move(handler);
}

void Service::start(std::function<void(Status)> started) {
  const Json data = {{"version", version()},
                     {"format", Log::kFormat},
                     {"host", context_.config.host_name},
                     {"origin", context_.key.verifier().origin()},
                     {"clean", context_.ledger->state().stopped}};
  const auto then_drain = [this, started = std::move(started)](const Result<Seq>& synced) {
    if (!synced) return started(synced.error());
    spool_.drain();
    context_.committer.commit({}, [started](const Result<Seq>&) { started(ok()); });
  };
  context_.committer.commit({{Draft(events::kLogStarted, {}, data)}}, then_drain);
}

void Service::stop(Task stopped) {
  stopping_ = true;
  context_.committer.commit({{Draft(events::kLogStopped, {})}},
                            [this, stopped = std::move(stopped)](const Result<Seq>&) {
                              for (const auto& ledger : every_ledger(context_)) ledger->close();
                              // Marked, so that the last events can still be shipped.
                              context_.committer.mark([stopped](const Result<Seq>&) { stopped(); });
                            });
}

void Service::call(const Operation& operation, Json args, const Caller& caller, Respond respond) {
  if (stopping_) return respond(stopping());
  Result<Json> checked = check_fields(operation.arguments, std::move(args), context_.now());
  if (!checked) return respond(std::move(checked).error());
  handlers_.at (&operation)(context_,
                            {operation, std::move(checked).value(), caller, std::move(respond)});
}

Result<std::shared_ptr<Replay>> Service::open_replay(Json args, bool live) {
  const Operation& query = operation_named("query_events");
  return Replay::open(context_, TRY(check_fields(query.arguments, std::move(args), context_.now())),
                      live);
}

Duration Service::tick_interval() const {
  return std::min(Duration(500), context_.config.stale_after / 4);
}

void Service::tick() {
  if (stopping_) return;
  Committer& committer = context_.committer;
  committer.tick();
  const Monotonic steady = context_.surroundings.clock.steady();
  // Nobody could report while the machine slept or writes were refused, so nobody is late.
  const bool paused = steady - std::exchange(last_tick_, steady) > kPause;
  if (paused) context_.awake_since = steady;
  context_.presence.drop_expired(steady);
  if (paused || !committer.admits()) return sweeper_.forgive(committer.last_queued(), steady);
  spool_.drain();
  context_.ledger->tend_snapshots(context_.chores);
  committer.commit({sweeper_.sweep(committer.ahead(), steady, context_.now())},
                   [](const Result<Seq>&) {});
}

}  // namespace rollcall
