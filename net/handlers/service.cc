#include "net/handlers/service.h"

#include "core/base/version.h"
#include "net/api/openapi.h"
#include "net/api/operations/close_instance.h"
#include "net/api/operations/create_checkpoint.h"
#include "net/api/operations/emit_event.h"
#include "net/api/operations/emit_events.h"
#include "net/api/operations/export.h"
#include "net/api/operations/get_activity.h"
#include "net/api/operations/get_audit.h"
#include "net/api/operations/heartbeat.h"
#include "net/api/operations/hosts.h"
#include "net/api/operations/list_instances.h"
#include "net/api/operations/mark_seen.h"
#include "net/api/operations/query_events.h"
#include "net/api/operations/register_instance.h"
#include "net/api/operations/report.h"
#include "net/api/operations/resume_instance.h"
#include "net/api/operations/status.h"
#include "net/api/replies/write.h"
#include "net/engine/log_key.h"
#include "net/engine/registry_packing.h"
#include "net/handlers/activity.h"
#include "net/handlers/audit.h"
#include "net/handlers/batch.h"
#include "net/handlers/conversation.h"
#include "net/handlers/erase.h"
#include "net/handlers/hosts.h"
#include "net/handlers/limits.h"
#include "net/handlers/reports.h"
#include "net/handlers/resume.h"
#include "net/handlers/timeline.h"

namespace rollcall {
namespace {

// A gap between ticks that only a paused machine or process explains.
constexpr std::chrono::seconds kPause(3);

}  // namespace

Result<std::unique_ptr<Service>> Service::open(const Home& home, const Config& config,
                                               const Dependencies& dependencies) {
  if (is_present(home.backup_head()) || is_present(home.backup_unfinished())) {
    return invalid(
        "{} is a backup, whose key has signed another history. Use `rollcalld restore` to make a "
        "home from it",
        home.root().string());
  }
  const LogOptions log{
      .folder = home.log(), .mark = home.head_mark(), .medium = dependencies.medium};
  auto ledger = TRY(Ledger::open(
      {log, home.snapshots(), config.rebuild, dependencies.snapshot_interval, home.index()}));
  SigningKey key = TRY(key_for(home, ledger->log(), config.host_name, dependencies.clock.wall()));
  TRY(ledger->catch_up());
  return std::unique_ptr<Service>(
      new Service(home, config, dependencies, std::move(ledger), std::move(key)));
}

Service::Service(Home home, Config config, Dependencies dependencies,
                 std::shared_ptr<Ledger> ledger, SigningKey key)
    : home(std::move(home)),
      config(std::move(config)),
      dependencies(std::move(dependencies)),
      ledger(std::move(ledger)),
      key(std::move(key)) {
  sweeper_.forgive(committer.last_queued(), last_tick_);
  committer.on_queued = [this] { sweeper_.note(committer.last_queued(), hosts.clock.steady()); };
  committer.on_synced = [this] { hosts.on_growth(); };
  if (this->config.accept_clock) committer.accept_clock();
  provide_writes();
  provide_reads();
  provide_status();
  add_service_probes(probes, this->home, hosts, committer, eraser, this->dependencies.liveness);
}

template <class Request, class Handle, class... Parts>
void Service::provide_with_hint(const Declared<Request>& operation, std::string Request::* hint,
                                Handle handle, Parts&... parts) {
  const auto plain = [handle, &parts...](const Request& request, const Call& call) {
    return handle(parts..., request, call);
  };
  routes.provide(operation, [this, hint, plain](const Request& request, Call& call) -> Status {
    api::HistoryRequest where;
    if constexpr (requires { request.host; }) where.host = request.host;
    if constexpr (requires { request.as_of; }) {
      if (request.as_of) return plain(request, call);
      where.project = request.project;
    }
    const std::string words = request.*hint;
    if (words.empty() || InstanceId::parse(words)) return plain(request, call);
    const auto again = [=, first = call](const Result<InstanceId>& found) {
      Request named = request;
      if (found) named.*hint = found.value().text();
      if (Status taken = found ? plain(named, first) : found.error(); !taken)
        first.respond(taken.error());
    };
    call.respond = [=, this, respond = call.respond, now = call.now](Result<std::string> reply) {
      if (reply || text_at(reply.error().details, "searched_for") != words)
        return respond(std::move(reply));
      history_queries.find_archived(words, where, now, again);
    };
    return plain(request, call);
  });
}

void Service::provide_writes() {
  routes.provide(api::heartbeat(), &WritePath::handle<HeartbeatRequest>, writes);
  routes.provide(api::register_instance(), &WritePath::handle<Registration>, writes);
  routes.provide(api::close_instance(), &WritePath::handle<CloseRequest>, writes);
  routes.provide(api::mark_seen(), &WritePath::handle<SeenRequest>, writes);
  routes.provide(api::emit_event(), &WritePath::handle<EmitRequest>, writes);
  routes.provide(api::create_checkpoint(), &WritePath::handle<CheckpointRequest>, writes);
  routes.provide(api::report(), [this](Report&& report, Call& call) -> Status {
    TRY(spool.take_in());
    return handle_report(writes, std::move(report), call);
  });
  routes.serve_unread(api::emit_events(),
                      [this](Call& call) { return handle_batch(writes, workers.batches, call); });
  routes.provide(api::erase(),
                 [this](const api::EraseRequest& request, const Call& call) -> Status {
                   TRY(spool.take_in());
                   return handle_erase(home, writes, eraser, workers.chores, request, call);
                 });
  provide_with_hint(api::resume_instance(), &ResumeRequest::instance_id_hint, handle_resume, hosts,
                    writes, workers);
}

void Service::provide_reads() {
  provide_with_hint(api::get_brief(), &api::BriefRequest::instance_id, handle_brief, hosts,
                    workers);
  provide_with_hint(api::get_instance_details(), &api::DetailsRequest::instance_id, handle_details,
                    hosts, workers.chores);
  routes.provide(api::list_instances(), &Lists::handle, lists_);
  routes.provide(api::query_events(), handle_query, hosts, workers.reader);
  routes.provide(api::get_activity(), handle_activity, hosts, workers.chores);
  routes.provide(api::get_audit(), handle_audit, hosts, workers.chores);
  routes.provide(api::get_timeline(), handle_timeline, hosts, workers.reader);
  routes.provide(api::get_conversation(), handle_conversation, hosts, workers.chores);
  routes.provide(api::search_history(), &HistoryQueries::search, history_queries);
  provide_with_hint(api::get_usage(), &api::UsageRequest::instance_id,
                    std::mem_fn(&HistoryQueries::usage), history_queries);
  routes.provide(api::get_limits(), handle_limits, hosts);
  routes.provide(api::blame(), &HistoryQueries::blame, history_queries);
  routes.provide(api::get_recap(), &HistoryQueries::recap, history_queries);
  routes.provide(api::log_head(), &Proofs::handle_head, proofs_);
  routes.provide(api::log_key(), &Proofs::handle_key, proofs_);
  routes.provide(api::inclusion_proof(), &Proofs::handle_inclusion, proofs_);
  routes.provide(api::consistency_proof(), &Proofs::handle_consistency, proofs_);
  routes.provide(api::export_window(), handle_export, proofs_, stamper_, count_unrecorded);
  routes.provide(api::backup(), &Proofs::handle_backup, proofs_, home);
}

void Service::provide_status() {
  routes.serve(api::hosts(), [this](Call& call) { return handle_hosts(hosts, key, call); });
  routes.serve(api::live(),
               [](Call& call) { return call.answer(encode(api::ProbeReply{"alive"})); });
  routes.serve(api::ready(), [this](Call& call) -> Status {
    TRY(committer.admits());
    return call.answer(encode(api::ProbeReply{"ready"}));
  });
  routes.serve(api::health(), [this](Call& call) { return call.answer(encode(probes.report())); });
  routes.serve(api::metrics(), std::bind_front(&Metrics::handle_json, &metrics));
  routes.serve(api::prometheus(), std::bind_front(&Metrics::handle_prometheus, &metrics));
  routes.serve(api::openapi(), [](Call& call) { return call.answer(dump(openapi_document())); });
}

void Service::start(std::function<void(Status)> started) {
  const events::LogStarted event{std::string(version()), ledger->log().format(), config.host_name,
                                 key.verifier().origin(), ledger->state().stopped};
  const auto then_drain = [this, started = std::move(started)](const Result<Seq>& synced) {
    if (!synced) return started(synced.error());
    spool.drain();
    writes.queue.after_sync([started](const Result<Seq>&) { started(ok()); });
  };
  writes.append({Draft{{}, event}}, then_drain);
}

void Service::stop(Task stopped) {
  routes.close();
  writes.append({Draft{{}, events::LogStopped()}},
                [this, stopped = std::move(stopped)](const Result<Seq>&) {
                  for (const auto& one : hosts.every_ledger()) one->close();
                  // Marked, so that the last events can still be shipped.
                  committer.mark([stopped](const Result<Seq>&) { stopped(); });
                });
}

Result<std::shared_ptr<Replay>> Service::open_replay(const Arguments& args, bool live) {
  EventQuery query;
  TRY(read_request(operation_named("query_events").arguments, args, committer.now(), &query));
  return Replay::open(hosts, std::move(query), committer.now(), live);
}

Duration Service::tick_interval() const { return std::min(Duration(500), config.stale_after / 4); }

void Service::tick() {
  if (routes.is_closed()) return;
  committer.tick();
  writes.tick();
  const Monotonic steady = dependencies.clock.steady();
  // Nobody could report while the machine slept or writes were refused, so nobody is late.
  const bool paused = steady - std::exchange(last_tick_, steady) > kPause;
  if (paused) hosts.awake_since = steady;
  pack_registries(hosts, committer);
  if (paused || !committer.admits()) return sweeper_.forgive(committer.last_queued(), steady);
  spool.drain();
  ledger->tend_snapshots(workers.chores);
  eraser.tick();
  stamper_.tick();
  history_queries.tick();
  // A goodbye may be among them.
  if (writes.queue.holds_spooled_reports()) return;
  writes.append(sweeper_.sweep(committer.ahead(), steady, committer.now()));
}

}  // namespace rollcall
