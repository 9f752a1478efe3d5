#include "projections/registry/listing.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "projections/registry/decision.h"
#include "projections/registry/list_reply.h"

namespace rollcall {
namespace {

constexpr size_t kMatchesShown = 100;

struct Row {
  std::string_view project_key;
  Timestamp last_heartbeat;
  std::string_view instance_id;
  const Instance* instance = nullptr;

  friend bool operator<(const Row& a, const Row& b) {
    return std::tie(a.project_key, b.last_heartbeat, a.instance_id) <
           std::tie(b.project_key, a.last_heartbeat, b.instance_id);
  }
};

Timestamp listed_time(const FirstOrder& order, const std::string& id, Timestamp otherwise) {
  const auto found = order.empty() ? order.end() : order.find(id);
  return found == order.end() ? otherwise : found->second;
}

// The keys are gathered first, since a comparison that follows pointers mostly waits for memory.
std::vector<Row> rows_of(const Instances& instances, const FirstOrder& order) {
  std::vector<Row> rows;
  rows.reserve(instances.size());
  for (const Instance* one : instances) {
    rows.push_back({one->profile->project_key,
                    listed_time(order, one->id.text(), one->last_heartbeat), one->id.text(), one});
  }
  return rows;
}

void keep_wanted(Instances& instances, const ListRequest& request) {
  const std::string project = fold_case(request.project);
  const std::string parent_id = ascii_lower(request.parent_id);
  const auto is_the_tag = [wanted = fold_case(request.tag)](const std::string& tag) {
    return fold_case(tag) == wanted;
  };
  std::erase_if(instances, [&](const Instance* instance) {
    const Profile& profile = *instance->profile;
    return (!project.empty() && profile.project_key != project) ||
           (request.status && instance->status != request.status) ||
           (request.state && instance->state != request.state) ||
           (request.active_only && instance->status != InstanceStatus::kActive) ||
           (request.hide_closed && instance->shown_as() == ShownAs::kClosed) ||
           (!request.tag.empty() && std::ranges::none_of(profile.tags, std::cref(is_the_tag))) ||
           (!parent_id.empty() &&
            (profile.parent_id.empty() || !profile.parent_id.has_prefix(parent_id)));
  });
}

}  // namespace

void sort_for_listing(Instances& instances) {
  std::vector<Row> rows = rows_of(instances, {});
  std::ranges::sort(rows, std::less());
  std::ranges::transform(rows, instances.begin(), &Row::instance);
}

std::string list_reply(Instances candidates, const ListRequest& request, ListCursor cursor,
                       const FirstOrder& order, Timestamp now) {
  keep_wanted(candidates, request);
  const auto total = std::ssize(candidates);
  std::array<int64_t, 3> by_status{};
  for (const Instance* instance : candidates) ++by_status[static_cast<size_t>(instance->status)];

  std::vector<Row> rows = rows_of(candidates, order);
  if (cursor.t) {
    const Row given{cursor.p, listed_time(order, cursor.i, *cursor.t), cursor.i};
    std::erase_if(rows, [&](const Row& row) { return !(given < row); });
  }
  const auto page_end = rows.begin() + std::min(request.limit, std::ssize(rows));
  std::nth_element(rows.begin(), page_end, rows.end());
  std::sort(rows.begin(), page_end);

  InstanceList reply{{}, total, by_status[0], by_status[1], by_status[2]};
  for (const Row& row : std::span(rows.begin(), page_end))
    reply.instances.push_back(reply_of(*row.instance, now));
  if (page_end != rows.end()) {
    const Row& last = page_end[-1];
    std::tie(cursor.p, cursor.t, cursor.i) =
        std::tie(last.project_key, last.last_heartbeat, last.instance_id);
    reply.next_cursor = cursor.text();
  }
  return encode(reply);
}

Instances matching_id(const Registry& registry, std::string_view typed, std::string_view project) {
  const std::string project_key = fold_case(project);
  const auto in_project = [&](const Instance& instance) {
    return project.empty() || instance.profile->project_key == project_key;
  };
  if (const Instance* exact = registry.find(InstanceId::parse(typed).value_or(InstanceId()))) {
    return in_project(*exact) ? Instances{exact} : Instances{};
  }
  const std::string prefix = ascii_lower(typed);
  Instances matches;
  for (const Instance& instance : registry.all()) {
    if (instance.id.has_prefix(prefix) && in_project(instance)) matches.push_back(&instance);
  }
  return matches;
}

Instances matching_title(Instances candidates, std::string_view words) {
  const std::vector<std::string> wanted = split(fold_case(words), ' ');
  std::erase_if(candidates, [&](const Instance* instance) {
    const std::string title = fold_case(instance->title());
    return title.empty() || std::ranges::any_of(wanted, [&](const std::string& word) {
             return title.find(word) == std::string::npos;
           });
  });
  return candidates;
}

Instances matching_hint(const Registry& registry, std::string_view hint, std::string_view project) {
  Instances matches = matching_id(registry, hint, project);
  // A title may well mention an id.
  if (!matches.empty() || InstanceId::parse(hint)) return matches;
  matches = matching_title(pointers_to(registry.all()), hint);
  keep_wanted(matches, {.project = std::string(project)});
  const auto is_over = [](const Instance* one) { return one->shown_as() == ShownAs::kClosed; };
  if (!std::ranges::all_of(matches, is_over)) std::erase_if(matches, is_over);
  return matches;
}

Result<const Instance*> only_match(Instances matches, std::string_view typed, Timestamp now) {
  if (matches.empty()) return instance_not_found(typed);
  if (matches.size() == 1) return matches[0];
  sort_for_listing(matches);
  Json shown = Json::array();
  for (size_t i = 0; i < std::min(matches.size(), kMatchesShown); ++i) {
    shown.push_back(as_json(reply_of(*matches[i], now)));
  }
  const std::string message = "Multiple matches found. Specify full ID or project.";
  return Error{Code::kAmbiguous,
               message,
               {{"matches", shown}, {"match_count", matches.size()}, {"message", message}}};
}

}  // namespace rollcall
