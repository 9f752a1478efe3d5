#include "tools/rollcalld/daemon.h"

#include <malloc.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "core/base/crypto.h"
#include "core/base/version.h"
#include "core/home/place.h"
#include "core/home/setups.h"
#include "core/home/spool.h"
#include "core/os/processes.h"
#include "net/engine/users.h"
#include "net/fleet/follower.h"
#include "net/fleet/shipper.h"
#include "net/http/listener.h"
#include "net/http/server.h"
#include "net/notify/notifier.h"
#include "net/observers/panes.h"
#include "net/observers/terminal_candidates.h"
#include "net/observers/unseen.h"
#include "net/observers/worktrees.h"
#include "net/transcripts/importer.h"
#include "net/transcripts/live_observer.h"
#include "net/transcripts/unrecorded.h"
#include "net/wake/swarm_lane.h"

namespace rollcall {
namespace {

Result<std::unique_ptr<Service>> open_service(const Home& home, const Config& config,
                                              const Dependencies& dependencies) {
  Result<std::unique_ptr<Service>> service = Service::open(home, config, dependencies);
  if (!service && flag_at(service.error().details, "damaged")) {
    service.error().message +=
        ". Nothing was changed. `rollcalld repair` salvages what it can, and `rollcalld restore "
        "DIR` brings back a backup";
  }
  if (service && service.value()->committer.clock_view() == Committer::ClockView::kJumped) {
    spdlog::warn(
        "The clock has jumped ahead, and is not believed yet. If it is right: rollcall restart "
        "--accept-clock");
  }
  return service;
}

// Clients append the daemon's stderr to this file, so it can be emptied from under it.
void bound_own_log(const Home& home) {
  std::error_code error;
  if (std::filesystem::file_size(home.daemon_log(), error) < 4 * limits::kMiB || error) return;
  std::filesystem::copy_file(home.daemon_log(), home.daemon_log().concat(".1"),
                             std::filesystem::copy_options::overwrite_existing, error);
  std::filesystem::resize_file(home.daemon_log(), 0, error);
}

void bound_unusable_reports(const Spool& spool) {
  constexpr size_t kKept = 100;
  const std::vector<std::string> oldest_first = spool.names(Spool::kUnusable);
  for (size_t i = 0; i + kKept < oldest_first.size(); ++i) spool.remove(oldest_first[i]);
}

void note_earlier_setups(const Home& home, const Clock& clock) {
  const Path user_home = variable("HOME");
  if (user_home.empty()) return;
  if (const Status noted = Setups(home).note_unnoted(user_home, clock.wall()); !noted)
    spdlog::warn("Conversations that hooks miss may go unnoticed. {}", noted.error().message);
}

Status start_service(EventLoop& loop, Service& service) {
  Status started = ok();
  service.start([&](Status outcome) {
    started = std::move(outcome);
    loop.poster()([&] { loop.stop(); });
  });
  loop.run();
  return started;
}

Descriptor guest_socket_of(const Home& home) {
  Result<Descriptor> socket = http::listen_for_guests(home);
  if (!socket) spdlog::warn("No sandbox can report. {}", socket.error().message);
  return socket ? std::move(socket).value() : Descriptor();
}

// Tells clients where the daemon is, and a restart how to start the next one.
Status announce(const Home& home, const Config& config, const std::string& authority) {
  Json flags = config.overrides;
  if (config.listen.empty() || config.listen.ends_with(":0") || has(flags, "listen"))
    flags["listen"] = authority;
  TRY(write_file(home.launch(), dump(flags) + "\n"));
  TRY(note_place_of_daemon(home));
  return write_file(home.endpoint(), "http://" + authority + "\n");
}

}  // namespace

Status run_daemon(const Home& home, const Launch& launch) {
  Descriptor lock;  // Outlives the loop, whose unfinished tasks may keep a log open.
  EventLoop loop;   // Early, so that a signal during start-up waits for a clean stop.
  Config config = TRY(Config::load(home, launch.flags));
  config.rebuild = launch.rebuild;
  config.accept_clock = launch.accept_clock;
  const bool in_fleet = !config.fleet.urls.empty();
  if (in_fleet) TRY(JetStream::check(config.fleet));
  TRY(home.prepare());
  const Stopwatch locking;
  lock = TRY(home.take_lock());
  const double lock_seconds = locking.seconds();
  if (launch.started_by != 0 && is_present(home.stopped()))
    return fail(Code::kUnavailable, "rollcall was stopped");
  remove_quietly(home.endpoint());
  http::TcpListener tcp = TRY(http::listen_on_loopback(config.listen));

  if (!is_present(home.log())) {
    TRY(write_file(home.replies_mark(), ""));
    TRY(write_file(home.arguments_mark(), ""));
  }
  const Clock clock;
  const Dependencies dependencies{.clock = clock,
                                  .post = loop.poster(),
                                  .entropy = [] { return random_bytes(16); },
                                  .liveness = liveness_of,
                                  .find_terminals = find_terminal_candidates,
                                  .user = user_with_id(geteuid())};
  const std::unique_ptr<Service> service = TRY(open_service(home, config, dependencies));
  service->metrics.measured.lock_seconds = lock_seconds;
  const std::string token = TRY(Home::token_in(home.token()));
  const std::string read_token = TRY(Home::token_in(home.read_token()));
  UsageRecorder usage(service->writes, dependencies);
  // These also see the reports that waited in the spool.
  UnseenObserver unseen(home, service->writes, dependencies);
  WorktreeObserver worktrees(service->writes, dependencies);
  LiveTranscriptObserver transcripts(LiveTranscriptObserver::Of::kHost, service->writes, usage,
                                     dependencies, service->metrics.measured);
  LiveTranscriptObserver sandboxed_transcripts(LiveTranscriptObserver::Of::kSandboxes,
                                               service->writes, usage, dependencies,
                                               service->metrics.measured);
  provide_import(service->routes, service->writes, service->spool, service->history_queries,
                 usage.jobs);
  UnrecordedFinder unrecorded(home, service->routes, service->writes, service->spool, dependencies);
  service->count_unrecorded = std::bind_front(&UnrecordedFinder::count_for, &unrecorded);
  note_earlier_setups(home, clock);
  Task tick = [&] { service->writes.tick(); };  // A spooled report may wait for its terminal.
  loop.every(service->tick_interval(), [&] { tick(); });
  TRY(start_service(loop, *service));
  malloc_trim(0);  // The snapshot's text, which can be larger than the state, is done with.
  bound_unusable_reports(Spool(home));

  PaneObserver panes(service->writes, dependencies);
  Notifier notifier(home, service->hosts, service->metrics.measured, dependencies.post);
  Waker waker(service->routes, service->writes, service->probes, dependencies);
  SwarmLane swarm(home, service->hosts, service->writes, waker, service->probes, launch.started_by);
  service->routes.provide(api::swarm(), &SwarmLane::describe, swarm);
  const auto follower =
      std::make_unique<Follower>(home, service->key, service->hosts, service->routes,
                                 service->workers, in_fleet && !config.fleet.ship_only);
  const auto shipper =
      in_fleet ? std::make_unique<Shipper>(service->hosts, service->key, dependencies.post)
               : nullptr;
  http::Server::Sockets sockets{std::move(tcp.socket), TRY(http::listen_at_path(home.socket())),
                                guest_socket_of(home)};
  http::Server server(loop, *service, {token, read_token}, std::move(sockets));
  TRY(announce(home, config, tcp.authority));
  remove_quietly(home.stopped());
  tick = [&] {
    service->tick();
    panes.tick();
    transcripts.tick();
    sandboxed_transcripts.tick();
    unseen.tick();
    worktrees.tick();
    unrecorded.tick();
    notifier.tick();
  };
  loop.every(config.swarm.interval, [&] { swarm.pulse(); });
  loop.every(std::chrono::minutes(1), [&] { bound_own_log(home); });
  loop.every(std::chrono::minutes(1), [&] { bound_unusable_reports(Spool(home)); });
  loop.on_stop_signal([&] {
    spdlog::info("Stopping");
    remove_quietly(home.endpoint());
    remove_quietly(home.socket());
    remove_quietly(home.guest_socket());
    server.stop([&] { service->stop([&] { loop.stop(); }); });
  });

  const State& state = service->ledger->state();
  spdlog::info("rollcall {} is ready on http://{}, with {} events and {} instances", version(),
               tcp.authority, state.last.value, state.registry.size());
  if (launch.on_ready) launch.on_ready();
  loop.run();
  return ok();
}

}  // namespace rollcall
