// What stands for another project's event in an export of one project. JSON calls it "withheld".
#pragma once

#include <set>

#include "core/events/line.h"

namespace rollcall {

struct OtherProjectLine {
  Seq seq;
  Timestamp time;
  Hash leaf{};

  // Accepts only what to_line writes.
  static std::optional<OtherProjectLine> parse(std::string_view line);
  std::string to_line() const;
};

// One hash of all such lines of an export, in order. Its seal holds this.
class OtherProjectsHash {
 public:
  void add(std::string_view line) { hash_ = sha256({view(hash_), line}); }
  std::string text() const { return to_base64(view(hash_)); }

 private:
  Hash hash_{};
};

using ShownInstances = std::set<std::string, std::less<>>;

// False if the event is of those instances, or marks a gap in the record.
bool is_of_other_project(const EventLine& event, const ShownInstances& shown);
std::string other_project_line(const EventLine& event, std::string_view line);

}  // namespace rollcall
