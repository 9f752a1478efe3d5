#include "tools/rollcall/views/roll.h"

#include "core/base/text.h"
#include "projections/registry/plain_words.h"

namespace rollcall {
namespace {

// The widths that these columns need. What an agent wants of a person comes before them.
constexpr size_t kRoomForDoing = 56;
constexpr size_t kRoomForCost = 100;
constexpr size_t kRoomForHarness = 110;
constexpr size_t kRoomForContext = 120;
constexpr size_t kRoomForBranch = 150;
constexpr size_t kUnfittedChars = 60;

std::string title_of(const InstanceReply& instance) {
  if (!instance.title.empty()) return instance.title;
  if (!instance.current_epic.empty()) return instance.current_epic;
  return join(instance.tags, ", ");
}

// The end of its reply and, if that is a question, no more than the question.
std::string last_words_of(const InstanceReply& instance) {
  const std::string& line = instance.reply_end.empty() ? instance.last_reply : instance.reply_end;
  if (!line.ends_with('?') && !line.ends_with("？")) return line;
  for (size_t start = line.size() - 1; start > 0; --start) {
    const std::string_view before(line.data(), start);
    const bool is_capital = std::isupper(static_cast<unsigned char>(line[start])) != 0;
    if ((is_capital && before.ends_with(". ")) || before.ends_with("。")) return line.substr(start);
  }
  return line;
}

std::string doing_of(const InstanceReply& instance) {
  const ShownAs shown = shown_as(instance);
  if (!instance.doing.empty()) return instance.doing;
  if (instance.cut_short && !instance.was_doing.empty()) return "cut short: " + instance.was_doing;
  if (!instance.was_doing.empty()) return instance.was_doing;
  if (!instance.failure.empty()) return instance.failure;
  const bool is_at_rest = shown == ShownAs::kIdle || need_of(instance) == Need::kDone;
  const bool has_replied = !instance.last_reply.empty();
  if (is_at_rest || (has_replied && shown == ShownAs::kLost)) return last_words_of(instance);
  if (std::string ending = ending_of(instance); !ending.empty()) return ending;
  if (instance.imported && has_replied) return last_words_of(instance);
  return instance.last_prompt == instance.title ? "" : instance.last_prompt;
}

Style doing_style(const InstanceReply& instance) {
  if (need_of(instance) == Need::kFailed) return Style::kBad;
  if (need_of(instance) != Need::kNone) return Style::kAttention;
  return instance.doing.empty() ? Style::kFaint : Style::kPlain;
}

// Its place among the rows, and the word and colour that go with that.
struct Standing {
  int rank = 0;
  std::string_view word;
  Style style = Style::kPlain;
};

Standing standing_of(const InstanceReply& instance) {
  constexpr auto kByNeed = std::to_array<Standing>({{},
                                                    {0, "waiting", Style::kAttention},
                                                    {1, "waiting", Style::kAttention},
                                                    {2, "failed", Style::kBad},
                                                    {3, "cut off", Style::kAttention},
                                                    {4, "done", Style::kAttention}});
  constexpr auto kByShownAs = std::to_array<Standing>({{5, "waiting", Style::kPlain},
                                                       {6, "lost", Style::kBad},
                                                       {7, "gone", Style::kBad},
                                                       {8, "working", Style::kGood},
                                                       {9, "idle", Style::kPlain},
                                                       {10, "active", Style::kGood},
                                                       {11, "stale", Style::kFaint},
                                                       {12, "closed", Style::kFaint}});
  const Need need = need_of(instance);
  return need == Need::kNone ? kByShownAs[static_cast<size_t>(shown_as(instance))]
                             : kByNeed[static_cast<size_t>(need)];
}

std::optional<Timestamp> shown_since(const InstanceReply& instance) {
  if (need_of(instance) != Need::kNone) return instance.state_since;
  switch (shown_as(instance)) {
    case ShownAs::kClosed:
      return instance.closed_at;
    case ShownAs::kWaiting:
    case ShownAs::kIdle:
      return instance.state_since;
    case ShownAs::kWorking:
      return std::max(instance.state_since, instance.last_progress);
    default:
      return instance.last_heartbeat;
  }
}

using Urgency = std::pair<int, Duration>;

// Those that need a person go by the longest wait, and the closed by the latest end.
Urgency urgency_of(const InstanceReply& instance) {
  const int rank = standing_of(instance).rank;
  const Duration since = shown_since(instance).value_or(Timestamp()).time_since_epoch();
  if (need_of(instance) != Need::kNone) return {rank, since};
  if (shown_as(instance) == ShownAs::kClosed) return {rank, -since};
  return {rank, Duration()};
}

// In a narrow terminal the titles give way, so that a short question is whole.
size_t room_for_titles(const std::vector<InstanceReply>& instances, size_t width) {
  constexpr size_t kStateAndGaps = 16;
  constexpr size_t kShortQuestion = 28;
  constexpr size_t kLeastForTitles = 18;
  size_t widest_id = 0;
  for (const InstanceReply& one : instances)
    widest_id = std::max(widest_id, one.instance_id.text().size());
  const size_t taken = widest_id + kStateAndGaps + kShortQuestion;
  const auto has_reason = [](const InstanceReply& one) { return need_of(one) != Need::kNone; };
  if (width < kRoomForDoing || std::ranges::none_of(instances, has_reason)) return width;
  return std::max(width, taken + kLeastForTitles) - taken;
}

}  // namespace

ShownAs shown_as(const InstanceReply& instance) {
  if (instance.shown_as) return *instance.shown_as;
  // A daemon of the first release does not say.
  const std::string_view word = instance.status == InstanceStatus::kActive
                                    ? name_of(instance.state)
                                    : name_of(instance.status);
  return enum_named<ShownAs>(word).value_or(ShownAs::kActive);
}

Need need_of(const InstanceReply& instance) {
  // A daemon of an earlier release knows only of waiting.
  const bool only_waits = instance.needs_you == Need::kNone &&
                          shown_as(instance) == ShownAs::kWaiting && !instance.one_shot;
  return only_waits ? Need::kPermission : instance.needs_you;
}

std::vector<InstanceReply> queue_of(std::vector<InstanceReply> instances) {
  std::erase_if(instances, [](const InstanceReply& one) { return need_of(one) == Need::kNone; });
  std::ranges::sort(instances, {}, [](const InstanceReply& one) {
    return std::pair(urgency_of(one), one.instance_id);
  });
  return instances;
}

Cell state_cell(const InstanceReply& instance) {
  const Standing standing = standing_of(instance);
  // Ages are as of the reply, which may be of the past.
  const Timestamp now = instance.last_heartbeat + std::chrono::seconds(instance.age_seconds);
  const Timestamp since = shown_since(instance).value_or(instance.last_heartbeat);
  const std::string text = fmt::format("{} {}", standing.word, format_age(now - since));
  if (instance.conflict) return {text + " CONFLICT", Style::kBad};
  return {text, standing.style};
}

Cell cost_cell(const InstanceReply& instance) {
  if (!instance.usage) return "";
  if (!instance.usage->cost_usd) return {"unknown", Style::kFaint};
  return dollars(*instance.usage->cost_usd);
}

std::string ending_of(const InstanceReply& instance) {
  if (instance.cut_short) return "cut short";
  std::string_view reason = instance.close_reason;
  if (instance.ending != Ending::kUnknown) reason = name_of(instance.ending);
  const ShownAs shown = shown_as(instance);
  if (shown == ShownAs::kGone || shown == ShownAs::kStale) reason = instance.stale_reason;
  return std::string(in_plain_words(reason));
}

Cell context_cell(const InstanceReply& instance) {
  const int percent = instance.context_percent;
  if (percent == 0 && !instance.context_reported) return "";
  return {fmt::format("{}%", percent), percent >= 80 ? Style::kAttention : Style::kPlain};
}

void keep_open_and_lost(std::vector<InstanceReply>& instances) {
  std::erase_if(instances, [](const InstanceReply& one) {
    return shown_as(one) == ShownAs::kClosed ||
           (is_subagent(one) && shown_as(one) == ShownAs::kGone);
  });
}

void arrange(std::vector<InstanceReply>& instances) {
  const auto head_of = [](const InstanceReply& one) {
    return is_subagent(one) ? one.parent_id : one.instance_id;
  };
  std::map<InstanceId, Urgency> families;
  for (const InstanceReply& one : instances) {
    Urgency& most = families.try_emplace(head_of(one), urgency_of(one)).first->second;
    most = std::min(most, urgency_of(one));
  }
  std::multimap<std::tuple<Urgency, InstanceId, bool, Urgency, InstanceId>, InstanceReply> sorted;
  for (InstanceReply& one : instances) {
    const std::tuple key(families[head_of(one)], head_of(one), is_subagent(one), urgency_of(one),
                         one.instance_id);
    sorted.emplace(key, std::move(one));
  }
  std::ranges::move(std::views::values(sorted), instances.begin());
}

std::string instance_table(const std::vector<InstanceReply>& instances, size_t width) {
  const bool many_hosts = std::ranges::any_of(
      instances, [&](const InstanceReply& instance) { return instance.host != instances[0].host; });
  const auto given = [&](size_t room, Cell cell) {
    return width == 0 || width >= room ? std::move(cell) : Cell("");
  };
  const size_t chars = width == 0 ? kUnfittedChars : width;
  const size_t title_width = width == 0 ? kUnfittedChars : room_for_titles(instances, width);
  Table table({"ID", "STATE", "TITLE", "DOING", "HARNESS", "COST", "CTX", "BRANCH", "HOST"});
  for (const InstanceReply& instance : instances) {
    const std::string doing = shorten(doing_of(instance), chars);
    table.add({instance.instance_id.text(), state_cell(instance),
               fitted((is_subagent(instance) ? "└ " : "") + title_of(instance), title_width),
               given(kRoomForDoing, {doing, doing_style(instance)}),
               given(kRoomForHarness, shorten(instance.harness.name, 12)),
               given(kRoomForCost, cost_cell(instance)),
               given(kRoomForContext, context_cell(instance)),
               given(kRoomForBranch, shorten(instance.git ? instance.git->branch : "", 24)),
               many_hosts ? shorten(instance.host, 24) : ""});
  }
  return table.render(width, {2, 3});
}

std::string instance_counts(const std::vector<InstanceReply>& instances) {
  std::map<int, std::string_view> words;  // By rank. Several ranks may have one word.
  std::map<std::string_view, int> counts;
  for (const InstanceReply& instance : instances) {
    const Standing standing = standing_of(instance);
    words[standing.rank] = standing.word;
    ++counts[standing.word];
  }
  std::vector<std::string> parts;
  for (const std::string_view word : std::views::values(words)) {
    if (const auto count = counts.extract(word))
      parts.push_back(fmt::format("{} {}", count.mapped(), word));
  }
  return join(parts, ", ");
}

}  // namespace rollcall
