#include "core/events/filter.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/events/types.h"

namespace rollcall {
namespace {

constexpr size_t kRememberedInstances = 50'000;

// JSON writes all but a few characters as they are, so most events need not be parsed.
bool may_mention(std::string_view json, const std::string& folded) {
  const auto is_escaped = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  return std::ranges::any_of(folded, is_escaped) ||
         fold_case(json).find(folded) != std::string::npos;
}

bool mentions(const Json& value, const std::string& folded) {
  if (value.is_string())
    return fold_case(value.get<std::string>()).find(folded) != std::string::npos;
  if (value.is_primitive()) return dump(value).find(folded) != std::string::npos;
  return std::ranges::any_of(value, [&](const Json& inner) { return mentions(inner, folded); });
}

}  // namespace

bool same_file(std::string_view recorded, std::string_view asked) {
  while (asked.starts_with("./")) asked.remove_prefix(2);
  const auto ends_with = [](std::string_view path, std::string_view tail) {
    return path.ends_with(tail) &&
           (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
  };
  if (recorded.empty()) return false;
  return ends_with(recorded, asked) || (asked.starts_with('/') && ends_with(asked, recorded));
}

EventFilter::EventFilter(const EventQuery& query, ProjectOf project_of)
    : since_(query.since),
      until_(query.until),
      instance_id_(query.instance_id),
      types_(split(ascii_lower(query.event_type), ',')),
      excluded_types_(split(ascii_lower(query.exclude_event_type), ',')),
      project_(fold_case(query.project)),
      file_(query.file),
      contains_(fold_case(query.contains)),
      exclude_imported_(query.exclude_imported),
      project_of_(std::move(project_of)) {}

bool EventFilter::selects() const {
  return !instance_id_.empty() || !types_.empty() || !excluded_types_.empty() ||
         !project_.empty() || !file_.empty() || !contains_.empty() || exclude_imported_;
}

bool EventFilter::wants_type(std::string_view type) const {
  return (types_.empty() || std::ranges::count(types_, type) > 0) &&
         std::ranges::count(excluded_types_, type) == 0;
}

bool EventFilter::accepts(const EventLine& event) {
  if ((since_ && event.time < *since_) || (until_ && event.time >= *until_)) return false;
  if (!instance_id_.empty() && event.instance_id != instance_id_.text()) return false;
  if (!wants_type(event.type) || (exclude_imported_ && event.imported())) return false;
  if (!project_.empty() && !in_project(event.instance_id)) return false;
  return (file_.empty() && contains_.empty()) || data_matches(event);
}

bool EventFilter::in_project(std::string_view instance_id) {
  if (instance_id.empty()) return false;
  if (const auto known = in_project_.find(instance_id); known != in_project_.end())
    return known->second;
  if (in_project_.size() == kRememberedInstances) in_project_.clear();
  const bool inside = fold_case(project_of_(InstanceId(instance_id))) == project_;
  in_project_.emplace(instance_id, inside);
  return inside;
}

bool EventFilter::data_matches(const EventLine& event) const {
  if (!file_.empty() && event.data.find("\"files\"") == std::string_view::npos) return false;
  const auto is_the_file = [&](const events::File& file) { return same_file(file.path, file_); };
  if (!file_.empty() && std::ranges::none_of(decode<events::Work>(event.data).files, is_the_file))
    return false;
  return contains_.empty() || event.type.find(contains_) != std::string_view::npos ||
         (may_mention(event.data, contains_) && mentions(parse_stored(event.data), contains_));
}

}  // namespace rollcall
