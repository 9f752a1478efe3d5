#include "tools/rollcall/agent/base_report.h"

#include <unistd.h>

#include "core/base/text.h"
#include "core/home/config.h"
#include "core/os/processes.h"
#include "core/os/spawn.h"
#include "net/api/address.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// Whether a shell's line has more than one command, outside single quotes. A fallback after || does
// not count.
bool has_several_commands(std::string_view line) {
  bool is_quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '\'') is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (line[i] == ';' || line[i] == '&' || line[i] == '\n') return true;
    if (line[i] == '\\') ++i;
  }
  return false;
}

bool is_go_between(int64_t pid, const ProcessFacts& facts) {
  if (facts.name == "timeout") return true;
  if (!is_shell(facts)) return false;
  const std::vector<std::string> words = command_line_of(pid);
  return words.size() >= 3 && words[1].starts_with('-') && words[1].ends_with('c') &&
         !has_several_commands(words[2]);
}

}  // namespace

int64_t harness_pid() {
  int64_t pid = getppid();
  for (auto facts = inspect_process(pid); facts && facts->parent > 1 && is_go_between(pid, *facts);
       facts = inspect_process(pid)) {
    pid = facts->parent;
  }
  return pid;
}

Path current_folder() {
  std::error_code deleted;
  return std::filesystem::current_path(deleted);
}

bool is_excluded_here(const Exclusion& exclusion, const Path& path) {
  // Claude Code, Gemini CLI and Cursor all set this.
  return is_excluded_on_disk(exclusion, path) ||
         is_excluded_on_disk(exclusion, variable("CLAUDE_PROJECT_DIR"));
}

Exclusion exclusion_in(const Home& home) {
  const Result<Config> config = Config::load(home);
  if (config) return config.value().exclusion;
  std::string text = read_trimmed(home.config());
  text.erase(0, ascii_lower(text).find("exclude"));
  std::ranges::replace(text, '\'', '"');
  Words folders;
  for (const std::string& piece : split(text, '"')) {
    const std::string folder = piece.substr(0, piece.find('*'));
    if (folder.find('/') == std::string::npos) continue;
    folders.push_back(Exclusion::of({folder}) ? folder : "~/" + folder);
  }
  const Result<Exclusion> guessed = Exclusion::of(folders);
  return guessed ? guessed.value() : Exclusion();
}

Envelope Envelope::read(const Home& home) {
  const auto read = [](const char* name) { return variable(name); };
  Result<std::optional<Address>> address = read_envelope(read, {});
  // Most agents need nothing from config.toml, so it is read only if the built-in ways will not do.
  if (const Result<Config> config = address ? Config() : Config::load(home); !address && config) {
    address = read_envelope(
        read, {config.value().wake.adapter_names(), config.value().wake.allowed_hosts});
  }
  if (address) return address.value() ? Envelope{address.value()->as_given()} : Envelope();
  warn(address.error().message + ". This conversation is recorded, but cannot be woken.");
  return {.unroutable = true};
}

void Envelope::add_to(Report& report) const {
  report.address = address;
  report.unroutable = unroutable;
}

bool warn_if_refused(const Report& report, bool is_unroutable) {
  if (report.address.type.empty() || !is_unroutable) return false;
  warn(
      "The daemon cannot deliver to ROLLCALL_INSTANCE_ADDRESS, so this conversation cannot be "
      "woken. "
      "If config.toml has changed, run `rollcall restart`.");
  return true;
}

Report base_report(Report::Source source, HarnessFacts harness, const Workplace& workplace,
                   int64_t pid, bool shared_process) {
  Report report;
  report.source = source;
  report.harness = std::move(harness);
  report.project = workplace.project;
  report.git = workplace.git;
  if (pid > 0) report.process = {.pid = pid, .shared = shared_process};
  // A shared process hands every conversation the environment of the first.
  if (shared_process) return report;
  report.identity = shorten(identity_variable(), 128);
  if (source != Report::Source::kStatusline)
    report.resumes = shorten(variable("ROLLCALL_RESUME"), 256);
  return report;
}

}  // namespace rollcall
