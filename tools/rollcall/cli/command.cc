#include "tools/rollcall/cli/command.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "net/api/operations/get_instance_details.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct TypedTimes {
  std::string since;
  std::string until;
  std::string as_of;
  std::string tz;
};
BOOST_DESCRIBE_STRUCT(TypedTimes, (), (since, until, as_of, tz))

struct TypedId {
  std::string instance_id;
};
BOOST_DESCRIBE_STRUCT(TypedId, (), (instance_id))

// The daemon takes only whole ids for a write. A person may type the start of one, or of its hash.
Status complete_id(Invocation& invocation) {
  const std::string typed(trim(invocation.peek<TypedId>().instance_id));
  if (typed.empty() || InstanceId::parse(typed)) return ok();
  const auto found =
      TRY(invocation.daemon.ask<api::InstanceDetails>(api::get_instance_details(), {typed}));
  const InstanceId& id = found.instance.instance_id;
  if (!id.has_prefix(ascii_lower(typed)))
    return fail(Code::kNotFound, "This takes an id, and not a title. Did you mean {}?", id.text());
  invocation.set(TypedId{id.text()});
  return ok();
}

}  // namespace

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
                    std::string examples, const std::function<void(const Json&)>& show) {
  Command command{std::move(name), std::move(summary), std::move(examples)};
  if (show)
    command.run = [=](Invocation& invocation) {
      return call_and_show(invocation, operation, show);
    };
  for (const Field& field : operation_named(operation).arguments) {
    Option option{std::string(field.name), std::string(field.description), Option::Shape::kValue,
                  field.required};
    if (field.kind == Kind::kBoolean) option.shape = Option::Shape::kSwitch;
    if (field.kind == Kind::kTexts) option.shape = Option::Shape::kRepeated;
    if (field.kind == Kind::kChoice)
      option.description += fmt::format(" One of: {}.", fmt::join(field.choices, ", "));
    option.choices.assign(field.choices.begin(), field.choices.end());
    if (field.kind == Kind::kRecord) option.description += " As JSON.";
    if (field.name.starts_with("instance_id")) {
      option.positional = "ID";
      option.description = "An id, its last six characters, or the start of either.";
    }
    if (field.name == "instance_id" && operation_named(operation).access == Access::kRead) {
      option.positional = "HINT";
      option.description =
          "An id, its last six characters, the start of either, or words of a title.";
    }
    command.with(std::move(option));
  }
  return command;
}

Timestamp wall_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Status resolve_times(Json& args) {
  auto times = json_as<TypedTimes>(args);
  for (std::string* time : {&times.since, &times.until, &times.as_of}) {
    if (trim(*time).empty()) time->clear();
  }
  if (times.since.empty() && times.until.empty() && times.as_of.empty()) return ok();
  const std::array fields = {Field{"since", Kind::kTime}, Field{"until", Kind::kTime},
                             Field{"as_of", Kind::kTime}, Field{"tz"}};
  args.update(TRY(check_fields(fields, as_json(times), wall_time())));
  return ok();
}

Result<int> call_and_show(Invocation& invocation, std::string_view operation,
                          const std::function<void(const Json&)>& show) {
  TRY(resolve_times(invocation.args));
  if (operation_named(operation).access == Access::kWrite) TRY(complete_id(invocation));
  const std::string body = TRY(invocation.daemon.call(operation, invocation.args));
  if (invocation.json) {
    print_json(body);
  } else {
    show(parse_stored(body));
  }
  return 0;
}

// Declares and calls the function that a file in commands/ defines.
#define COMMAND(name)             \
  extern Command define_##name(); \
  if (only.empty() || only == #name) commands.emplace_back(define_##name()).group = group

std::vector<Command> all_commands(std::string_view only) {
  std::vector<Command> commands;
  const char* group = "Get started";
  COMMAND(setup);
  COMMAND(import);
  COMMAND(doctor);
  group = "See who needs you";
  COMMAND(ls);
  COMMAND(jump);
  COMMAND(show);
  COMMAND(ui);
  COMMAND(status);
  COMMAND(wait);
  group = "Get conversations back";
  COMMAND(resume);
  COMMAND(brief);
  group = "Find, read, cost and blame";
  COMMAND(search);
  COMMAND(read);
  COMMAND(usage);
  COMMAND(blame);
  COMMAND(recap);
  COMMAND(activity);
  COMMAND(log);
  group = "Keep things private";
  COMMAND(erase);
  group = "Prove a record";
  COMMAND(audit);
  COMMAND(export);
  COMMAND(verify);
  COMMAND(head);
  COMMAND(key);
  COMMAND(backup);
  group = "Run many machines, and send wakes";
  COMMAND(hosts);
  COMMAND(wake);
  COMMAND(swarm);
  group = "Report from your own programs";
  COMMAND(run);
  COMMAND(register);
  COMMAND(heartbeat);
  COMMAND(emit);
  COMMAND(checkpoint);
  COMMAND(close);
  group = "The daemon, and what harnesses call";
  COMMAND(start);
  COMMAND(stop);
  COMMAND(restart);
  COMMAND(hook);
  COMMAND(mcp);
  COMMAND(statusline);
  COMMAND(completion);
  return commands;
}

bool is_everyday(const Command& command) {
  constexpr auto kEveryday = std::to_array<std::string_view>(
      {"setup", "import", "doctor", "ls", "jump", "show", "ui", "resume", "search", "read", "usage",
       "blame", "recap", "erase"});
  return std::ranges::count(kEveryday, command.name) > 0;
}

}  // namespace rollcall
