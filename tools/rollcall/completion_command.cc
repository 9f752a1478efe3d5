#include "core/text.h"
#include "net/host/config.h"
#include "tools/rollcall/command.h"
#include "tools/rollcall/terminal.h"

namespace rollcall {
namespace {

std::string flags_of(const Command& command) {
  std::string flags = "--home --json --help";
  for (const Option& option : command.options) flags += ' ' + flag_name(option.key);
  return flags;
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + ' ';
    cases += fmt::format("      {}) words='{}' ;;\n", command.name, flags_of(command));
  }
  return fmt::format(R"(_rollcall() {{
  local i words='{}--home --json --help --version' typed=${{COMP_WORDS[COMP_CWORD]}}
  [[ ${{COMP_WORDS[COMP_CWORD - 1]}} == --home ]] && return
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${{COMP_WORDS[i]}} in
      --home) ((i++)); continue ;;
      -*) continue ;;
{}    esac
    [[ $typed == -* ]] || return 0
    break
  done
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _rollcall rollcall
)",
                     names, cases);
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += "    " + shell_quote(command.name + ':' + command.summary) + '\n';
    cases += fmt::format("    {}) compadd -- {} ;;\n", command.name, flags_of(command));
  }
  return fmt::format(R"(#compdef rollcall
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
elif [[ $PREFIX == -* ]]; then
  case $words[2] in
{}  esac
else
  _files
fi
)",
                     names, cases);
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string script = "complete -c rollcall -l home -r\ncomplete -c rollcall -l json\n";
  for (const Command& command : commands) {
    script += fmt::format("complete -c rollcall -f -n __fish_use_subcommand -a {} -d {}\n",
                          command.name, shell_quote(command.summary));
    for (const Option& option : command.options) {
      script += fmt::format(
          "complete -c rollcall -n '__fish_seen_subcommand_from {}' -l {} -d {}\n", command.name,
          flag_name(option.key).substr(2), shell_quote(option.description));
    }
  }
  return script;
}

Result<int> print_completion(Invocation& invocation) {
  const std::string shell = ascii_lower(trim(text_at(invocation.args, "shell")));
  const auto write = shell == "bash"   ? bash_completion
                     : shell == "zsh"  ? zsh_completion
                     : shell == "fish" ? fish_completion
                                       : nullptr;
  if (!write) return bad_usage("The shell must be bash, zsh or fish");
  print_raw(write(all_commands()));
  return 0;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Print a shell's completion script",
          "  source <(rollcall completion bash)",
          {{.key = "shell",
            .description = "bash, zsh or fish.",
            .required = true,
            .positional = "SHELL"}},
          print_completion};
}

}  // namespace rollcall
