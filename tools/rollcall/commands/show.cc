#include "net/api/operations/get_instance_details.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/sheet.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Command define_show() {
  const auto show = [](const api::InstanceDetails& reply) {
    print_raw(instance_sheet(reply.instance));
  };
  return command_for("get_instance_details", "show", "Show all that is known of one conversation",
                     "  rollcall show odin-PS-8f4a2b\n  rollcall show 8f4",
                     showing<api::InstanceDetails>(show));
}

}  // namespace rollcall
