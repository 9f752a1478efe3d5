#include "core/seat.h"

#include <algorithm>
#include <array>

#include "core/json.h"

namespace rollcall {
namespace {

constexpr auto kEndings =
    std::to_array<std::string_view>({"", "quit", "finished", "terminal_lost", "killed", "reboot"});

}  // namespace

std::string_view name_of(Ending ending) { return kEndings[static_cast<size_t>(ending)]; }

Ending ending_named(std::string_view name) {
  const auto* const found = std::ranges::find(kEndings, name);
  return found == kEndings.end() ? Ending::kUnknown : static_cast<Ending>(found - kEndings.begin());
}

std::optional<Terminal> Terminal::from_json(const Json& object) {
  if (!object.is_object()) return std::nullopt;
  Terminal terminal{text_at(object, "tty")};
  if (const Json& tmux = at(object, "tmux"); tmux.is_object()) {
    terminal.tmux = {text_at(tmux, "socket"),
                     text_at(tmux, "pane"),
                     text_at(tmux, "session"),
                     integer_at(tmux, "window").value_or(0),
                     text_at(tmux, "window_name"),
                     text_at(tmux, "layout"),
                     integer_at(tmux, "position").value_or(0)};
  }
  return terminal;
}

Json Terminal::to_json() const {
  Json object = {{"tty", tty}};
  if (!tmux) return object;
  Json& place = object["tmux"] = {{"socket", tmux->socket}, {"pane", tmux->pane}};
  if (!tmux->session.empty()) {
    place.update(
        {{"session", tmux->session}, {"window", tmux->window}, {"window_name", tmux->window_name}});
  }
  if (!tmux->layout.empty()) place.update({{"layout", tmux->layout}, {"position", tmux->position}});
  return object;
}

HarnessLaunch HarnessLaunch::from_json(const Json& object) {
  HarnessLaunch launch;
  for (const Json& word : list_at(object, "args")) launch.args.push_back(as_text(word));
  for (const auto& [name, value] : at(object, "env").items()) launch.env[name] = as_text(value);
  return launch;
}

Json HarnessLaunch::to_json() const { return {{"args", args}, {"env", env}}; }

Seat Seat::from_json(const Json& object) {
  return {Process::from_json(at(object, "front")), Process::from_json(at(object, "leader")),
          Process::from_json(at(object, "owner")), flag_at(object, "one_shot")};
}

Json Seat::to_json() const {
  Json object = {{"front", front.to_json()}};
  put(object, "leader", leader.to_json());
  put(object, "owner", owner.to_json());
  if (one_shot) object["one_shot"] = true;
  return object;
}

}  // namespace rollcall
