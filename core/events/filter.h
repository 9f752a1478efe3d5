#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/events/line.h"

namespace rollcall {

struct EventQuery {
  std::optional<Timestamp> since;
  std::optional<Timestamp> until;
  Seq after;
  std::optional<Seq> before;
  std::string instance_id;
  std::string project;
  std::string event_type;  // These two are lists, with commas.
  std::string exclude_event_type;
  std::string file;
  std::string contains;
  std::optional<uint64_t> limit;
  std::string order;
  std::string host;
  bool exclude_imported = false;
};

// Which events a query wants, whether they come from a log or from an export.
class EventFilter {
 public:
  // The project that an instance was registered in.
  using ProjectOf = std::function<std::string(const InstanceId&)>;

  EventFilter() = default;
  // The query's `instance_id` must be a full id.
  EventFilter(const EventQuery& query, ProjectOf project_of);

  // False if the window alone decides, so that lines need not be looked into.
  bool selects() const;
  bool wants_type(std::string_view type) const;
  bool accepts(const EventLine& event);

  const InstanceId& instance_id() const { return instance_id_; }
  const std::vector<std::string>& types() const { return types_; }
  const std::string& project() const { return project_; }  // This and `contains` are folded.
  const std::string& contains() const { return contains_; }
  const std::string& file() const { return file_; }
  bool excludes_imported() const { return exclude_imported_; }
  const std::optional<Timestamp>& since() const { return since_; }
  const std::optional<Timestamp>& until() const { return until_; }

 private:
  bool in_project(std::string_view instance_id);
  bool data_matches(const EventLine& event) const;

  std::optional<Timestamp> since_;
  std::optional<Timestamp> until_;
  InstanceId instance_id_;
  std::vector<std::string> types_;
  std::vector<std::string> excluded_types_;
  std::string project_;
  std::string file_;
  std::string contains_;
  bool exclude_imported_ = false;
  ProjectOf project_of_;
  std::map<std::string, bool, std::less<>> in_project_;
};

// Whether one path ends with the other in whole components. Recorded paths are relative to their
// worktree, while people ask with a bare name or an absolute path.
bool same_file(std::string_view recorded, std::string_view asked);

}  // namespace rollcall
