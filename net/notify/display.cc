#include "net/notify/display.h"

#include <boost/algorithm/string/replace.hpp>

#include "core/base/text.h"
#include "core/os/tmux.h"

namespace rollcall {
namespace {

constexpr size_t kMostServers = 8;

bool show_on_desktop(const Notice& notice) {
  std::string body = notice.text;
  for (const auto& [mark, escape] :
       {std::pair{"\\", "\\\\"}, {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})
    boost::replace_all(body, mark, escape);
  const Result<Finished> ran =
      run_command({"notify-send", "--app-name=rollcall", "--", notice.heading, body},
                  std::chrono::seconds(2), {}, clean_environment());
  return ran && ran.value().exit_code == 0;
}

Status show_in_tmux(const std::string& socket, const Notice& notice) {
  // A message goes through strftime too.
  const std::string line =
      boost::replace_all_copy(tmux_literal(notice.heading + ": " + notice.text), "%", "%%");
  const std::string clients = TRY(run_tmux(socket, {"list-clients", "-F", "#{client_name}"}));
  if (trim(clients).empty()) return fail(Code::kUnavailable, "Nobody is attached to tmux");
  for (const std::string& client : split(clients, '\n')) {
    if (run_tmux(socket, {"display-message", "-d", "5000", "-c", client, "--", line})) continue;
    // tmux 3.2 refuses -c, and earlier ones -d. Without them, the client used last shows it.
    if (!run_tmux(socket, {"display-message", "-d", "5000", "--", line}))
      TRY(run_tmux(socket, {"display-message", "--", line}));
    break;
  }
  return ok();
}

}  // namespace

Notice notice_of(std::string_view reason, const Instances& instances, const Registry& registry) {
  const Instance& first = *instances[0];
  Notice notice{first.id.text() + (reason == "waiting" ? " waits for you"
                                   : reason == "lost"  ? " was lost"
                                                       : " has finished"),
                first.title()};
  const OpenCall* call = first.present_call();
  const std::string more = reason == "lost"      ? "`rollcall resume --all --tmux`"
                           : call                ? call->doing
                           : reason == "waiting" ? ""
                                                 : first.last_reply;
  if (instances.size() > 1) notice = {fmt::format("{} agents were lost", instances.size())};
  notice.text =
      printable(notice.text.empty() || more.empty() ? notice.text + more
                                                    : shorten(notice.text, 60) + " · " + more);
  for (const Instance& instance : registry.unsettled()) {
    const std::optional<Terminal>& terminal = instance.profile->terminal;
    if (terminal && terminal->tmux && instance.alive() == true &&
        notice.tmux_sockets.size() < kMostServers)
      notice.tmux_sockets.insert(terminal->tmux->socket);
  }
  if (notice.tmux_sockets.empty()) notice.tmux_sockets.emplace();  // The default server.
  return notice;
}

Status display(const Notice& notice) {
  if (show_on_desktop(notice)) return ok();
  bool is_shown = false;
  for (const std::string& socket : notice.tmux_sockets)
    is_shown |= show_in_tmux(socket, notice).has_value();
  if (is_shown) return ok();
  return fail(Code::kUnavailable, "Neither notify-send nor tmux could show it");
}

}  // namespace rollcall
