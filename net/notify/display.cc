#include "net/notify/display.h"

#include <boost/algorithm/string/replace.hpp>

#include "core/base/text.h"
#include "core/os/tmux.h"
#include "projections/registry/instance_reply.h"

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

Notice words_for(const Occasion& occasion, Timestamp now) {
  const InstanceReply first = reply_of(*occasion.instances[0], now);
  const auto about_first = [&](const char* what, const std::string& why) {
    const bool has_both = !first.title.empty() && !why.empty();
    return Notice{first.instance_id.text() + what,
                  has_both ? shorten(first.title, 60) + " · " + why : first.title + why};
  };
  const std::string way_back = "`rollcall resume --all --tmux`";
  if (occasion.limit)
    return {"A plan's limit is near",
            occasion.limit->harness + " has used " + limit_in_words(*occasion.limit, now)};
  if (occasion.instances.size() > 1)
    return {fmt::format("{} agents were lost", occasion.instances.size()), way_back};
  if (occasion.reason == "lost") return about_first(" was lost", way_back);
  if (occasion.reason == "waiting") return about_first(" waits for you", first.doing);
  if (first.needs_you == Need::kFailed) return about_first(" has failed", first.failure);
  return about_first(" has finished", first.reply_end);
}

}  // namespace

Notice notice_of(const Occasion& occasion, const Registry& registry, Timestamp now) {
  Notice notice = words_for(occasion, now);
  notice.text = printable(notice.text);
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
