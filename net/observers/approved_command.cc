#include "net/observers/approved_command.h"

#include "core/base/text.h"
#include "core/os/processes.h"
#include "core/redaction/redactor.h"

namespace rollcall {
namespace {

// Harnesses quote and wrap a command, each in its own way.
std::string letters_of(std::string_view text) {
  std::string letters;
  std::ranges::copy_if(text, std::back_inserter(letters),
                       [](unsigned char c) { return std::isalnum(c) != 0; });
  return letters;
}

}  // namespace

// A shell is given the whole command, and may then become its last part.
bool is_command_running(const std::string& command, const Process& harness, Timestamp since) {
  const std::string whole = letters_of(command);
  const std::string opening = letters_of(command.substr(0, command.find(kRedacted))).substr(0, 60);
  if (opening.empty() || liveness_of(harness) != Liveness::kRunning) return false;
  return std::ranges::any_of(descendants_of(harness.pid), [&](int64_t pid) {
    const std::optional<ProcessFacts> facts = inspect_process(pid);
    if (!facts || start_of(*facts) < since) return false;
    const std::string words = letters_of(join(command_line_of(pid), " "));
    return words.find(opening) != std::string::npos ||
           (words.size() > 3 && whole.find(words) != std::string::npos);
  });
}

}  // namespace rollcall
