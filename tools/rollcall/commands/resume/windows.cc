#include "tools/rollcall/commands/resume/windows.h"

#include <algorithm>
#include <map>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/files.h"
#include "core/os/tmux.h"

namespace rollcall {
namespace {

constexpr size_t kMostPanes = 32;

// Runs its arguments, and then what tmux would have run in a new pane.
constexpr std::string_view kThenShell =
    R"(trap : INT; "$@"; next=$(tmux show-options -gv default-command); )"
    R"(exec "${SHELL:-/bin/sh}" ${next:+-c} "${next:--l}")";

Result<std::string> ask_tmux(const std::string& socket, const Words& words) {
  return std::string(trim(TRY(run_tmux(socket, words, std::nullopt, std::chrono::seconds(10)))));
}

std::string present_socket() { return socket_in(variable("TMUX")); }

std::string default_socket() {
  const std::string folder = variable("TMUX_TMPDIR");
  std::error_code missing;
  return std::filesystem::canonical(folder.empty() ? "/tmp" : folder, missing) /
         fmt::format("tmux-{}/default", getuid());
}

// A reboot takes the socket's folder. One that is not the user's alone must not be used.
bool can_serve_at(const Path& socket) {
  const Path folder = socket.parent_path();
  if (folder.filename() != fmt::format("tmux-{}", getuid())) return is_present(folder);
  mkdir(folder.c_str(), 0700);
  struct stat facts{};
  return lstat(folder.c_str(), &facts) == 0 && facts.st_uid == getuid() && is_private(folder);
}

struct Layout {
  std::string width;
  std::string height;
  size_t panes = 1;
};

// Such as "5e2c,150x45,0,0{75x45,0,0,0,74x45,76,0,1}". Each cell has a size, and is a pane unless
// it has a list of cells.
Layout read_layout(const std::string& text) {
  const auto count = [&](char c) { return static_cast<size_t>(std::ranges::count(text, c)); };
  const size_t panes = count('x') - count('{') - count('[');
  const std::vector<std::string> fields = split(text, ',');
  const std::vector<std::string> size = split(fields.size() > 1 ? fields[1] : "", 'x');
  const bool sound = text.find_first_not_of("0123456789abcdefx,{}[]") == std::string::npos;
  if (!sound || size.size() != 2 || panes < 1 || panes > kMostPanes) return {};
  return {size[0], size[1], panes};
}

struct Window {
  TmuxPane place;
  std::map<size_t, size_t> returners;  // Their indexes, by position.
};

class Builder {
 public:
  explicit Builder(const std::vector<Returner>& returners) : returners_(returners) {}

  std::vector<Result<Opened>> build() {
    std::vector<Result<Opened>> results(returners_.size(), Opened());
    for (const Window& window : plan()) {
      const Result<Opened> opened = open(window);
      for (const auto& [position, index] : window.returners) results[index] = opened;
    }
    return results;
  }

 private:
  TmuxPane place_of(const Returner& returner) const {
    TmuxPane place = returner.place.value_or(TmuxPane());
    if (place.socket.empty() || !can_serve_at(place.socket)) place.socket = present_socket();
    if (place.session.empty()) return {.socket = place.socket, .window_name = returner.name};
    const bool splits = returner.whole_window || !find_session(place);
    if (!splits || place.position.value_or(-1) < 0 ||
        std::cmp_greater_equal(*place.position, read_layout(place.layout).panes)) {
      place.layout.clear();
      place.position = 0;
    }
    return place;
  }

  std::vector<Window> plan() const {
    std::vector<Window> windows;
    for (size_t index = 0; index < returners_.size(); ++index) {
      const TmuxPane place = place_of(returners_[index]);
      const auto position = static_cast<size_t>(place.position.value_or(0));
      auto window = std::ranges::find_if(windows, [&](const Window& other) {
        return !place.layout.empty() && !other.returners.contains(position) &&
               std::tie(place.socket, place.session, place.window, place.layout) ==
                   std::tie(other.place.socket, other.place.session, other.place.window,
                            other.place.layout);
      });
      if (window == windows.end()) window = windows.insert(window, {place});
      window->returners[position] = index;
    }
    // Those with no number of their own come last, so as to take nobody's.
    std::ranges::stable_sort(
        windows, {}, [](const Window& window) { return window.place.window.value_or(INT64_MAX); });
    return windows;
  }

  // Its id. tmux itself would take a name for a prefix or a pattern.
  static std::optional<std::string> find_session(const TmuxPane& place) {
    const Result<std::string> sessions =
        ask_tmux(place.socket, {"list-sessions", "-F", "#{session_id} #{session_name}"});
    for (const std::string& row : split(sessions ? sessions.value() : "", '\n')) {
      if (row.substr(row.find(' ') + 1) == place.session) return row.substr(0, row.find(' '));
    }
    return std::nullopt;
  }

  // The end of a command that makes a pane and prints its id. An agent's pane only waits, until
  // the window has its shape.
  Words with_pane(Words words, const Window& window, size_t position) const {
    const auto own = window.returners.find(position);
    const bool is_agents = own != window.returners.end();
    const std::string& folder =
        returners_[(is_agents ? own : window.returners.begin())->second].folder;
    words.insert(words.end(), {"-d", "-P", "-F", "#{pane_id}"});
    if (is_present(folder)) words.insert(words.end(), {"-c", tmux_literal(folder)});
    if (is_agents) words.insert(words.end(), {"sleep", "60"});
    return words;
  }

  Result<std::string> add_window(const Window& window, const TmuxPane& place) const {
    const std::optional<std::string> session = find_session(place);
    Words words = {"new-window", "-t", session.value_or("") + ':'};
    if (!session) {
      words = {"new-session", "-s", tmux_literal(place.session)};
      if (const Layout layout = read_layout(place.layout); layout.panes > 1)
        words.insert(words.end(), {"-x", layout.width, "-y", layout.height});
    }
    words.insert(words.end(), {"-n", tmux_literal(place.window_name)});
    std::string pane = TRY(ask_tmux(place.socket, with_pane(words, window, 0)));
    if (place.window) {
      // If its number has been taken, it stays where it is.
      const std::string target =
          fmt::format("{}:{}", find_session(place).value_or(""), *place.window);
      static_cast<void>(ask_tmux(place.socket, {"move-window", "-d", "-s", pane, "-t", target}));
    }
    return pane;
  }

  Result<Opened> open(const Window& window) const {
    TmuxPane place = window.place;
    const bool inside = !place.socket.empty() && place.socket == present_socket();
    if (place.session.empty())
      place.session =
          inside ? TRY(ask_tmux(place.socket, {"display-message", "-p", "#S"})) : "rollcall";

    Words panes = {TRY(add_window(window, place))};
    while (panes.size() < read_layout(place.layout).panes) {
      const Words split = with_pane({"split-window", "-t", panes.back()}, window, panes.size());
      panes.push_back(TRY(ask_tmux(place.socket, split)));
      TRY(ask_tmux(place.socket, {"select-layout", "-t", panes[0], "tiled"}));  // To make room.
    }
    if (panes.size() > 1)
      static_cast<void>(ask_tmux(place.socket, {"select-layout", "-t", panes[0], place.layout}));

    for (const auto& [position, index] : window.returners) {
      Words words = {"respawn-pane",          "-k", "-t", panes[position], "/bin/sh", "-c",
                     std::string(kThenShell), "sh"};
      words.insert(words.end(), returners_[index].command.begin(), returners_[index].command.end());
      TRY(ask_tmux(place.socket, words));
    }
    const bool is_usual = place.socket.empty() || place.socket == default_socket();
    const std::string attach =
        fmt::format("tmux {}attach -t {}", is_usual ? "" : "-S " + shell_quote(place.socket) + ' ',
                    shell_quote(place.session));
    return Opened{place.session + ':' + place.window_name, inside ? "" : attach};
  }

  const std::vector<Returner>& returners_;
};

}  // namespace

std::vector<Result<Opened>> open_windows(const std::vector<Returner>& returners) {
  return Builder(returners).build();
}

}  // namespace rollcall
