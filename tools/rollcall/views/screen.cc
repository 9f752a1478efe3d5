#include "tools/rollcall/views/screen.h"

#include <array>

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/text.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Screen::Screen()
    : has_keys_(tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &before_) == 0) {
  termios raw = before_;
  raw.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  print_raw("\x1b[?1049h\x1b[?25l\x1b[?7l");
}

Screen::~Screen() {
  if (has_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &before_);
  print_raw("\x1b[?7h\x1b[?25h\x1b[?1049l");
}

void Screen::draw(const std::string& frame) {
  std::string text = "\x1b[H";
  for (const char c : frame) c == '\n' ? text += "\x1b[K\n" : text += c;
  print_raw(text + "\x1b[J");
}

std::vector<Key> read_keys(bool listening, Duration patience) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (poll(&input, listening ? 1 : 0, static_cast<int>(patience.count())) <= 0) return {};
  std::array<char, 256> typed{};
  const ssize_t count = read(STDIN_FILENO, typed.data(), typed.size());
  if (count <= 0) return {Key::kQuit};
  std::vector<Key> keys;
  for (size_t i = 0; std::cmp_less(i, count); ++i) {
    const char arrow = i >= 2 && typed[i - 2] == '\x1b' ? typed[i] : '\0';
    if (arrow == 'A' || typed[i] == 'k') keys.push_back(Key::kUp);
    if (arrow == 'B' || typed[i] == 'j') keys.push_back(Key::kDown);
    if (typed[i] == '\n') keys.push_back(Key::kEnter);
    if (typed[i] == 'q') keys.push_back(Key::kQuit);
  }
  return keys;
}

// Into a file, since a tmux server that it starts would hold a pipe open.
std::string run_for_last_line(const Words& command) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  const int output = file ? fileno(file.get()) : -1;
  const Result<int> pid = spawn({.command = command, .output = output, .errors = output});
  if (!pid) return pid.error().message;
  waitpid(pid.value(), nullptr, 0);
  std::array<char, 8192> printed{};
  const ssize_t count = std::max<ssize_t>(pread(output, printed.data(), printed.size(), 0), 0);
  const std::vector<std::string> lines = split({printed.data(), static_cast<size_t>(count)}, '\n');
  return lines.empty() ? "" : lines.back();
}

}  // namespace rollcall
