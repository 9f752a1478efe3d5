#include "tools/rollcall/views/roll.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// The widths that these columns need.
constexpr size_t kRoomForDoing = 56;
constexpr size_t kRoomForHarness = 80;
constexpr size_t kRoomForBranch = 130;
constexpr size_t kUnfittedChars = 60;

bool is_subagent(const Json& instance) { return has(instance, "agent_id"); }

std::string title_of(const Json& instance) {
  for (const char* key : {"title", "current_epic"}) {
    if (has(instance, key)) return text_at(instance, key);
  }
  return join(texts_at(instance, "tags"), ", ");
}

Cell doing_cell(const Json& instance) {
  const ShownAs shown = shown_as(instance);
  if (has(instance, "doing"))
    return {text_at(instance, "doing"),
            shown == ShownAs::kWaiting ? Style::kAttention : Style::kPlain};
  for (const char* key : {"ending", "close_reason"}) {
    if (has(instance, key)) return {text_at(instance, key), Style::kFaint};
  }
  if (shown == ShownAs::kGone || shown == ShownAs::kStale)
    return {text_at(instance, "stale_reason"), Style::kFaint};
  const std::string& said =
      text_at(instance, shown == ShownAs::kIdle ||
                                (flag_at(instance, "imported") && has(instance, "last_reply"))
                            ? "last_reply"
                            : "last_prompt");
  return {said == text_at(instance, "title") ? "" : said, Style::kFaint};
}

}  // namespace

ShownAs shown_as(const Json& instance) {
  // A daemon of the first release does not say.
  if (!has(instance, "shown_as") && text_at(instance, "status") == "active")
    return enum_named<ShownAs>(text_at(instance, "state")).value_or(ShownAs::kActive);
  return enum_named<ShownAs>(text_at(instance, has(instance, "shown_as") ? "shown_as" : "status"))
      .value_or(ShownAs::kActive);
}

Cell state_cell(const Json& instance) {
  using enum ShownAs;
  const ShownAs shown = shown_as(instance);
  // Ages are as of the reply, which may be of the past.
  const Timestamp heard = read_time(text_at(instance, "last_heartbeat")).value_or(Timestamp());
  const Timestamp now =
      heard + std::chrono::seconds(integer_at(instance, "age_seconds").value_or(0));
  std::string since = text_at(instance, shown == kClosed ? "closed_at" : "last_heartbeat");
  if (shown == kWaiting || shown == kWorking || shown == kIdle)
    since = text_at(instance, "state_since");
  if (shown == kWorking) since = std::max(since, text_at(instance, "last_progress"));
  const std::string text =
      fmt::format("{} {}", name_of(shown), format_age(now - read_time(since).value_or(heard)));
  if (flag_at(instance, "conflict")) return {text + " CONFLICT", Style::kBad};
  constexpr std::array kStyles = {Style::kAttention, Style::kBad,  Style::kBad,   Style::kGood,
                                  Style::kPlain,     Style::kGood, Style::kFaint, Style::kFaint};
  return {text, kStyles[static_cast<size_t>(shown)]};
}

Cell context_cell(const Json& instance) {
  const int64_t percent = integer_at(instance, "context_percent").value_or(0);
  if (percent == 0 && !flag_at(instance, "context_reported")) return "";
  return {fmt::format("{}%", percent), percent >= 80 ? Style::kAttention : Style::kPlain};
}

void keep_open_and_lost(Json::array_t& instances) {
  std::erase_if(instances, [](const Json& one) {
    return shown_as(one) == ShownAs::kClosed ||
           (is_subagent(one) && shown_as(one) == ShownAs::kGone);
  });
}

void arrange(Json::array_t& instances) {
  // Those that wait go by the longest wait, and the closed by the latest end.
  using Rank = std::pair<ShownAs, Duration>;
  const auto rank_of = [](const Json& one) {
    const auto time = [&](const char* key) {
      return read_time(text_at(one, key)).value_or(Timestamp()).time_since_epoch();
    };
    const ShownAs shown = shown_as(one);
    return Rank(shown, shown == ShownAs::kWaiting  ? time("state_since")
                       : shown == ShownAs::kClosed ? -time("closed_at")
                                                   : Duration());
  };
  const auto head_of = [](const Json& one) {
    return text_at(one, is_subagent(one) ? "parent_id" : "instance_id");
  };
  std::map<std::string, Rank> families;
  for (const Json& one : instances) {
    Rank& rank = families.try_emplace(head_of(one), rank_of(one)).first->second;
    rank = std::min(rank, rank_of(one));
  }
  std::multimap<std::tuple<Rank, std::string, bool, Rank, std::string>, Json> sorted;
  for (Json& one : instances) {
    const std::tuple key(families[head_of(one)], head_of(one), is_subagent(one), rank_of(one),
                         text_at(one, "instance_id"));
    sorted.emplace(key, std::move(one));
  }
  std::ranges::move(std::views::values(sorted), instances.begin());
}

std::string instance_table(const Json::array_t& instances, size_t width) {
  const bool many_hosts = std::ranges::any_of(instances, [&](const Json& instance) {
    return text_at(instance, "host") != text_at(instances[0], "host");
  });
  const auto given = [&](size_t room, Cell cell) {
    return width == 0 || width >= room ? std::move(cell) : Cell("");
  };
  const size_t chars = width == 0 ? kUnfittedChars : width;
  Table table({"INSTANCE", "STATE", "TITLE", "DOING", "HARNESS", "CTX", "BRANCH", "HOST"});
  for (const Json& instance : instances) {
    const Cell doing = doing_cell(instance);
    table.add({text_at(instance, "instance_id"), state_cell(instance),
               shorten((is_subagent(instance) ? "└ " : "") + title_of(instance), chars),
               given(kRoomForDoing, {shorten(doing.text, chars), doing.style}),
               given(kRoomForHarness, shorten(text_at(at(instance, "harness"), "name"), 12)),
               given(kRoomForHarness, context_cell(instance)),
               given(kRoomForBranch, shorten(text_at(at(instance, "git"), "branch"), 24)),
               many_hosts ? shorten(text_at(instance, "host"), 24) : ""});
  }
  return table.render(width, {3, 2});
}

std::string instance_counts(const Json::array_t& instances) {
  std::map<ShownAs, int> counts;
  for (const Json& instance : instances) ++counts[shown_as(instance)];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [shown, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(shown)));
  return join(parts, ", ");
}

}  // namespace rollcall
