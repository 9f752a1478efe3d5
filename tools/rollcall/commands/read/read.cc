#include "core/base/text.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/operations/mark_seen.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/commands/history/asking.h"
#include "tools/rollcall/commands/read/pages.h"
#include "tools/rollcall/views/pager.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr size_t kWidestText = 100;

struct ReadOptions {
  bool markdown = false;
  bool tools = false;
  std::string at;
};
BOOST_DESCRIBE_STRUCT(ReadOptions, (), (markdown, tools, at))

struct ReadFrom {
  std::string host;
};
BOOST_DESCRIBE_STRUCT(ReadFrom, (), (host))

Lines head_of(const Layout& layout, const InstanceReply& instance) {
  Lines lines = layout.title(instance.title.empty() ? instance.instance_id.text() : instance.title);
  Words facts = {instance.instance_id.text(), instance.project,
                 instance.git ? instance.git->branch : "", instance.harness.name, instance.model};
  std::erase(facts, "");
  append_apart(lines, layout.note(join(facts, ", ")));
  lines.emplace_back();
  return lines;
}

Result<int> read_conversation(Invocation& invocation) {
  const auto options = invocation.take<ReadOptions>();
  const std::string place(trim(options.at));
  if (options.markdown && invocation.json)
    return bad_usage("Choose --markdown or --json, not both");
  if (!place.empty() && !parse_count(place))
    return bad_usage("--at takes an event's seq, as `rollcall search` gives it");
  DaemonLink& daemon = invocation.daemon;
  const std::string host = invocation.peek<ReadFrom>().host;
  const InstanceReply instance =
      json_as<api::InstanceDetails>(
          TRY(ask_history(daemon, "get_instance_details", invocation.args)))
          .instance;
  if (invocation.json) {
    print_json(encode(TRY(fetch_conversation(daemon, instance.instance_id, host))));
    return 0;
  }
  const std::unique_ptr<Layout> layout =
      options.markdown ? markdown_layout()
                       : terminal_layout(std::min(terminal_width(), kWidestText));
  const Lines head = head_of(*layout, instance);
  const SetOut body =
      TRY(set_out({daemon, options.tools, place}, *layout, instance.instance_id, host));
  if (!place.empty() && !body.line_of_place)
    warn(fmt::format("Event {} is not among its passages, so it is shown from the top.", place));
  const std::string text = join(head, "\n") + '\n' + join(body.lines, "\n") + '\n';
  if (options.markdown || !stdout_is_terminal()) {
    print_raw(text);
    return 0;
  }
  if (instance.needs_you == Need::kDone && host.empty()) {
    const Result<std::string> marked = daemon.call(api::mark_seen(), {instance.instance_id.text()});
    if (!marked) warn("It could not be marked as seen. " + marked.error().message);
  }
  return show_in_pager(text, body.line_of_place ? head.size() + *body.line_of_place + 1 : 0);
}

}  // namespace

Command define_read() {
  Command command =
      command_for("get_instance_details", "read", "Read a conversation, or save it to share",
                  "  rollcall read 8f4a2b\n  rollcall read billing --tools\n  rollcall read 8f4a2b "
                  "--markdown > billing.md");
  std::erase_if(command.options,
                [](const Option& option) { return option.key == "as_of" || option.key == "tz"; });
  command
      .with({"markdown", "Print Markdown to share. It has no links, images or HTML.",
             Option::Shape::kSwitch})
      .with({"tools", "List every tool call.", Option::Shape::kSwitch})
      .with({"at", "Open the pager at the event with this seq."})
      .run = read_conversation;
  return command;
}

}  // namespace rollcall
