#include "projections/registry/listing.h"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include <boost/unordered/unordered_flat_set.hpp>

#include "core/base/text.h"
#include "core/harness/harness.h"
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
  const Harness* known = request.harness.empty() ? nullptr : harness_meant_by(request.harness);
  const std::string harness = ascii_lower(known ? known->name : request.harness);
  const auto is_the_tag = [wanted = fold_case(request.tag)](const std::string& tag) {
    return fold_case(tag) == wanted;
  };
  std::erase_if(instances, [&](const Instance* instance) {
    const Profile& profile = *instance->profile;
    return (!project.empty() && profile.project_key != project) ||
           (request.status && instance->status != request.status) ||
           (request.state && instance->state_with_subagents() != request.state) ||
           (request.shown_as && instance->shown_as() != request.shown_as) ||
           (request.one_shots && profile.seat.one_shot != (request.one_shots == OneShots::kOnly)) ||
           (request.needs_you && instance->needs_you() == Need::kNone) ||
           (request.need && instance->needs_you() != request.need) ||
           (!harness.empty() && profile.harness.name != harness) ||
           (request.active_only && instance->status != InstanceStatus::kActive) ||
           (!request.tag.empty() && std::ranges::none_of(profile.tags, std::cref(is_the_tag))) ||
           (!parent_id.empty() &&
            (profile.parent_id.empty() || !profile.parent_id.has_prefix(parent_id)));
  });
}

using Summaries = std::vector<InstanceSummary>;

// Moves the first `count` by that order to the front, and gives the place after them.
Summaries::iterator split_after(Summaries& summaries, int64_t count, auto is_before) {
  const auto rest = summaries.begin() + std::min(count, std::ssize(summaries));
  std::nth_element(summaries.begin(), rest, summaries.end(), is_before);
  return rest;
}

void keep_latest_conversations(Summaries& closed, int64_t count, Unlisted& unlisted) {
  const auto omit = [&](Summaries::iterator first) {
    unlisted.omitted_imported |=
        std::ranges::any_of(first, closed.end(), &InstanceSummary::is_imported);
    closed.erase(first, closed.end());
  };
  omit(std::ranges::partition(closed, [](const InstanceSummary& one) {
         return one.agent_id.empty();
       }).begin());
  const auto rest =
      split_after(closed, count, [](const InstanceSummary& a, const InstanceSummary& b) {
        return std::tie(b.closed_at, a.id) < std::tie(a.closed_at, b.id);
      });
  unlisted.omitted += closed.end() - rest;
  omit(rest);
}

void keep_first_page(Summaries& closed, int64_t limit, Unlisted& unlisted) {
  if (std::ssize(closed) <= limit) return;
  // One more than fits, which shows that there is a next page.
  const auto rest =
      split_after(closed, limit + 1, [](const InstanceSummary& a, const InstanceSummary& b) {
        return Row{a.project_key, a.last_heartbeat, a.id} <
               Row{b.project_key, b.last_heartbeat, b.id};
      });
  unlisted.on_later_pages += closed.end() - rest;
  closed.erase(rest, closed.end());
}

void apply_closed_limit(Instances& instances, int64_t count, Unlisted& unlisted) {
  const auto is_closed = [](const Instance* one) { return one->shown_as() == ShownAs::kClosed; };
  Summaries closed;
  for (const Instance* instance : instances) {
    if (is_closed(instance)) closed.push_back(summary_of(*instance));
  }
  keep_latest_conversations(closed, count, unlisted);
  std::set<std::string_view> kept;
  for (const InstanceSummary& one : closed) kept.insert(one.id);
  std::erase_if(instances, [&](const Instance* one) {
    return is_closed(one) && !kept.contains(one->id.text());
  });
}

}  // namespace

std::set<std::string_view> shared_ids(const std::vector<const Registry*>& registries) {
  std::set<std::string_view> shared;
  if (registries.size() < 2) return shared;
  boost::unordered_flat_set<std::string_view, TextHash> seen;
  const auto note = [&](std::string_view id) {
    if (!seen.insert(id).second) shared.insert(id);
  };
  for (const Registry* registry : registries) {
    for (const Instance& instance : registry->unsettled()) note(instance.id.text());
    registry->for_each_settled([&](const InstanceSummary& one) { note(one.id); });
  }
  return shared;
}

Instances settled_to_list(const Registry& registry, const ListRequest& request,
                          const std::set<std::string_view>& shared, Unlisted& unlisted) {
  const std::string project = fold_case(request.project);
  const bool wants_closed =
      !request.active_only && !request.needs_you && !request.need &&
      request.shown_as.value_or(ShownAs::kClosed) == ShownAs::kClosed &&
      request.status.value_or(InstanceStatus::kClosed) == InstanceStatus::kClosed;
  Instances found;
  Summaries wanted;
  if (wants_closed) wanted.reserve(registry.size());
  registry.for_each_settled([&](const InstanceSummary& one) {
    if (shared.contains(one.id)) {
      found.push_back(registry.find(one.id));
    } else if (wants_closed && (project.empty() || one.project_key == project) &&
               (!request.state || one.state == request.state)) {
      wanted.push_back(one);
    }
  });
  // A summary cannot tell whether an instance passes these filters.
  if (request.harness.empty() && !request.one_shots && request.tag.empty() &&
      request.parent_id.empty()) {
    if (request.closed_limit) {
      keep_latest_conversations(wanted, *request.closed_limit, unlisted);
    } else if (request.cursor.empty()) {
      keep_first_page(wanted, request.limit, unlisted);
    }
  }
  for (const InstanceSummary& one : wanted) found.push_back(registry.find(one.id));
  return found;
}

void sort_for_listing(Instances& instances) {
  std::vector<Row> rows = rows_of(instances, {});
  std::ranges::sort(rows, std::less());
  std::ranges::transform(rows, instances.begin(), &Row::instance);
}

std::string list_reply(Instances candidates, const ListRequest& request, ListCursor cursor,
                       const FirstOrder& order, Timestamp now, const OwnPrices& prices,
                       Unlisted unlisted) {
  keep_wanted(candidates, request);
  if (request.closed_limit) apply_closed_limit(candidates, *request.closed_limit, unlisted);
  const int64_t total = std::ssize(candidates) + unlisted.on_later_pages;
  std::array<int64_t, 3> by_status{0, 0, unlisted.on_later_pages};
  for (const Instance* instance : candidates) ++by_status[static_cast<size_t>(instance->status)];

  std::vector<Row> rows = rows_of(candidates, order);
  if (cursor.t) {
    const Row given{cursor.p, listed_time(order, cursor.i, *cursor.t), cursor.i};
    std::erase_if(rows, [&](const Row& row) { return !(given < row); });
  }
  const auto page_end = rows.begin() + std::min(request.limit, std::ssize(rows));
  std::nth_element(rows.begin(), page_end, rows.end());
  std::sort(rows.begin(), page_end);

  InstanceList reply{{},
                     total,
                     by_status[0],
                     by_status[1],
                     by_status[2],
                     unlisted.omitted,
                     unlisted.omitted_imported};
  for (const Row& row : std::span(rows.begin(), page_end))
    reply.instances.push_back(reply_of(*row.instance, now, prices));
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
  const auto has_prefix = [&](const InstanceSummary& one) {
    return InstanceId(one.id).has_prefix(prefix);
  };
  for (const Instance& instance : registry.unsettled_and(has_prefix)) {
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

Instances with_exact_title(Instances candidates, std::string_view words) {
  const std::string wanted = fold_case(one_line(words, limits::kLineChars));
  std::erase_if(candidates, [&](const Instance* one) { return fold_case(one->title()) != wanted; });
  return candidates;
}

Instances matching_hint(const Registry& registry, std::string_view hint, std::string_view project) {
  Instances matches = matching_id(registry, hint, project);
  // A title may well mention an id.
  if (matches.size() == 1 || InstanceId::parse(hint)) return matches;
  if (!matches.empty()) {
    const Instances titled = with_exact_title(matches, hint);
    return titled.size() == 1 ? titled : matches;
  }
  matches = matching_title(pointers_to(registry.all()), hint);
  keep_wanted(matches, {.project = std::string(project)});
  const auto is_over = [](const Instance* one) { return one->shown_as() == ShownAs::kClosed; };
  if (!std::ranges::all_of(matches, is_over)) std::erase_if(matches, is_over);
  const Instances titled = with_exact_title(matches, hint);
  return titled.empty() ? matches : titled;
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
