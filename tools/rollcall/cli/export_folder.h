// What the commands that write, check and read exports have in common.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <thread>

#include "core/audit/erasure.h"
#include "core/events/event.h"
#include "core/events/filter.h"
#include "tools/rollcall/cli/command.h"

namespace rollcall {

// A file as one piece of memory, which the kernel pages in and out.
class MappedFile {
 public:
  static Result<std::shared_ptr<MappedFile>> open(const Path& path);
  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

// Calls `visit` with each line, without its newline, until it returns false.
void for_each_line(std::string_view text, bool backwards,
                   const std::function<bool(std::string_view)>& visit);

// Queries on an export, with no daemon. They take it on trust: `verify` is what checks it.
class ExportFolder {
 public:
  static Result<ExportFolder> open(const Path& folder);

  // `args` are as typed for query_events.
  Status query(Json args,
               const std::function<bool(std::string_view line, const EventLine&)>& visit) const;
  std::string project_of(const InstanceId& id) const;
  // As it was registered.
  Facts facts_of(const InstanceId& id) const;

 private:
  Result<InstanceId> resolve(const std::string& typed) const;

  std::shared_ptr<MappedFile> events_;
  events::LogSealed window_;
  std::map<InstanceId, Facts> facts_;
};

// Runs it again while it fails with erased_meanwhile, for some seconds.
template <class Read>
auto past_erasures(const Read& read) {
  for (int tries_left = 10;; std::this_thread::sleep_for(Duration(500))) {
    auto outcome = read();
    if (outcome || outcome.error().message != erased_meanwhile().message || --tries_left == 0)
      return outcome;
  }
}

Option from_option();
Option head_option();
// The note in the file that --head names, or empty.
Result<std::string> take_earlier_head(Invocation& invocation);

}  // namespace rollcall
