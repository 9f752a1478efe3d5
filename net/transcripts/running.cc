#include "net/transcripts/running.h"

#include <set>

#include "core/os/growing_file.h"
#include "core/os/processes.h"
#include "net/observers/terminal_candidates.h"

namespace rollcall {
namespace {

// It may be a script, after its interpreter and that one's flags.
bool runs_program(const Harness& harness, std::span<const std::string> words) {
  if (words.empty() || Path(words[0]).stem() == harness.program) return !words.empty();
  const auto script = std::ranges::find_if(
      words.subspan(1), [](const std::string& word) { return !word.starts_with('-'); });
  return Path(words[0]).filename().string().starts_with("node") && script != words.end() &&
         Path(*script).stem() == harness.program;
}

class ProcessSurvey {
 public:
  ProcessSurvey(const Harness& harness, const Path& account, const std::vector<Instance>& known)
      : harness_(harness), account_(account) {
    for (const Instance& instance : known) {
      const Profile& profile = *instance.profile;
      if (instance.imported_at && instance.closed() && profile.agent_id.empty())
        free_.push_back(&instance);
      for (const Process& process : {profile.process, profile.seat.front}) {
        if (liveness_of(process) != Liveness::kRunning) continue;
        taken_.insert(process.pid);
        if (const auto facts = inspect_process(process.pid)) terminals_.insert(facts->terminal);
      }
    }
    std::ranges::sort(free_, std::greater(), &Instance::created_at);
  }

  // The conversation that the process says it has or, if it may `guess`, the likeliest.
  const Instance* claim(int64_t pid, const ProcessFacts& facts, bool guess) {
    if (taken_.contains(pid)) return nullptr;
    const std::vector<std::string> words = command_line_of(pid);
    const std::string said = session_in_file(pid, facts);
    // A launcher and what it starts share a terminal.
    const bool is_program = runs_program(harness_, words) && terminal_of(pid, facts) &&
                            !terminals_.contains(facts.terminal);
    if (said.empty() && !is_program) return nullptr;
    const auto found = std::ranges::find_if(free_, [&](const Instance* instance) {
      const HarnessFacts& known = instance->profile->harness;
      if (!said.empty()) return said == known.session_id;
      if (!guess) return std::ranges::count(words, known.session_id) > 0;
      std::error_code missing;
      return std::filesystem::equivalent(folder_of(pid), known.cwd, missing) &&
             instance->last_heartbeat >= start_of(facts);
    });
    if (found == free_.end()) return nullptr;
    const Instance* instance = *found;
    free_.erase(found);
    taken_.insert(pid);
    terminals_.insert(facts.terminal);
    return instance;
  }

 private:
  // One that is older than the process was left by another with that pid.
  std::string session_in_file(int64_t pid, const ProcessFacts& facts) const {
    if (!harness_.transcripts.process_file) return {};
    const Path file = harness_.transcripts.process_file(account_, pid);
    const std::optional<FileStamp> stamp = stamp_of(file);
    if (!stamp || stamp->modified + std::chrono::seconds(1) < start_of(facts)) return {};
    return text_at(parse_stored(read_trimmed(file)), "sessionId");
  }

  const Harness& harness_;
  const Path& account_;
  std::vector<const Instance*> free_;  // The newest first.
  std::set<int64_t> taken_;
  std::set<int64_t> terminals_;
};

}  // namespace

std::map<InstanceId, TerminalCandidate> find_running(const Harness& harness, const Path& account,
                                                     const std::vector<Instance>& known,
                                                     const Redactor& redactor) {
  std::vector<std::pair<int64_t, ProcessFacts>> processes;
  for (const int64_t pid : all_processes()) {
    if (!is_own_process(pid) || !shares_pid_namespace(pid)) continue;
    if (auto facts = inspect_process(pid)) processes.emplace_back(pid, std::move(*facts));
  }
  std::ranges::sort(processes, std::greater(),
                    [](const auto& one) { return one.second.start_time; });
  ProcessSurvey survey(harness, account, known);
  std::map<InstanceId, TerminalCandidate> running;
  for (const bool guess : {false, true}) {
    for (const auto& [pid, facts] : processes) {
      const Instance* instance = survey.claim(pid, facts, guess);
      if (auto candidate =
              instance ? read_terminal_candidate(harness, pid, redactor) : std::nullopt)
        running.emplace(instance->id, std::move(*candidate));
    }
  }
  return running;
}

}  // namespace rollcall
