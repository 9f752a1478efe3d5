// The load generator: one thread, and one request in flight on each connection.
#include <array>
#include <csignal>
#include <fstream>
#include <iterator>
#include <random>

#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "tools/bench/dialects.h"
#include "tools/bench/traffic.h"

namespace rollcall::bench {
namespace {

constexpr int kPatienceMs = 20'000;
constexpr size_t kBatchEvents = 500;

struct Connection {
  pid_t pid = 0;
  int socket = -1;
  std::unique_ptr<Dialect> dialect;
  std::vector<std::string> prepared;  // The next is last.
  std::string in;
  double asked_at = 0;

  bool receive_reply() {
    std::array<char, 16384> buffer;
    const long size = checked(read(socket, buffer.data(), buffer.size()), "read");
    if (size == 0) throw std::runtime_error("the server closed a connection");
    in.append(buffer.data(), size);
    return dialect->take_reply(in);
  }
};

std::vector<std::string> read_ids(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> ids(std::istream_iterator<std::string>(file), {});
  if (ids.empty()) throw std::runtime_error("no ids in " + path);
  return ids;
}

// Stands for a harness, until this process ends.
pid_t start_idler() {
  const auto pid = static_cast<pid_t>(checked(fork(), "fork"));
  if (pid != 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  pause();
  _exit(0);
}

Json batch_of(Traffic& traffic, const std::string& instance_id) {
  Json::array_t events;
  while (events.size() < kBatchEvents) {
    Json report = traffic.next();
    if (!has(report, "event_type")) continue;
    events.push_back({{"instance_id", instance_id},
                      {"event_type", report["event_type"]},
                      {"event_data", std::move(report["event_data"])}});
  }
  return {{"events", std::move(events)}, {"request_id", traffic.hex(20)}};
}

// Beforehand, since making them takes longer than a server does to store them.
void prepare(Connection& connection, size_t count, const Arguments& args,
             const std::vector<std::string>& ids) {
  std::random_device seed;
  Traffic traffic(uint64_t{seed()} << 32 | seed(), args.text("folder"), connection.pid);
  while (connection.prepared.size() < count) {
    connection.prepared.push_back(
        args.text("work") == "reports"
            ? connection.dialect->report(traffic.next())
            : connection.dialect->batch(batch_of(traffic, ids[seed() % ids.size()])));
  }
  std::ranges::reverse(connection.prepared);
}

}  // namespace

void load(const Arguments& args) {
  const std::vector<std::string> ids = read_ids(args.text("ids"));
  const double seconds = args.number("seconds");
  const int poller = static_cast<int>(checked(epoll_create1(0), "epoll_create"));
  std::vector<Connection> connections(args.count("connections"));
  const bool heartbeats = args.text("work") == "heartbeats";
  for (Connection& connection : connections) {
    if (args.text("work") == "reports") connection.pid = start_idler();
  }
  for (Connection& connection : connections) {
    connection.dialect = make_dialect(args);
    if (!heartbeats) prepare(connection, args.count("requests") / connections.size(), args, ids);
    connection.socket = connect_to_loopback(args.count("port"));
    epoll_event interest{EPOLLIN, {&connection}};
    checked(epoll_ctl(poller, EPOLL_CTL_ADD, connection.socket, &interest), "epoll_ctl");
  }

  std::minstd_rand random(std::random_device{}());
  std::vector<double> latencies;
  const Stopwatch watch;
  size_t in_flight = 0;
  const auto ask = [&](Connection& connection) {
    const std::string request = heartbeats
                                    ? connection.dialect->heartbeat(ids[random() % ids.size()],
                                                                    random() % kCheckpointPercent)
                                    : std::move(connection.prepared.back());
    if (!heartbeats) connection.prepared.pop_back();
    connection.asked_at = watch.seconds();
    ++in_flight;
    write_all(connection.socket, request);
  };
  for (Connection& connection : connections) ask(connection);

  // Every request is waited for, so that the count can be compared with the server's.
  std::array<epoll_event, 256> ready;
  while (in_flight > 0) {
    const long count = checked(epoll_wait(poller, ready.data(), ready.size(), kPatienceMs), "wait");
    if (count == 0) throw std::runtime_error("the server stopped answering");
    for (long i = 0; i < count; ++i) {
      Connection& connection = *static_cast<Connection*>(ready[i].data.ptr);
      if (connection.receive_reply()) {
        const double now = watch.seconds();
        latencies.push_back(now - connection.asked_at);
        --in_flight;
        if (now < seconds && (heartbeats || !connection.prepared.empty())) ask(connection);
      }
    }
  }
  print_latencies(std::move(latencies), watch.seconds());
}

}  // namespace rollcall::bench
