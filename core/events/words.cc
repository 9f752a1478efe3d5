#include "core/events/words.h"

#include <algorithm>
#include <array>
#include <memory>

#include <re2/re2.h>

namespace rollcall {
namespace {

// Each of these lists has a space at either end. A list's items have the path of the list.
struct Kept {
  std::string_view types;  // Empty for every type.
  std::string_view paths;
  std::string_view values;  // A pattern, since callers can put anything in some of these fields.
};

constexpr std::string_view kAnything = ".*";
constexpr std::string_view kName = "[A-Za-z0-9_.:/|-]{1,200}";
constexpr std::string_view kState =
    "completed|failed|interrupted|permission|question|elicitation|auto|manual|"
    "read|write|edit|delete|pending|in_progress|cancelled|deleted|"
    "replaced|clear|resume|logout|other|finished|stopped|bridge_ended|parent_closed|"
    "exit|exit [0-9]+|prompt_input_exit|hook_gave_up";

constexpr auto kKept = std::to_array<Kept>({
    {"", " occurred_at ", R"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z)"},
    {" instance_registered instance_linked instance_resumed ",
     " project type identity host taken_from parent_id previous_id agent_id model created_at"
     " state ending ended_as owed_brief address_type"
     " harness.name harness.session_id harness.cwd harness.transcript_path"
     " git.repo git.worktree git.commit"
     " process.boot_id process.pid_namespace bridge.boot_id bridge.pid_namespace"
     " seat.front.boot_id seat.front.pid_namespace seat.leader.boot_id seat.leader.pid_namespace"
     " seat.owner.boot_id seat.owner.pid_namespace"
     " terminal.tty terminal.tmux.socket terminal.tmux.pane terminal.tmux.layout ",
     kAnything},
    {" instance_heartbeat instance_stale instance_closed checkpoint_created ",
     " state ending trigger ", kAnything},
    {" instance_stale ", " reason ", kAnything},
    {" wake_requested wake_delivered wake_failed wake_recovery ", " policy via left_at identity ",
     kAnything},
    {" instance_usage instance_files_changed instance_committed ",
     " model speed region call_id commit files.op ", kAnything},
    {" tool_started tool_finished input_requested ", " tool call_id plan.id ", kName},
    {" tool_started tool_finished ", " files.op plan.status ", kState},
    {" instance_closed wake_failed input_requested ", " reason ", kState},
    {" turn_ended ", " outcome ", kState},
    {" context_compacted ", " trigger ", kState},
});

bool is_listed(std::string_view list, std::string_view item) {
  for (size_t at = list.find(item); at != std::string_view::npos && !item.empty();
       at = list.find(item, at + 1)) {
    if (list[at - 1] == ' ' && list[at + item.size()] == ' ') return true;
  }
  return false;
}

bool is_kept(std::string_view type, std::string_view path, std::string_view value) {
  static const auto patterns = [] {
    std::array<std::unique_ptr<RE2>, kKept.size()> all;
    std::ranges::transform(kKept, all.begin(), [](const Kept& kept) {
      return std::make_unique<RE2>(std::string(kept.values));
    });
    return all;
  }();
  for (size_t i = 0; i < kKept.size(); ++i) {
    if ((kKept[i].types.empty() || is_listed(kKept[i].types, type)) &&
        is_listed(kKept[i].paths, path) && RE2::FullMatch(std::string(value), *patterns[i])) {
      return true;
    }
  }
  return false;
}

// Any other key is taken for words, as in {"Ada Lovelace": 3}.
bool is_field_name(std::string_view key) {
  const auto may_start = [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; };
  return !key.empty() && key.size() <= 64 && may_start(key[0]) &&
         std::ranges::all_of(key, [&](char c) {
           return may_start(c) || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
         });
}

// Goes through the text itself, since no two JSON libraries print a number alike.
class WordRemover {
 public:
  WordRemover(std::string_view type, std::string_view data) : type_(type), rest_(data) {}

  Wordless run() && {
    while (!rest_.empty()) {
      if (rest_[0] == '"') {
        pass_text();
      } else {
        pass_byte();
      }
    }
    return std::move(result_);
  }

 private:
  struct Object {
    size_t path_size;
    int erased_keys = 0;
  };

  void pass_byte() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    result_.data += c;
    if (c == '{') open_.push_back({path_.size()});
    if (c != '}' || open_.empty()) return;
    path_.resize(open_.back().path_size);
    open_.pop_back();
  }

  void pass_text() {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    const std::string_view quoted = rest_.substr(0, end + 1);
    const std::string_view text = quoted.substr(1, end - 1);
    rest_.remove_prefix(quoted.size());
    const size_t next = rest_.find_first_not_of(" \t\r\n");
    if (!open_.empty() && next != std::string_view::npos && rest_[next] == ':')
      return pass_key(quoted, text);
    write(quoted, text.empty() || is_kept(type_, path_, text) ? text : kErased);
  }

  void pass_key(std::string_view quoted, std::string_view key) {
    path_.resize(open_.back().path_size);
    if (open_.size() > 1) path_ += '.';
    path_ += is_field_name(key) ? key : "?";
    if (is_field_name(key)) return write(quoted, key);
    const int number = ++open_.back().erased_keys;  // Keys must differ.
    write(quoted, std::string(kErased) + (number == 1 ? "" : " " + std::to_string(number)));
  }

  void write(std::string_view quoted, std::string_view text) {
    if (quoted.substr(1, quoted.size() - 2) != text) result_.words.push_back(quoted);
    result_.data.append(1, '"').append(text).append(1, '"');
  }

  const std::string_view type_;
  std::string_view rest_;
  std::string path_;
  std::vector<Object> open_;
  Wordless result_;
};

}  // namespace

Wordless without_words(std::string_view type, std::string_view data) {
  return WordRemover(type, data).run();
}

}  // namespace rollcall
