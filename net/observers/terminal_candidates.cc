#include "net/observers/terminal_candidates.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/harness/program.h"
#include "core/os/processes.h"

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

std::vector<TerminalCandidate> find_clients(const Harness& program, const TerminalSearch& search,
                                            const std::optional<TerminalCandidate>& server,
                                            const Redactor& redactor) {
  std::vector<TerminalCandidate> clients;
  for (const int64_t pid : own_processes()) {
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    if (!facts || !facts->name.starts_with(program.program) || facts->terminal == 0) continue;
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
  const std::optional<ProcessFacts> leader = inspect_process(facts->session);
  if (!tty || !leader) return candidate;

  candidate.seat.leader = identify_process(facts->session);
  // A console has no owner but the system.
  candidate.seat.owner =
      leader->parent > 1 ? identify_process(leader->parent) : candidate.seat.leader;
  candidate.terminal = {tty->name, pane_in(environment, candidate.seat.owner)};
  candidate.last_input = tty->last_input;
  return candidate;
}

std::vector<TerminalCandidate> find_terminal_candidates(const TerminalSearch& search,
                                                        const Redactor& redactor) {
  const Harness* program = find_harness(search.harness);
  if (!program) return {};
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
