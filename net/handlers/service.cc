#include "net/handlers/service.h"

#include "core/base/version.h"
#include "net/api/openapi.h"
#include "net/api/operations/get_activity.h"
#include "net/api/operations/hosts.h"
#include "net/api/operations/list_instances.h"
#include "net/api/operations/query_events.h"
#include "net/api/operations/report.h"
#include "net/api/operations/resume_instance.h"
#include "net/api/operations/status.h"
#include "net/engine/log_key.h"
#include "net/engine/registry_packing.h"
#include "net/handlers/activity.h"
#include "net/handlers/batch.h"
#include "net/handlers/erase.h"
#include "net/handlers/hosts.h"
#include "net/handlers/reports.h"
#include "net/handlers/resume.h"

namespace rollcall {
namespace {

// A gap between ticks that only a paused machine or process explains.
constexpr std::chrono::seconds kPause(3);

}  // namespace

Result<std::unique_ptr<Service>> Service::open(const Home& home, const Config& config,
                                               const Dependencies& dependencies) {
  if (is_present(home.backup_head())) {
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
  provide_own();
  add_service_probes(probes, this->home, hosts, committer, this->dependencies.liveness);
}

void Service::provide_own() {
  for (const Operation& operation : operations()) {
    if (operation.decide) serve(operation, std::bind_front(&Writer::handle, &writer));
  }
  serve(api::report(), [this](Call& call) -> Status {
    TRY(take_in_spool());
    return handle_report(writer, call);
  });
  serve(operation_named("emit_events"),
        [this](Call& call) { return handle_batch(writer, workers.batches, call); });
  provide(api::erase(), [this](const api::EraseRequest& request, const Call& call) -> Status {
    TRY(take_in_spool());
    return handle_erase(home, writer, eraser, workers.chores, request, call);
  });
  provide(api::resume_instance(), handle_resume, hosts, writer, workers);
  provide(api::get_brief(), handle_brief, hosts, workers);
  provide(api::list_instances(), &Lists::handle, lists_);
  provide(api::get_instance_details(), handle_details, hosts, workers.chores);
  provide(api::query_events(), handle_query, hosts, workers.reader);
  provide(api::get_activity(), handle_activity, hosts, workers.chores);
  provide(api::search_history(), &HistoryQueries::search, history_queries);
  provide(api::get_usage(), &HistoryQueries::usage, history_queries);
  provide(api::blame(), &HistoryQueries::blame, history_queries);
  provide(api::get_recap(), &HistoryQueries::recap, history_queries);
  find_by_archived_title(api::resume_instance(), "instance_id_hint");
  find_by_archived_title(api::get_brief(), "instance_id");
  find_by_archived_title(api::get_instance_details(), "instance_id");
  provide(api::log_head(), &Proofs::handle_head, proofs_);
  provide(api::log_key(), &Proofs::handle_key, proofs_);
  provide(api::inclusion_proof(), &Proofs::handle_inclusion, proofs_);
  provide(api::consistency_proof(), &Proofs::handle_consistency, proofs_);
  provide(api::export_window(), handle_export, proofs_, count_unrecorded);
  provide(api::backup(), &Proofs::handle_backup, proofs_, home);
  serve(api::hosts(), [this](Call& call) { return handle_hosts(hosts, key, call); });
  serve(api::live(), [](Call& call) { return call.answer(R"({"status":"alive"})"); });
  serve(api::ready(), [this](Call& call) -> Status {
    TRY(committer.admits());
    return call.answer(R"({"status":"ready"})");
  });
  serve(api::health(), [this](Call& call) { return call.answer(encode(probes.report())); });
  serve(api::metrics(), std::bind_front(&Metrics::handle_json, &metrics));
  serve(api::prometheus(), std::bind_front(&Metrics::handle_prometheus, &metrics));
  serve(api::openapi(), [](Call& call) { return call.answer(dump(openapi_document())); });
}

void Service::find_by_archived_title(const Operation& operation, const std::string& hint) {
  Handler& handler = handlers_.at(&operation_named(operation.name));
  handler = [this, hint, plain = handler](Call& call) -> Status {
    const std::string words = text_at(call.args, hint);
    if (InstanceId::parse(words) || has(call.args, "as_of")) return plain(call);
    const auto again = [=, first = call](const Result<InstanceId>& found) {
      Call named = first;
      if (found) named.args[hint] = found.value().text();
      if (Status taken = found ? plain(named) : found.error(); !taken) first.respond(taken.error());
    };
    call.respond = [=, this, first = call](Result<std::string> reply) {
      if (reply || words.empty() || text_at(reply.error().details, "searched_for") != words)
        return first.respond(std::move(reply));
      history_queries.find_archived(
          words, {.project = text_at(first.args, "project"), .host = text_at(first.args, "host")},
          first.now, again);
    };
    return plain(call);
  };
}

Status Service::take_in_spool() {
  if (spool_.is_unchanged() || spool_.drain()) return ok();
  TRY(committer.admits());
  return fail(Code::kOverloaded, "Spooled reports are still being read in").with("transient", true);
}

void Service::serve(const Operation& operation, Handler handler) {
  handlers_[&operation_named(operation.name)] = std::move(handler);
}

void Service::start(std::function<void(Status)> started) {
  const events::LogStarted event{std::string(version()), ledger->log().format(), config.host_name,
                                 key.verifier().origin(), ledger->state().stopped};
  const auto then_drain = [this, started = std::move(started)](const Result<Seq>& synced) {
    if (!synced) return started(synced.error());
    spool_.drain();
    committer.commit({}, [started](const Result<Seq>&) { started(ok()); });
  };
  committer.commit({{Draft{{}, event}}}, then_drain);
}

void Service::stop(Task stopped) {
  stopping_ = true;
  committer.commit({{Draft{{}, events::LogStopped()}}},
                   [this, stopped = std::move(stopped)](const Result<Seq>&) {
                     for (const auto& one : hosts.every_ledger()) one->close();
                     // Marked, so that the last events can still be shipped.
                     committer.mark([stopped](const Result<Seq>&) { stopped(); });
                   });
}

void Service::call(const Operation& operation, Json args, const Caller& caller, Respond respond) {
  if (stopping_) return respond(stopping());
  const Timestamp now = committer.now();
  Result<Json> checked = check_fields(operation.arguments, std::move(args), now);
  if (!checked) return respond(std::move(checked).error());
  Call call{operation, std::move(checked).value(), caller, now, std::move(respond)};
  const Handler& handle = handlers_.at(&operation);
  if (Status taken = handle(call); !taken) call.respond(std::move(taken).error());
}

Result<std::shared_ptr<Replay>> Service::open_replay(Json args, bool live) {
  static const Declared<EventQuery> query = api::query_events();
  const Json checked = TRY(check_fields(query.arguments, std::move(args), committer.now()));
  return Replay::open(hosts, query.decode(checked), committer.now(), live);
}

Duration Service::tick_interval() const { return std::min(Duration(500), config.stale_after / 4); }

void Service::tick() {
  if (stopping_) return;
  committer.tick();
  const Monotonic steady = dependencies.clock.steady();
  // Nobody could report while the machine slept or writes were refused, so nobody is late.
  const bool paused = steady - std::exchange(last_tick_, steady) > kPause;
  if (paused) hosts.awake_since = steady;
  writer.presence.drop_expired(steady);
  pack_registries(hosts, committer);
  if (paused || !committer.admits()) return sweeper_.forgive(committer.last_queued(), steady);
  spool_.drain();
  ledger->tend_snapshots(workers.chores);
  eraser.tick();
  history_queries.tick();
  committer.commit({sweeper_.sweep(committer.ahead(), steady, committer.now())});
}

}  // namespace rollcall
