// One thing at a time, as fast as it goes: a synced append, a replay, a whole process.
#include <cstdio>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/bench/bench.h"

namespace rollcall::bench {
namespace {

std::string read_line(FILE* stream) {
  char line[1024];
  if (!fgets(line, sizeof line, stream)) throw std::runtime_error("the reply was cut short");
  return line;
}

uint64_t count_lines(std::string_view text) {
  uint64_t lines = 0;
  for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) ++lines;
  return lines;
}

}  // namespace

void append(const Arguments& args) {
  const int file = static_cast<int>(checked(
      open(args.text("file").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600), "open"));
  const std::string record(256, 'x');
  const double seconds = args.number("seconds");
  std::vector<double> latencies;
  const Stopwatch watch;
  while (watch.seconds() < seconds) {
    const Stopwatch one;
    write_all(file, record);
    checked(fdatasync(file), "fdatasync");
    latencies.push_back(one.seconds());
  }
  print_latencies(std::move(latencies), watch.seconds());
}

// Reads the whole log once or, given `seconds`, again and again for that long.
void replay(const Arguments& args) {
  const int server = connect_to_loopback(args.count("port"));
  FILE* stream = fdopen(server, "r");
  const bool once = !args.named.contains("seconds");
  const double seconds = once ? 0 : args.number("seconds");
  const Stopwatch watch;
  const auto is_over = [&] { return !once && watch.seconds() > seconds; };
  uint64_t events = 0;
  std::string chunk;
  do {
    write_all(server, "GET /v1/events HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " +
                          args.text("token") + "\r\n\r\n");
    const std::string status = read_line(stream);
    if (!status.starts_with("HTTP/1.1 200")) throw std::runtime_error("replay got " + status);
    while (read_line(stream) != "\r\n") continue;
    do {
      chunk.resize(std::stoul(read_line(stream), nullptr, 16));
      if (fread(chunk.data(), 1, chunk.size(), stream) != chunk.size())
        throw std::runtime_error("the reply was cut short");
      read_line(stream);
      events += count_lines(chunk);
    } while (!chunk.empty() && !is_over());
  } while (!once && !is_over());
  fmt::print(R"({{"count":{},"rate":{}}})", events, static_cast<double>(events) / watch.seconds());
}

void time_runs(const Arguments& args) {
  if (args.command.size() < 2) throw std::runtime_error("no command follows --");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, args.text("input").c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<double> latencies;
  const Stopwatch watch;
  for (uint64_t run = args.count("runs"); run > 0; --run) {
    const Stopwatch one;
    pid_t child = 0;
    int status =
        posix_spawn(&child, args.command[0], &files, nullptr, args.command.data(), environ);
    if (status == 0) checked(waitpid(child, &status, 0), "waitpid");
    if (status != 0) throw std::runtime_error(std::string(args.command[0]) + " failed");
    latencies.push_back(one.seconds());
  }
  posix_spawn_file_actions_destroy(&files);
  print_latencies(std::move(latencies), watch.seconds());
}

}  // namespace rollcall::bench
