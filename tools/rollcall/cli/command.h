// Commands as data, so that parsing, help and shell completion come from one description.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/os/spawn.h"
#include "net/api/operation.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {

struct Option {
  enum class Shape { kValue, kSwitch, kRepeated };

  std::string key;  // In the arguments. The flag is the same, with hyphens.
  std::string description;
  Shape shape = Shape::kValue;
  bool required = false;
  std::string positional;  // If it may also be given without its flag, its name in the help.
  std::string alias;       // Another flag for it, such as "--type".
  Words choices;           // For shells to complete.
};

struct Invocation {
  Home home;
  bool json = false;
  Json args = Json::object();  // Strings, as typed; true for a switch; a list if repeated.
  Words rest;                  // What follows "--", for a command that runs another.
  DaemonLink daemon{home};

  // The arguments that are named as the members of a described struct: a bool for a switch, a list
  // of texts for one that is repeated, and a text for any other.
  template <class Options>
  Options peek() const {
    return json_as<Options>(args);
  }
  // The same for those that the command handles itself. They are removed.
  template <class Options>
  Options take() {
    auto options = peek<Options>();
    for_each_member(options, [&](const char* name, const auto&) { args.erase(name); });
    return options;
  }
  // Sets the arguments that are not blank in `options`, and leaves the others as they were typed.
  template <class Options>
  void set(const Options& options) {
    args.update(as_json(options));
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Option> options;
  std::function<Result<int>(Invocation&)> run;  // Gives the exit code.
  bool takes_rest = false;
  bool never_fails = false;  // A harness runs it, and would take any exit code but 0 for an order.
  std::string group;         // Its heading in the help.

  Command& with(Option option);
  Option& option(std::string_view key);
};

// An error for which the exit code is 2.
Error bad_usage(std::string message);

// A command with an option for each argument of the operation. Its id is positional. Given
// `show`, it is whole: it runs as call_and_show.
Command command_for(std::string_view operation, std::string name, std::string summary,
                    std::string examples, const std::function<void(const Json&)>& show = {});

// Calls the operation with the invocation's arguments, and prints the reply: as it is with --json,
// and otherwise through `show`.
Result<int> call_and_show(Invocation& invocation, std::string_view operation,
                          const std::function<void(const Json&)>& show);

// Has a function of the reply's struct stand for one of its JSON.
template <class Reply>
std::function<void(const Json&)> showing(std::function<void(const Reply&)> show) {
  return [show = std::move(show)](const Json& reply) { show(json_as<Reply>(reply)); };
}

// Makes each time among the arguments absolute, so that it is in the caller's zone and not the
// daemon's.
Status resolve_times(Json& args);
Timestamp wall_time();

// In the order of the help. To add one, write define_NAME() in commands/NAME.cc, and list it.
// Making them all would slow a hook, so a name gives `only` that one, if there is one.
std::vector<Command> all_commands(std::string_view only = {});
// Whether `--help` lists it without --all.
bool is_everyday(const Command& command);

}  // namespace rollcall
