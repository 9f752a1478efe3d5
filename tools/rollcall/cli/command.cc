#include "tools/rollcall/cli/command.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Json Invocation::take(const std::string& key) {
  Json value = at(args, key);
  args.erase(key);
  return value;
}

Command& Command::with(Option option) {
  options.push_back(std::move(option));
  return *this;
}

Option& Command::option(std::string_view key) {
  return *std::ranges::find(options, key, &Option::key);
}

Error bad_usage(std::string message) {
  return {Code::kInvalidArgument, std::move(message), {{"usage", true}}};
}

Command command_for(std::string_view operation, std::string name, std::string summary,
                    std::string examples) {
  Command command{std::move(name), std::move(summary), std::move(examples)};
  for (const Field& field : operation_named(operation).arguments) {
    Option option{std::string(field.name), std::string(field.description), Option::Shape::kValue,
                  field.required};
    if (field.kind == Kind::kBoolean) option.shape = Option::Shape::kSwitch;
    if (field.kind == Kind::kTexts) option.shape = Option::Shape::kRepeated;
    if (field.kind == Kind::kChoice)
      option.description += fmt::format(" One of: {}.", fmt::join(field.choices, ", "));
    option.choices.assign(field.choices.begin(), field.choices.end());
    if (field.kind == Kind::kRecord) option.description += " As JSON.";
    if (field.name.starts_with("instance_id")) option.positional = "ID";
    command.with(std::move(option));
  }
  return command;
}

Timestamp wall_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Status resolve_times(Json& args) {
  const Timestamp now = wall_time();
  for (const char* key : {"since", "until", "as_of"}) {
    if (trim(text_at(args, key)).empty()) continue;
    const Field field{key, Kind::kTime};
    const Field zone{"tz"};
    args[key] = TRY(check_fields(std::array{field, zone}, pick(args, {key, "tz"}), now))[key];
  }
  return ok();
}

Result<int> call_and_show(Invocation& invocation, std::string_view operation,
                          const std::function<void(const Json&)>& show) {
  TRY(resolve_times(invocation.args));
  const std::string body = TRY(invocation.daemon.call(operation, invocation.args));
  invocation.json ? print_json(body) : show(parse_stored(body));
  return 0;
}

std::function<Result<int>(Invocation&)> showing(std::string_view operation,
                                                std::function<void(const Json&)> show) {
  return [operation, show = std::move(show)](Invocation& invocation) {
    return call_and_show(invocation, operation, show);
  };
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto part : {instance_commands, history_commands, harness_commands, wake_commands,
                          proof_commands, status_commands, daemon_commands}) {
    std::ranges::move(part(), std::back_inserter(commands));
  }
  return commands;
}

}  // namespace rollcall
