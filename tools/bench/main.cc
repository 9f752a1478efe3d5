#include <algorithm>
#include <csignal>
#include <system_error>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "tools/bench/bench.h"

namespace rollcall::bench {

const std::string& Arguments::text(const std::string& name) const {
  const auto found = named.find(name);
  if (found == named.end()) throw std::runtime_error(name + "= is missing");
  return found->second;
}

void print_latencies(std::vector<double> latencies, double seconds) {
  if (latencies.empty()) throw std::runtime_error("nothing was measured");
  std::ranges::sort(latencies);
  const auto ms = [&](size_t percent) {
    return 1000 * latencies[latencies.size() * percent / 100];
  };
  fmt::print(R"({{"count":{},"rate":{},"p50":{},"p95":{},"p99":{}}})", latencies.size(),
             static_cast<double>(latencies.size()) / seconds, ms(50), ms(95), ms(99));
}

long checked(long result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

int connect_to_loopback(uint64_t port) {
  const int peer = static_cast<int>(checked(socket(AF_INET, SOCK_STREAM, 0), "socket"));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  checked(connect(peer, reinterpret_cast<const sockaddr*>(&address), sizeof address), "connect");
  const int on = 1;
  checked(setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
  return peer;
}

void write_all(int descriptor, const std::string& bytes) {
  for (size_t done = 0; done < bytes.size();)
    done += checked(write(descriptor, bytes.data() + done, bytes.size() - done), "write");
}

namespace {

Arguments parse(char** word) {
  Arguments args;
  for (; *word && std::string_view(*word) != "--"; ++word) {
    const std::string pair = *word;
    const size_t equals = pair.find('=');
    args.named[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  while (*word) args.command.push_back(*++word);
  return args;
}

}  // namespace
}  // namespace rollcall::bench

int main(int argc, char** argv) try {
  using namespace rollcall::bench;
  const std::map<std::string, void (*)(const Arguments&)> commands = {
      {"load", load}, {"replay", replay},       {"append", append}, {"time", time_runs},
      {"fill", fill}, {"work", fill_with_work}, {"scan", scan},     {"compact", compact}};
  if (argc < 2 || !commands.contains(argv[1]))
    throw std::runtime_error("this is a part of tools/bench/run; bench.h lists its commands");
  std::signal(SIGPIPE, SIG_IGN);
  commands.at(argv[1])(parse(argv + 2));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "rollcall-bench: %s\n", error.what());
  return 1;
}
