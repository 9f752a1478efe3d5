#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/home/config.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// Each script takes the first word that is neither a flag nor the value of --home for the command,
// as the parser does, and offers no flag of ours after "--". It offers ids for the first operand of
// a command that takes one, and so counts the words that are not a flag or a flag's value.

std::vector<Option> common_options() {
  return {{"home", "Where the log is kept."},
          {"json", "Print the HTTP reply's body.", Option::Shape::kSwitch},
          {"help", "Show the options, with examples.", Option::Shape::kSwitch}};
}

std::string flags_of(const std::vector<Option>& options) {
  std::string flags;
  for (const Option& option : options) flags += ' ' + flag_name(option.key);
  return flags;
}

bool takes_id(const Command& command) {
  return std::ranges::any_of(command.options, [](const Option& option) {
    return option.positional == "ID" || option.positional == "HINT";
  });
}

std::string id_commands(const std::vector<Command>& commands) {
  Words names;
  for (const Command& command : commands) {
    if (takes_id(command)) names.push_back(command.name);
  }
  return join(names, "|");
}

// The flags of those commands that take no value.
std::string id_switches(const std::vector<Command>& commands, std::string_view separator) {
  std::set<std::string> flags;
  const auto add = [&](const std::vector<Option>& options) {
    for (const Option& option : options) {
      if (option.shape != Option::Shape::kSwitch) continue;
      flags.insert(flag_name(option.key));
      if (!option.alias.empty()) flags.insert(option.alias);
    }
  };
  add(common_options());
  for (const Command& command : commands) {
    if (takes_id(command)) add(command.options);
  }
  return join(Words(flags.begin(), flags.end()), separator);
}

// The arms of a `case` on the command and the word before the cursor, which set `values`.
std::string choice_cases(const std::vector<Command>& commands) {
  std::string cases;
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      if (option.choices.empty()) continue;
      cases += fmt::format("    '{} {}') values='{}' ;;\n", command.name,
                           option.positional.empty() ? flag_name(option.key) : command.name,
                           join(option.choices, " "));
    }
  }
  return cases;
}

std::string bash_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += ' ' + command.name;
    cases += fmt::format("    {}) words+='{}' ;;\n", command.name, flags_of(command.options));
  }
  return fmt::format(R"(_rollcall() {{
  local word command='' home='' operands=0 is_value=0 values='' typed=$2 words='{}'
  local -a before
  # COMP_WORDS would cut --home=DIR in three. Without -r, read keeps an escaped space in its word.
  read -a before <<<"${{COMP_LINE:0:COMP_POINT}}_"
  set -- "${{before[@]:1:${{#before[@]}}-2}}"
  while (($# > 0)); do
    word=$1
    shift
    case $word in
      --) return ;;
      --home) home=$1; shift || return 0 ;;
      --home=*) home=${{word#*=}} ;;
      -*=*|{}) ;;
      -*) is_value=1 ;;
      *) command=${{command:-$word}}; ((operands += !is_value, is_value = 0)) ;;
    esac
  done
  home=${{home//[\"\']/}}
  [[ $operands$is_value == 10 && ${{before[-1]}} != -* ]] && case $command in
    {}) values=$(command rollcall ls --ids ${{home:+"--home=${{home/#\~/$HOME}}"}} 2>/dev/null) ;;
  esac
  case "$command ${{before[-2]}}" in
{}  esac
  if [[ $values && $typed != -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$values" -- "$typed")
    return
  fi
  [[ ${{before[-1]}} == *=* || ($command && $typed != -*) ]] && return
  case $command in
    '') words+=' --version{}' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _rollcall rollcall
)",
                     flags_of(common_options()), id_switches(commands, "|"), id_commands(commands),
                     choice_cases(commands), names, cases);
}

std::string zsh_flags(const std::vector<Option>& options) {
  std::string flags;
  for (const Option& option : options)
    flags += ' ' + shell_quote(flag_name(option.key) + ':' + option.description);
  return flags;
}

std::string zsh_completion(const std::vector<Command>& commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += "    " + shell_quote(command.name + ':' + command.summary) + '\n';
    cases += fmt::format("    {}) flags+=({} ) ;;\n", command.name, zsh_flags(command.options));
  }
  return fmt::format(R"(#compdef rollcall
_rollcall() {{
  local i command home values operands=0 is_value=0
  local -a flags=({} ) names=(
{}  )
  for ((i = 2; i < CURRENT; i++)); do
    case $words[i] in
      --) shift $i words; ((CURRENT -= i)); _normal; return ;;
      --home) ((++i < CURRENT)) || {{ _files -/; return; }}; home=${{(Q)words[i]}} ;;
      --home=*) home=${{(Q)words[i]#*=}} ;;
      -*=*|{}) ;;
      -*) is_value=1 ;;
      *) command=${{command:-$words[i]}}; ((operands += !is_value, is_value = 0)) ;;
    esac
  done
  [[ $operands$is_value == 10 && $PREFIX != -* ]] && case $command in
    {}) values=$(command rollcall ls --ids ${{home:+--home=${{home/#\~/$HOME}}}} 2>/dev/null) ;;
  esac
  case $command in
    '') flags+=(--version) ;;
{}  esac
  case "$command $words[CURRENT-1]" in
{}  esac
  if compset -P 1 '--*='; then
    _files
  elif [[ $PREFIX == -* ]]; then
    _describe flag flags
  elif [[ -n $values ]]; then
    compadd $=values
  elif [[ -z $command ]]; then
    _describe command names
  else
    _files
  fi
}}
# Loaded from fpath, this file is the function's first call. Sourced, it has to register it.
if [[ $funcstack[1] == _rollcall ]]; then _rollcall "$@"; else compdef _rollcall rollcall; fi
)",
                     zsh_flags(common_options()), names, id_switches(commands, "|"),
                     id_commands(commands), cases, choice_cases(commands));
}

std::string fish_flags(std::string_view condition, const std::vector<Option>& options) {
  std::string lines;
  for (const Option& option : options) {
    lines += fmt::format(
        "complete -c rollcall{} -l {}{} -d {}\n", condition, flag_name(option.key).substr(2),
        option.shape == Option::Shape::kSwitch ? "" : " -r", shell_quote(option.description));
    if (option.choices.empty()) continue;
    lines +=
        fmt::format("complete -c rollcall{} {} -a '{}'\n", condition,
                    option.positional.empty() ? "-x -l " + flag_name(option.key).substr(2) : "-f",
                    join(option.choices, " "));
  }
  return lines;
}

std::string fish_completion(const std::vector<Command>& commands) {
  std::string script = R"(function __rollcall_command_is --argument-names name
    set -l words (commandline -opc)[2..]
    while string match -q -- '-*' "$words[1]"
        test "$words[1]" = --home; and set -e words[1]
        set -e words[1]
    end
    test "$words[1]" = "$name"
end
complete -c rollcall -n __rollcall_command_is -l version
)";
  script += fmt::format(R"(function __rollcall_ids
    set -l operands 0
    set -l flag
    set -l home
    for word in (commandline -opc)[2..]
        switch $word
            case '--home=*'
                set home $word
            case '-*=*' {}
            case '-*'
                set flag $word
            case '*'
                test "$flag" = --home; and set home --home=$word
                test -z "$flag"; and set operands (math $operands + 1)
                set flag
        end
    end
    test "$operands$flag" = 1; or return
    set -q home[1]; and set home (string replace -- '--home=~' --home=$HOME $home)
    command rollcall ls --ids $home 2>/dev/null
end
)",
                        id_switches(commands, " "));
  script += fish_flags("", common_options());
  for (const Command& command : commands) {
    script += fmt::format("complete -c rollcall -n __rollcall_command_is -f -a {} -d {}\n",
                          command.name, shell_quote(command.summary));
    script +=
        fish_flags(fmt::format(" -n '__rollcall_command_is {}'", command.name), command.options);
    if (takes_id(command))
      script += fmt::format(
          "complete -c rollcall -n '__rollcall_command_is {}' -f -a '(__rollcall_ids)'\n",
          command.name);
  }
  return script;
}

struct CompletionOptions {
  std::string shell;
};
BOOST_DESCRIBE_STRUCT(CompletionOptions, (), (shell))

Result<int> print_completion(Invocation& invocation) {
  const std::string shell = ascii_lower(trim(invocation.peek<CompletionOptions>().shell));
  const auto write = shell == "bash"   ? bash_completion
                     : shell == "zsh"  ? zsh_completion
                     : shell == "fish" ? fish_completion
                                       : nullptr;
  if (!write) return bad_usage("The shell must be bash, zsh or fish");
  print_raw(write(all_commands()));
  return 0;
}

}  // namespace

Command define_completion() {
  return {"completion",
          "Print a shell's completion script",
          "  source <(rollcall completion bash)\n  source <(rollcall completion zsh)\n"
          "  rollcall completion fish | source",
          {{.key = "shell",
            .description = "bash, zsh or fish.",
            .required = true,
            .positional = "SHELL",
            .choices = {"bash", "zsh", "fish"}}},
          print_completion};
}

}  // namespace rollcall
