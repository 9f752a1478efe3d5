#include "net/observers/unseen.h"

#include <map>
#include <set>

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/os/tmux.h"

namespace rollcall {
namespace {

constexpr Duration kPaceWhileUnseen(1400);
constexpr std::chrono::minutes kPersonIsThereFor(1);
// A harness that starts asks its terminal things, and the answers look like keys.
constexpr std::chrono::seconds kHarnessStartsWithin(20);

// Each is its server's pid and its id, which the next server will use again.
using PanesInFront = std::set<std::pair<std::string, std::string>>;

// A server that does not answer has nobody looking, so that nothing is missed.
PanesInFront panes_in_front(const std::string& socket, Timestamp now) {
  const Result<std::string> clients =
      run_tmux(socket, {"list-clients", "-F", "#{client_activity} #{pid} #{pane_id}"});
  PanesInFront panes;
  for (const std::string& row : split(clients ? clients.value() : "", '\n')) {
    std::vector<std::string> fields = split(row, ' ');
    fields.resize(3);
    const Timestamp active(std::chrono::seconds(parse_count(fields[0]).value_or(0)));
    if (now - active <= kPersonIsThereFor) panes.emplace(fields[1], fields[2]);
  }
  return panes;
}

Timestamp input_counts_after(const Instance& instance) {
  const bool is_starting = instance.turn_left.need == Need::kCutOff;
  return is_starting ? instance.state_since + kHarnessStartsWithin : instance.state_since;
}

}  // namespace

UnseenObserver::UnseenObserver(const Home& home, WritePath& writes,
                               const Dependencies& dependencies)
    : file_(home.looked()),
      writes_(writes),
      clock_(dependencies.clock),
      judged_(writes.ledger.state().last),
      worker_("unseen", Worker::Priority::kLow, dependencies.post) {
  const std::optional<uint64_t> saved = parse_count(read_trimmed(file_));
  if (saved && *saved <= judged_.value) {
    judged_ = Seq{*saved};
  } else {
    save_judged();
  }
}

void UnseenObserver::tick() {
  if (is_looking_ || !writes_.committer.admits()) return;
  const bool is_due = clock_.steady() >= next_look_;
  if (is_due) next_look_ = clock_.steady() + kPaceWhileUnseen;
  const State& state = writes_.ledger.state();
  const Seq settled = at_last_tick_;
  at_last_tick_ = state.last;
  std::vector<Subject> subjects;
  for (const Instance& instance : state.registry.unsettled()) {
    const TurnLeft& left = instance.turn_left;
    const Profile& profile = *instance.profile;
    const bool is_new = !left.unseen && left.need_seq > judged_ && left.need_seq <= settled &&
                        instance.is_attended();
    if (!is_new && !(left.unseen && is_due && profile.terminal)) continue;
    subjects.push_back({instance.id, left.need_seq, profile.terminal.value_or(Terminal()),
                        profile.seat.owner.pid, input_counts_after(instance)});
  }
  if (subjects.empty()) return;
  is_looking_ = true;
  worker_.run(
      [subjects = std::move(subjects), now = clock_.wall()]() -> Result<std::vector<Subject>> {
        return look_at(subjects, now);
      },
      [this, settled](const Result<std::vector<Subject>>& looked) {
        if (looked) return record(looked.value(), settled);
        is_looking_ = false;
      });
}

std::vector<UnseenObserver::Subject> UnseenObserver::look_at(std::vector<Subject> subjects,
                                                             Timestamp now) {
  std::map<std::string, PanesInFront> servers;
  for (Subject& subject : subjects) {
    subject.is_looked_at = last_input_at(subject.terminal.tty) > subject.input_counts_after;
    const std::optional<TmuxPane>& pane = subject.terminal.tmux;
    if (subject.is_looked_at || !pane) continue;
    if (!servers.contains(pane->socket)) servers[pane->socket] = panes_in_front(pane->socket, now);
    subject.is_looked_at =
        servers[pane->socket].contains({std::to_string(subject.tmux_pid), pane->pane});
  }
  return subjects;
}

// What the log refuses is found again by the next look.
void UnseenObserver::record(const std::vector<Subject>& subjects, Seq last) {
  std::vector<Draft> drafts;
  bool has_judged_any = false;
  for (const Subject& subject : subjects) {
    const Instance* instance = writes_.committer.ahead().find(subject.id);
    if (!instance || instance->turn_left.need_seq != subject.need_seq) continue;
    const bool is_unseen = instance->turn_left.unseen;
    has_judged_any |= !is_unseen;
    if (is_unseen && subject.is_looked_at) drafts.push_back({subject.id, events::Seen()});
    if (!is_unseen && !subject.is_looked_at) drafts.push_back({subject.id, events::Unseen()});
  }
  writes_.append(std::move(drafts), [this, last, has_judged_any](const Result<Seq>& synced) {
    is_looking_ = false;
    if (!synced || !has_judged_any) return;
    judged_ = last;
    save_judged();
  });
}

// If this is lost, a turn that was watched may be taken for unseen after a restart.
void UnseenObserver::save_judged() {
  worker_.submit([file = file_, text = std::to_string(judged_.value) + '\n'] {
    static_cast<void>(write_file(file, text));
  });
}

}  // namespace rollcall
