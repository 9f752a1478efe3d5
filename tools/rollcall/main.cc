#include <algorithm>
#include <cstdio>

#include <CLI/CLI.hpp>

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/home/config.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/roll.h"
#include "tools/rollcall/views/terminal.h"
#include "tools/rollcall/views/wording.h"

namespace rollcall {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

// What the command line said.
struct Parsed {
  const Command* command = nullptr;
  std::string home;
  bool json = false;
  Json args = Json::object();
  Words rest;
};

void add_option(CLI::App& app, const Option& option, Json& args) {
  const std::string flags =
      flag_name(option.key) + (option.alias.empty() ? "" : "," + option.alias);
  const std::string description =
      in_peoples_words(option.description) + (option.required ? " Required." : "");
  const auto store = [&args, &option](const std::string& typed) {
    if (args.contains(option.key))
      throw CLI::ValidationError(flag_name(option.key) + " is given twice");
    args[option.key] = typed;
  };
  if (option.shape == Option::Shape::kSwitch) {
    app.add_flag_function(
        flags, [&args, &option](int64_t on) { args[option.key] = on > 0; }, description);
  } else if (option.shape == Option::Shape::kRepeated && !option.positional.empty()) {
    app.add_option_function<Words>(
        option.positional, [&args, &option](const Words& typed) { args[option.key] = typed; },
        description);
  } else if (option.shape == Option::Shape::kRepeated) {
    const auto store_all = [&args, &option](const Words& typed) {
      // One value in brackets is the whole list, as JSON.
      const bool is_list = typed.size() == 1 && parse_stored(typed[0]).is_array();
      args[option.key] = is_list ? Json(typed[0]) : Json(typed);
    };
    app.add_option_function<Words>(flags, store_all, description + " May be repeated.")
        ->allow_extra_args(false);
  } else if (option.positional.empty()) {
    app.add_option_function<std::string>(flags, store, description);
  } else if (option.positional == "HINT") {
    // Words of a title need no quotes.
    app.add_option_function<Words>(
        option.positional, [store](const Words& typed) { store(join(typed, " ")); }, description);
    app.add_option_function<std::string>(flags, store)->group("");
  } else {
    app.add_option_function<std::string>(option.positional, store, description);
    app.add_option_function<std::string>(flags, store)->group("");
  }
}

void add_command(CLI::App& app, const Command& command, Parsed& parsed) {
  CLI::App& sub = *app.add_subcommand(command.name, command.summary)->group(command.group);
  sub.footer("Every command also takes --home DIR and --json.\n\nExamples:\n" + command.examples);
  for (const Option& option : command.options) add_option(sub, option, parsed.args);
  sub.final_callback([&command, &parsed] {
    parsed.command = &command;
    for (const Option& option : command.options) {
      if (!option.required || parsed.args.contains(option.key)) continue;
      throw CLI::RequiredError(option.positional.empty() ? flag_name(option.key)
                                                         : option.positional);
    }
  });
}

// The first word that is neither a global flag nor its value.
std::string command_name(const Words& words) {
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--home") {
      ++i;
    } else if (!words[i].starts_with('-')) {
      return words[i];
    }
  }
  return {};
}

// An exit code, if parsing is all there is to do.
std::optional<int> parse(Words words, const std::vector<Command>& commands, Parsed& parsed) {
  CLI::App app("Who is here, what did they do, and how do I get one back?", "rollcall");
  app.set_version_flag("--version", fmt::format("rollcall {}", version()));
  app.add_option("--home", parsed.home, "Where the log is kept (default ~/.local/state/rollcall)");
  app.add_flag("--json", parsed.json, "Print the HTTP reply's body");
  app.fallthrough()->require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return fmt::format("rollcall: {}\nRun with --help for the options.\n", printable(error.what()));
  });

  const std::string name = command_name(words);
  const auto named = std::ranges::find(commands, name, &Command::name);
  if (named == commands.end() && !name.empty() && name != "help") {
    warn(name == "restore" || name == "repair"
             ? fmt::format("That is a command of the daemon's: rollcalld {}", name)
             : fmt::format("'{}' is not a command; `rollcall help --all` lists them", name));
    return kBadUsage;
  }
  if (named == commands.end()) {
    const bool wants_all = std::erase(words, "--all") > 0;
    for (const Command& command : commands) {
      if (wants_all || is_everyday(command)) add_command(app, command, parsed);
    }
    if (!wants_all)
      app.footer(
          "`rollcall help --all` lists every command, and `rollcall help COMMAND` explains one.");
  } else {
    add_command(app, *named, parsed);
  }
  if (const auto dashes = std::ranges::find(words, "--");
      named != commands.end() && named->takes_rest && dashes != words.end()) {
    parsed.rest.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (named != commands.end() && named->takes_rest && parsed.rest.empty() &&
      std::ranges::count(words, "--help") + std::ranges::count(words, "-h") == 0) {
    warn(fmt::format("Name a program after --, as in: rollcall {} -- make test", name));
    return kBadUsage;
  }
  if (name == "help") words = {"--help"};
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  if (parsed.command) return std::nullopt;
  fmt::print(stderr, "{}", app.help());
  return kBadUsage;
}

int report_failure(const Error& error, bool json) {
  if (json) print_json(dump(error.to_json()));
  std::string message = in_peoples_words(error.message);
  if (has(error.details, "searched_for")) message += ": " + text_at(error.details, "searched_for");
  if (has(error.details, "hint")) message += ". " + text_at(error.details, "hint");
  warn(message);
  const auto matches = json_as<std::vector<InstanceReply>>(at(error.details, "matches"));
  if (!json && !matches.empty())
    fmt::print(stderr, "{}", instance_table(matches, terminal_width()));
  return flag_at(error.details, "usage") ? kBadUsage : kFailed;
}

int run_command_line(const Words& words, const std::vector<Command>& commands) {
  Parsed parsed;
  if (const std::optional<int> code = parse(words, commands, parsed)) return *code;
  const Result<int> code = [&]() -> Result<int> {
    Invocation invocation{TRY(Home::locate(parsed.home)), parsed.json, parsed.args, parsed.rest};
    return parsed.command->run(invocation);
  }();
  if (!code) return report_failure(code.error(), parsed.json && !parsed.command->never_fails);
  if (std::fflush(stdout) != 0 || std::ferror(stdout))
    return report_failure(system_failure("write the output"), false);
  return code.value();
}

int run(Words words) {
  if (words == Words{"help", "all"}) words[1] = "--all";
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  std::vector<Command> commands = all_commands(command_name(words));
  if (commands.empty()) commands = all_commands();
  const auto named = std::ranges::find(commands, command_name(words), &Command::name);
  int code = kFailed;
  try {
    code = run_command_line(words, commands);
  } catch (const std::exception& error) {
    warn(error.what());
  }
  return named != commands.end() && named->never_fails ? 0 : code;
}

}  // namespace
}  // namespace rollcall

int main(int argc, char** argv) { return rollcall::run({argv + 1, argv + argc}); }
