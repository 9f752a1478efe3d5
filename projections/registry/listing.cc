#include "projections/registry/listing.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "projections/registry/decide.h"
#include "projections/registry/list_cursor.h"

namespace rollcall {
namespace {

constexpr int64_t kDefaultLimit = 1000;
constexpr size_t kMatchesShown = 100;
constexpr size_t kUsualInstanceBytes = 400;

ListPosition position_of(const Instance& instance) {
  return {instance.profile->project_key, instance.last_heartbeat, instance.id.text()};
}

// Orders those that belong before `end`. The keys are gathered first, since a comparison that
// follows pointers mostly waits for memory.
void sort_first(Instances& instances, Instances::iterator end) {
  struct Row {
    ListPosition position;
    const Instance* instance;
  };
  std::vector<Row> rows;
  rows.reserve(instances.size());
  for (const Instance* instance : instances) rows.push_back({position_of(*instance), instance});
  const auto middle = rows.begin() + (end - instances.begin());
  const auto before = [](const Row& a, const Row& b) { return a.position < b.position; };
  std::nth_element(rows.begin(), middle, rows.end(), before);
  std::sort(rows.begin(), middle, before);
  std::ranges::transform(rows, instances.begin(), &Row::instance);
}

class InstanceFilter {
 public:
  explicit InstanceFilter(const Json& args)
      : project_(fold_case(text_at(args, "project"))),
        status_(text_at(args, "status")),
        state_(text_at(args, "state")),
        tag_(fold_case(text_at(args, "tag"))),
        parent_id_(ascii_lower(text_at(args, "parent_id"))),
        active_only_(flag_at(args, "active_only")) {}

  bool accepts(const Instance& instance) const {
    const Profile& profile = *instance.profile;
    const auto is_the_tag = [&](const std::string& tag) { return fold_case(tag) == tag_; };
    return (project_.empty() || profile.project_key == project_) &&
           (status_.empty() || name_of(instance.status) == status_) &&
           (state_.empty() || name_of(instance.state) == state_) &&
           (!active_only_ || instance.status == InstanceStatus::kActive) &&
           (tag_.empty() || std::ranges::any_of(profile.tags, is_the_tag)) &&
           (parent_id_.empty() ||
            (!profile.parent_id.empty() && profile.parent_id.has_prefix(parent_id_)));
  }

 private:
  std::string project_;
  std::string status_;
  std::string state_;
  std::string tag_;
  std::string parent_id_;
  bool active_only_;
};

}  // namespace

Instances instances_in(const Registry& registry) {
  Instances instances;
  instances.reserve(registry.size());
  for (const Instance& instance : registry.all()) instances.push_back(&instance);
  return instances;
}

void sort_for_listing(Instances& instances) { sort_first(instances, instances.end()); }

Result<std::string> list_reply(Instances candidates, const Json& args, Timestamp now) {
  const InstanceFilter filter(args);
  std::erase_if(candidates, [&](const Instance* instance) { return !filter.accepts(*instance); });
  const auto total = std::ssize(candidates);
  std::array<int64_t, 3> by_status{};
  for (const Instance* instance : candidates) ++by_status[static_cast<size_t>(instance->status)];

  if (has(args, "cursor")) {
    const ListCursor cursor = TRY(ListCursor::parse(text_at(args, "cursor")));
    std::erase_if(candidates, [&](const Instance* instance) {
      return !(cursor.position() < position_of(*instance));
    });
  }
  const auto page_end =
      candidates.begin() +
      std::min(integer_at(args, "limit").value_or(kDefaultLimit), std::ssize(candidates));
  sort_first(candidates, page_end);

  std::string reply;
  reply.reserve(static_cast<size_t>(page_end - candidates.begin()) * kUsualInstanceBytes);
  ObjectWriter writer(reply);
  writer.json("instances", "[");
  for (auto next = candidates.begin(); next != page_end; ++next) {
    if (next != candidates.begin()) reply += ',';
    ObjectWriter item(reply);
    (*next)->write(item, now);
    item.close();
  }
  reply += ']';
  writer.number("total_count", total);
  writer.number("active_count", by_status[0]);
  writer.number("stale_count", by_status[1]);
  writer.number("closed_count", by_status[2]);
  if (page_end != candidates.end())
    writer.text("next_cursor", ListCursor::after(position_of(*page_end[-1])));
  writer.close();
  return reply;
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

Result<const Instance*> only_match(Instances matches, std::string_view typed, Timestamp now) {
  if (matches.empty()) return instance_not_found(typed);
  if (matches.size() == 1) return matches[0];
  sort_for_listing(matches);
  Json shown = Json::array();
  for (size_t i = 0; i < std::min(matches.size(), kMatchesShown); ++i) {
    shown.push_back(parse_stored(matches[i]->to_text(now)));
  }
  const std::string message = "Multiple matches found. Specify full ID or project.";
  return Error{Code::kAmbiguous,
               message,
               {{"matches", shown}, {"match_count", matches.size()}, {"message", message}}};
}

}  // namespace rollcall
