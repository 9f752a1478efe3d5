#include "tools/rollcall/commands/ls/watch.h"

#include <csignal>
#include <cstdio>

#include "core/base/text.h"
#include "projections/registry/list_reply.h"
#include "tools/rollcall/commands/ls/asking.h"
#include "tools/rollcall/views/roll.h"
#include "tools/rollcall/views/screen.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kRefresh(1);
constexpr size_t kLinesAroundRows = 5;

volatile std::sig_atomic_t watch_interrupted = 0;

class Watcher {
 public:
  Watcher(Invocation& invocation, bool all) : invocation_(invocation), all_(all) {}

  Result<int> run() {
    take(TRY(list()));
    invocation_.daemon.set_patience(std::chrono::seconds(2));
    for (const int signal : {SIGINT, SIGTERM})
      std::signal(signal, [](int) { watch_interrupted = 1; });
    if (stdout_is_terminal() && !invocation_.json) screen_.emplace();
    while (true) {
      show();
      if (std::fflush(stdout) != 0) return 0;
      const std::vector<Key> keys = watch_interrupted == 0
                                        ? read_keys(screen_ && screen_->has_keys(), kRefresh)
                                        : std::vector<Key>();
      if (watch_interrupted != 0 || std::ranges::count(keys, Key::kQuit) > 0) return 0;
      for (const Key key : keys)
        key == Key::kEnter ? open_picked() : move(key == Key::kUp ? -1 : 1);
      if (keys.empty()) take(list());
    }
  }

 private:
  Result<std::string> list() {
    if (all_ || invocation_.json)
      return invocation_.daemon.call("list_instances", invocation_.args);
    return list_with_few_closed(invocation_.daemon, invocation_.args, 0);
  }

  void take(Result<std::string> reply) {
    reply_ = std::move(reply);
    rows_ = decode<InstanceList>(reply_ ? reply_.value() : "").instances;
    if (!all_) keep_open_and_lost(rows_);
    arrange(rows_);
    limits_ = reply_ && !invocation_.json ? limits_under_list(invocation_) : "";
  }

  // The pick stays with its agent when rows move. Until one is picked, it is the first row.
  size_t picked() const {
    const auto row = std::ranges::find(rows_, picked_id_, &InstanceReply::instance_id);
    return row == rows_.end() ? 0 : static_cast<size_t>(row - rows_.begin());
  }

  void move(int64_t step) {
    if (rows_.empty()) return;
    const int64_t row =
        std::clamp<int64_t>(static_cast<int64_t>(picked()) + step, 0, std::ssize(rows_) - 1);
    picked_id_ = rows_[static_cast<size_t>(row)].instance_id;
    outcome_.clear();
  }

  void open_picked() {
    if (rows_.empty()) return;
    const InstanceReply& row = rows_[picked()];
    const ShownAs shown = shown_as(row);
    const bool ended =
        shown == ShownAs::kLost || shown == ShownAs::kGone || shown == ShownAs::kClosed;
    picked_id_ = row.instance_id;
    Words command = {own_program(), ended ? "resume" : "jump", picked_id_.text(), "--home",
                     invocation_.home.root()};
    if (ended) command.emplace_back("--tmux");
    screen_.reset();
    std::fflush(stdout);
    outcome_ = run_for_last_line(command);
    screen_.emplace();
  }

  std::string frame() const {
    if (!reply_) return styled(reply_.error().message, Style::kBad) + '\n';
    if (rows_.empty()) return advice_for_empty_list(invocation_) + '\n';
    const bool picking = screen_ && screen_->has_keys();
    const size_t height = terminal_height();
    const size_t around = kLinesAroundRows + static_cast<size_t>(std::ranges::count(limits_, '\n'));
    const size_t count = std::min(rows_.size(), height > around ? height - around : rows_.size());
    const size_t first = picked() < count ? 0 : picked() + 1 - count;
    const auto start = rows_.begin() + static_cast<ptrdiff_t>(first);
    // Two columns are for the pick, and the last one is cleared with the rest of each line.
    const size_t margin = picking ? 3 : 1;
    const std::string table = instance_table({start, start + static_cast<ptrdiff_t>(count)},
                                             std::max(terminal_width(), margin) - margin);
    std::string text;
    std::string_view lines = table;
    for (size_t line = 0; !lines.empty(); ++line) {
      if (picking) text += line == picked() - first + 1 ? "› " : "  ";
      text.append(take_line(lines)) += '\n';
    }
    text += '\n' + instance_counts(rows_) +
            (count < rows_.size() ? fmt::format("; {} not shown\n", rows_.size() - count) : "\n");
    text += limits_;
    if (picking)
      text += styled(outcome_.empty() ? "↑↓ pick   Enter go there, or resume   q leave" : outcome_,
                     Style::kFaint);
    return text;
  }

  void show() const {
    if (invocation_.json)
      return print_json(reply_ ? reply_.value() : dump(reply_.error().to_json()));
    screen_ ? Screen::draw(frame()) : print_raw(frame() + '\n');
  }

  Invocation& invocation_;
  const bool all_;
  Result<std::string> reply_ = std::string();
  std::vector<InstanceReply> rows_;
  std::string limits_;
  InstanceId picked_id_;
  std::string outcome_;
  std::optional<Screen> screen_;
};

}  // namespace

Result<int> watch_roll(Invocation& invocation, bool all) { return Watcher(invocation, all).run(); }

}  // namespace rollcall
