#include "tools/rollcall/views/roll.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// The widths that these columns need.
constexpr size_t kRoomForDoing = 56;
constexpr size_t kRoomForHarness = 80;
constexpr size_t kRoomForBranch = 130;
constexpr size_t kUnfittedChars = 60;

std::string title_of(const InstanceReply& instance) {
  if (!instance.title.empty()) return instance.title;
  if (!instance.current_epic.empty()) return instance.current_epic;
  return join(instance.tags, ", ");
}

Cell doing_cell(const InstanceReply& instance) {
  const ShownAs shown = shown_as(instance);
  if (!instance.doing.empty())
    return {instance.doing, shown == ShownAs::kWaiting ? Style::kAttention : Style::kPlain};
  if (instance.ending != Ending::kUnknown)
    return {std::string(name_of(instance.ending)), Style::kFaint};
  if (!instance.close_reason.empty()) return {instance.close_reason, Style::kFaint};
  if (shown == ShownAs::kGone || shown == ShownAs::kStale)
    return {instance.stale_reason, Style::kFaint};
  const bool has_replied =
      shown == ShownAs::kIdle || (instance.imported && !instance.last_reply.empty());
  const std::string& said = has_replied ? instance.last_reply : instance.last_prompt;
  return {said == instance.title ? "" : said, Style::kFaint};
}

std::optional<Timestamp> shown_since(const InstanceReply& instance) {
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

using Urgency = std::pair<ShownAs, Duration>;

// Those that wait go by the longest wait, and the closed by the latest end.
Urgency urgency_of(const InstanceReply& instance) {
  const ShownAs shown = shown_as(instance);
  const Duration since = shown_since(instance).value_or(Timestamp()).time_since_epoch();
  if (shown == ShownAs::kWaiting) return {shown, since};
  if (shown == ShownAs::kClosed) return {shown, -since};
  return {shown, Duration()};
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

Cell state_cell(const InstanceReply& instance) {
  const ShownAs shown = shown_as(instance);
  // Ages are as of the reply, which may be of the past.
  const Timestamp now = instance.last_heartbeat + std::chrono::seconds(instance.age_seconds);
  const Timestamp since = shown_since(instance).value_or(instance.last_heartbeat);
  const std::string text = fmt::format("{} {}", name_of(shown), format_age(now - since));
  if (instance.conflict) return {text + " CONFLICT", Style::kBad};
  constexpr std::array kStyles = {Style::kAttention, Style::kBad,  Style::kBad,   Style::kGood,
                                  Style::kPlain,     Style::kGood, Style::kFaint, Style::kFaint};
  return {text, kStyles[static_cast<size_t>(shown)]};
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
  Table table({"INSTANCE", "STATE", "TITLE", "DOING", "HARNESS", "CTX", "BRANCH", "HOST"});
  for (const InstanceReply& instance : instances) {
    const Cell doing = doing_cell(instance);
    table.add({instance.instance_id.text(), state_cell(instance),
               shorten((is_subagent(instance) ? "└ " : "") + title_of(instance), chars),
               given(kRoomForDoing, {shorten(doing.text, chars), doing.style}),
               given(kRoomForHarness, shorten(instance.harness.name, 12)),
               given(kRoomForHarness, context_cell(instance)),
               given(kRoomForBranch, shorten(instance.git ? instance.git->branch : "", 24)),
               many_hosts ? shorten(instance.host, 24) : ""});
  }
  return table.render(width, {3, 2});
}

std::string instance_counts(const std::vector<InstanceReply>& instances) {
  std::map<ShownAs, int> counts;
  for (const InstanceReply& instance : instances) ++counts[shown_as(instance)];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [shown, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(shown)));
  return join(parts, ", ");
}

}  // namespace rollcall
