#include "core/base/text.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct UiOptions {
  bool no_open = false;
};
BOOST_DESCRIBE_STRUCT(UiOptions, (), (no_open))

struct DashboardAddress {
  std::string url;
};
BOOST_DESCRIBE_STRUCT(DashboardAddress, (), (url))

// The token is in the fragment, which a browser sends to no server.
Result<int> open_dashboard(Invocation& invocation) {
  const Home& home = invocation.home;
  TRY(invocation.daemon.call("live"));
  const std::string url =
      fmt::format("{}/#token={}", read_trimmed(home.endpoint()), read_trimmed(home.read_token()));
  if (invocation.json) {
    print_json(encode(DashboardAddress{url}));
    return 0;
  }
  say(url);
  if (invocation.peek<UiOptions>().no_open || variable("DISPLAY", "WAYLAND_DISPLAY").empty()) {
    return 0;
  }
  // Other users can read a browser's arguments, so it is given a private file that leads there.
  TRY(write_file(
      home.dashboard_link(),
      fmt::format("<!doctype html><meta http-equiv=refresh content=\"0;url={}/#token={}\">\n",
                  read_trimmed(home.endpoint()), percent_encode(read_trimmed(home.read_token())))));
  if (!spawn({{"xdg-open", home.dashboard_link()}, std::nullopt, -1, -1, -1, true}))
    warn("xdg-open is missing, so open that address yourself");
  return 0;
}

}  // namespace

Command define_ui() {
  return {"ui",
          "Print the dashboard's address, and open it",
          "  rollcall ui",
          {{"no_open", "Only print it.", Option::Shape::kSwitch}},
          open_dashboard};
}

}  // namespace rollcall
