#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/sheet.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {

Command define_show() {
  return command_for("get_instance_details", "show", "Show one instance",
                     "  rollcall show odin-PS-8f4a2b\n  rollcall show 8f4",
                     [](const Json& reply) { print_raw(instance_sheet(at(reply, "instance"))); });
}

}  // namespace rollcall
