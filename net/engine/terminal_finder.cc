#include "net/engine/terminal_finder.h"

#include <thread>

#include <spdlog/spdlog.h>

namespace rollcall {
namespace {

constexpr std::chrono::seconds kLongestSearch(2);
constexpr size_t kMostSearchThreads = 256;

std::vector<TerminalCandidate> search_with(const FindTerminals& find, const TerminalSearch& search,
                                           const Redactor& redactor) try {
  return find(search, redactor);
} catch (const std::exception& error) {
  spdlog::warn("A conversation's terminal could not be looked for: {}", error.what());
  return {};
}

}  // namespace

TerminalFinder::TerminalFinder(const Dependencies& dependencies, Redactor redactor)
    : dependencies_(dependencies), redactor_(std::move(redactor)) {
  outbox_->post = dependencies.post;
}

TerminalFinder::~TerminalFinder() {
  const std::scoped_lock lock(outbox_->mutex);
  outbox_->post = nullptr;
}

void TerminalFinder::find(const TerminalSearch& search, Found found) {
  const uint64_t number = ++last_number_;
  searches_[number] = {dependencies_.clock.steady(), std::move(found)};
  if (threads_ == kMostSearchThreads) return;  // It will be given up.
  ++threads_;
  std::thread([this, number, search, find = dependencies_.find_terminals, redactor = redactor_,
               outbox = outbox_] {
    const std::vector<TerminalCandidate> candidates = search_with(find, search, redactor);
    const std::scoped_lock lock(outbox->mutex);
    if (!outbox->post) return;
    outbox->post([this, number, candidates] {
      --threads_;
      answer(number, candidates);
    });
  }).detach();
}

void TerminalFinder::answer(uint64_t number, std::vector<TerminalCandidate> candidates) {
  if (const auto search = searches_.extract(number)) search.mapped().found(std::move(candidates));
}

void TerminalFinder::tick() {
  const Monotonic overdue = dependencies_.clock.steady() - kLongestSearch;
  while (!searches_.empty() && searches_.begin()->second.begun < overdue) {
    spdlog::warn("A conversation goes on without its terminal, which took too long to find");
    answer(searches_.begin()->first, {});
  }
}

}  // namespace rollcall
