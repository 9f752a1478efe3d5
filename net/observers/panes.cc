#include "net/observers/panes.h"

#include "core/base/text.h"
#include "core/events/words.h"
#include "core/os/tmux.h"
#include "projections/registry/conversation/ending.h"
#include "projections/registry/conversation/terminal_choice.h"

namespace rollcall {
namespace {

constexpr std::chrono::seconds kLookInterval(3);
constexpr size_t kNameChars = 200;
constexpr size_t kLayoutBytes = 2000;

struct ListedPane {
  TmuxPane pane;
  int64_t server = 0;
  bool names_itself = false;  // Its window is named after whatever runs in it just now.
};

using PanesByTty = std::map<std::string, ListedPane>;

Result<PanesByTty> list_panes(const std::string& socket, const PrivacyGate& gate) {
  const std::string listing =
      TRY(run_tmux(socket, {"list-panes", "-a", "-F",
                            "#{pane_tty}\t#{pane_id}\t#{pid}\t#{window_index}\t#{pane_index}\t"
                            "#{pane-base-index}\t#{window_panes}\t#{window_layout}\t"
                            "#{automatic-rename}\t#{session_name}\t#{window_name}"}));
  PanesByTty panes;
  for (const std::string& row : split(listing, '\n')) {
    std::vector<std::string> fields = split(row, '\t');
    fields.resize(11);
    const auto number = [&](size_t i) {
      return static_cast<int64_t>(parse_count(fields[i]).value_or(0));
    };
    const auto name = [&](size_t i) { return gate.pass_text(mend_utf8(fields[i]), kNameChars); };
    TmuxPane pane{socket, fields[1], name(9), number(3), name(10)};
    if (number(6) > 1 && fields[7].size() <= kLayoutBytes) {
      pane.layout = fields[7];
      pane.position = number(4) - number(5);
    }
    // A window may be linked into several sessions. The first will do.
    panes.try_emplace(fields[0], ListedPane{pane, number(2), number(8) == 1});
  }
  return panes;
}

const TmuxPane* watched_pane(const Instance& instance) {
  const std::optional<Terminal>& terminal = instance.profile->terminal;
  return terminal && terminal->tmux && !instance.closed() && is_watched(instance) ? &*terminal->tmux
                                                                                  : nullptr;
}

std::vector<Draft> news_in(const Registry& registry, const PanesByTty& panes, bool is_new) {
  std::vector<Draft> drafts;
  for (const Instance& instance : registry.unsettled()) {
    const TmuxPane* known = watched_pane(instance);
    const auto listed = known ? panes.find(instance.profile->terminal->tty) : panes.end();
    if (listed == panes.end() || listed->second.server != instance.profile->seat.owner.pid ||
        listed->second.pane.pane != known->pane) {
      continue;
    }
    TmuxPane pane = listed->second.pane;
    if (listed->second.names_itself && !is_new) pane.window_name = known->window_name;
    if (known->session == kErased) pane.session = pane.window_name = kErased;
    if (std::optional<Draft> news = note_pane(instance, pane)) drafts.push_back(std::move(*news));
  }
  return drafts;
}

}  // namespace

void PaneObserver::tick() {
  if (looking_ > 0) return;
  std::map<std::string, int64_t> fronts;
  for (const Instance& instance : writes_.committer.ahead().unsettled()) {
    if (const TmuxPane* pane = watched_pane(instance))
      fronts[pane->socket] += instance.profile->seat.front.pid;
  }
  std::erase_if(servers_, [&](const auto& server) { return !fronts.contains(server.first); });

  const Monotonic now = clock_.steady();
  for (const auto& [socket, sum] : fronts) {
    Server& server = servers_[socket];
    if (server.fronts != sum) server = {sum, 3};
    if (server.new_looks == 0 && now < server.next_look) continue;
    look(socket, server.new_looks > 0);
    server = {sum, std::max(server.new_looks - 1, 0), now + kLookInterval};
  }
}

void PaneObserver::look(const std::string& socket, bool is_new) {
  ++looking_;
  worker_.run([socket, &gate = writes_.gate] { return list_panes(socket, gate); },
              [this, is_new](const Result<PanesByTty>& panes) {
                --looking_;
                if (!panes) return;
                writes_.append(news_in(writes_.committer.ahead(), panes.value(), is_new));
              });
}

}  // namespace rollcall
