#include "core/os/progress.h"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

namespace rollcall {
namespace {

constexpr std::chrono::milliseconds kRedraw(200);

}  // namespace

Progress::Progress(std::string label, uint64_t total)
    : label_(std::move(label)),
      total_(total),
      on_terminal_(isatty(STDERR_FILENO) == 1),
      next_(std::chrono::steady_clock::now() + kRedraw) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

void Progress::reach(uint64_t done) {
  if (!on_terminal_ || std::chrono::steady_clock::now() < next_) return;
  next_ = std::chrono::steady_clock::now() + kRedraw;
  shown_ = true;
  const std::string share =
      total_ > 0 ? fmt::format(" of {} ({}%)", total_, done * 100 / total_) : "";
  std::fputs(fmt::format("\r{}: {}{}\x1b[K", label_, done, share).c_str(), stderr);
}

}  // namespace rollcall
