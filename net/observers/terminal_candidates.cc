#include "net/observers/terminal_candidates.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/harness/program.h"
#include "core/os/processes.h"
#include "core/os/sandbox.h"

namespace rollcall {
namespace {

// A client whose conversation has just spoken has drawn something since.
constexpr std::chrono::seconds kLongestQuiet(30);

// The variable is inherited by an emulator that was started in tmux, so its server must own the
// terminal.
std::optional<TmuxPane> pane_in(Environment& environment, const Process& owner) {
  const std::string& tmux = environment["TMUX"];
  const size_t pid = tmux.rfind(fmt::format(",{},", owner.pid));
  if (pid == std::string::npos) return std::nullopt;
  return TmuxPane{tmux.substr(0, pid), shorten(environment["TMUX_PANE"], 16)};
}

HarnessLaunch launch_of(const Harness& program, int64_t pid, const HarnessLaunch& whole,
                        const Redactor& redactor) {
  const auto has_secret = [&](const std::string& text) { return redactor.redact(text) != text; };
  const Path folder = folder_of(pid);
  const Locate locate = [&](const std::string& path) -> std::optional<std::string> {
    std::error_code missing;
    const Path real = std::filesystem::canonical(folder / path, missing);
    return missing ? std::nullopt : std::optional(real.string());
  };
  HarnessLaunch launch = allowed_of(program, whole, locate);
  // Once more, to drop a flag that is left with no value.
  for (std::string& word : launch.args) {
    if (has_secret(word)) word = "\n";
  }
  std::erase_if(launch.env, [&](const auto& variable) { return has_secret(variable.second); });
  return allowed_of(program, launch, locate);
}

bool names_session(const Harness& program, std::span<const std::string> words,
                   const std::string& session_id) {
  return std::ranges::count(words, program.resume_word) > 0 && !session_id.empty() &&
         std::ranges::count(words, session_id) > 0;
}

bool is_at_work_in(const Harness& program, int64_t pid, const ProcessFacts& facts,
                   const Path& folder) {
  const std::optional<TerminalFacts> tty = terminal_of(pid, facts);
  const Path own = folder_of(pid) / value_of_flag(command_line_of(pid), program.folder_flags);
  std::error_code missing;
  return tty && std::filesystem::equivalent(own, folder, missing) &&
         std::chrono::system_clock::now() - std::max(tty->last_input, tty->last_output) <
             kLongestQuiet;
}

// Where its terminal is, and the processes that hold that.
void note_terminal(const std::optional<TerminalFacts>& tty, const ProcessFacts& facts,
                   Environment environment, TerminalCandidate& candidate) {
  const std::optional<ProcessFacts> leader = inspect_process(facts.session);
  if (!tty || !leader) return;
  candidate.seat.leader = identify_process(facts.session);
  // A console has no owner but the system.
  candidate.seat.owner =
      leader->parent > 1 ? identify_process(leader->parent) : candidate.seat.leader;
  candidate.terminal = {tty->name, pane_in(environment, candidate.seat.owner)};
  candidate.last_input = tty->last_input;
}

// Its environment could name any tmux socket, so its terminal is that of what started the sandbox.
std::optional<TerminalCandidate> read_sandboxed_candidate(const Harness& program, int64_t pid,
                                                          const Redactor& redactor) {
  const std::optional<ProcessFacts> facts = inspect_process(pid);
  if (!facts) return std::nullopt;
  std::vector<std::string> words = command_line_of(pid);
  const bool has_terminal = seems_to_use_terminal(pid, *facts);
  TerminalCandidate candidate{.seat = {.front = identify_process(pid),
                                       .one_shot = program.is_one_shot(words, has_terminal)},
                              .started = start_of(*facts)};
  for (std::string& word : words) {
    if (redactor.redact(word) != word) word = "\n";
  }
  candidate.launch = allowed_in_sandbox(program, {words});
  const int64_t starter = starter_of_sandbox(pid);
  if (const std::optional<ProcessFacts> outside = inspect_process(starter); outside && has_terminal)
    note_terminal(terminal_of(starter, *outside), *outside, environment_of(starter), candidate);
  return candidate;
}

std::vector<TerminalCandidate> find_in_sandbox(const Harness& program, const TerminalSearch& search,
                                               const Redactor& redactor) {
  const std::optional<Enclosure> sandbox = Enclosure::around(search.process.pid);
  if (!sandbox || liveness_of(search.process) != Liveness::kRunning) return {};
  std::vector<TerminalCandidate> found;
  const auto add_if_in_front = [&](int64_t pid, bool is_certain) {
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    std::optional<TerminalCandidate> one = read_sandboxed_candidate(program, pid, redactor);
    if (!facts || !one) return;
    const bool needs_no_terminal =
        pid == search.process.pid && (!search.process.shared || one->seat.one_shot);
    if (!needs_no_terminal && !seems_to_use_terminal(pid, *facts)) return;
    one->certain = is_certain;
    found.push_back(std::move(*one));
  };
  add_if_in_front(search.process.pid, true);
  if (!found.empty() || !program.has_clients) return found;
  for (const int64_t pid : all_processes()) {
    if (inspect_process(pid).value_or(ProcessFacts()).name.starts_with(program.program) &&
        sandbox->holds(pid))
      add_if_in_front(pid, names_session(program, command_line_of(pid), search.session_id));
  }
  return found;
}

std::vector<TerminalCandidate> find_clients(const Harness& program, const TerminalSearch& search,
                                            const std::optional<TerminalCandidate>& server,
                                            const Redactor& redactor) {
  std::vector<TerminalCandidate> clients;
  for (const int64_t pid : all_processes()) {
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    if (!facts || !facts->name.starts_with(program.program) || facts->terminal == 0) continue;
    if (!is_own_process(pid) || !shares_pid_namespace(pid)) continue;
    const bool named = names_session(program, command_line_of(pid), search.session_id);
    if (!named && !(server && is_at_work_in(program, pid, *facts, search.cwd))) continue;
    std::optional<TerminalCandidate> client = read_terminal_candidate(program, pid, redactor);
    if (!client || !client->terminal || client->seat.one_shot) continue;
    client->certain = named;
    // Each account folder has a server of its own.
    if (named || client->launch.env == server->launch.env) clients.push_back(std::move(*client));
  }
  return clients;
}

}  // namespace

std::optional<TerminalCandidate> read_terminal_candidate(const Harness& program, int64_t pid,
                                                         const Redactor& redactor) {
  const std::optional<ProcessFacts> facts = inspect_process(pid);
  if (!facts) return std::nullopt;
  const std::vector<std::string> words = command_line_of(pid);
  Environment environment = environment_of(pid);
  TerminalCandidate candidate{.seat = {identify_process(pid)},
                              .launch = launch_of(program, pid, {words, environment}, redactor),
                              .resumes = environment["ROLLCALL_RESUME"],
                              .started = start_of(*facts)};
  const std::optional<TerminalFacts> tty = terminal_of(pid, *facts);
  candidate.seat.one_shot = program.is_one_shot(words, tty.has_value());
  note_terminal(tty, *facts, std::move(environment), candidate);
  return candidate;
}

std::vector<TerminalCandidate> find_terminal_candidates(const TerminalSearch& search,
                                                        const Redactor& redactor) {
  const Harness* program = find_harness(search.harness);
  if (!program) return {};
  if (search.is_in_sandbox) return find_in_sandbox(*program, search, redactor);
  std::optional<TerminalCandidate> reporter =
      liveness_of(search.process) == Liveness::kRunning
          ? read_terminal_candidate(*program, search.process.pid, redactor)
          : std::nullopt;
  if (reporter && (!search.process.shared || reporter->terminal || reporter->seat.one_shot)) {
    reporter->certain = true;
    return {*reporter};
  }
  return program->has_clients ? find_clients(*program, search, reporter, redactor)
                              : std::vector<TerminalCandidate>();
}

}  // namespace rollcall
