#include "core/os/tmux.h"

#include <boost/algorithm/string/replace.hpp>

namespace rollcall {

Result<std::string> run_tmux(const std::string& socket, const Words& words,
                             const std::optional<Words>& environment, Duration timeout) {
  Words command = {"tmux", "-u"};
  if (!socket.empty()) command.insert(command.end(), {"-S", socket});
  for (const std::string& word : words) {
    command.push_back(word);
    if (word.ends_with(';')) command.back().insert(word.size() - 1, "\\");
  }
  Finished ran = TRY(run_command(command, timeout, {}, environment));
  if (ran.exit_code != 0) return fail(Code::kUnavailable, "tmux refused to {}", words[0]);
  return std::move(ran.output);
}

std::string socket_in(const std::string& variable) {
  return variable.substr(0, variable.rfind(',', variable.rfind(',') - 1));
}

std::string tmux_literal(std::string_view text) {
  return boost::replace_all_copy(std::string(text), "#", "##");
}

}  // namespace rollcall
