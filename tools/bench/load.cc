// The load generator: one thread, and one request in flight on each connection.
#include <array>
#include <fstream>
#include <iterator>
#include <random>

#include <sys/epoll.h>
#include <unistd.h>

#include "tools/bench/dialects.h"

namespace rollcall::bench {
namespace {

constexpr int kPatienceMs = 20'000;

struct Connection {
  int socket = -1;
  std::unique_ptr<Dialect> dialect;
  std::string in;
  std::string out;
  double asked_at = 0;

  bool receive_reply() {
    std::array<char, 4096> buffer;
    const long size = checked(read(socket, buffer.data(), buffer.size()), "read");
    if (size == 0) throw std::runtime_error("the server closed a connection");
    in.append(buffer.data(), size);
    return dialect->take_reply(in, out);
  }

  void flush() {
    write_all(socket, out);
    out.clear();
  }
};

std::vector<std::string> read_ids(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> ids(std::istream_iterator<std::string>(file), {});
  if (ids.empty()) throw std::runtime_error("no ids in " + path);
  return ids;
}

}  // namespace

void load(const Arguments& args) {
  const std::vector<std::string> ids = read_ids(args.text("ids"));
  const double seconds = args.number("seconds");
  const int poller = static_cast<int>(checked(epoll_create1(0), "epoll_create"));
  std::vector<Connection> connections(args.count("connections"));
  for (Connection& connection : connections) {
    connection.socket = connect_to_loopback(args.count("port"));
    connection.dialect = make_dialect(args);
    epoll_event interest{EPOLLIN, {&connection}};
    checked(epoll_ctl(poller, EPOLL_CTL_ADD, connection.socket, &interest), "epoll_ctl");
  }

  std::minstd_rand random(std::random_device{}());
  std::vector<double> latencies;
  const Stopwatch watch;
  size_t in_flight = 0;
  const auto ask = [&](Connection& connection) {
    connection.dialect->ask(connection.out, ids[random() % ids.size()],
                            random() % kCheckpointPercent);
    connection.asked_at = watch.seconds();
    ++in_flight;
  };
  for (Connection& connection : connections) {
    ask(connection);
    connection.flush();
  }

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
        if (now < seconds) ask(connection);
      }
      connection.flush();
    }
  }
  print_latencies(std::move(latencies), watch.seconds());
}

}  // namespace rollcall::bench
