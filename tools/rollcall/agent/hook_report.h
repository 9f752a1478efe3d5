#pragma once

#include <optional>

#include "core/harness/harness.h"
#include "core/home/config.h"
#include "core/redaction/redactor.h"

namespace rollcall {

// A hook's call as a report that fits the API's limits.
class HookReport {
 public:
  HookReport(const Home& home, const Harness& harness, HookCall call);

  // Null if it comes from an excluded folder.
  const Json& args() const { return args_; }
  // A report, fit to be stored by the hook itself.
  Json scrubbed(Json report);

 private:
  const Redactor& redactor();
  std::string fit(const std::string& text, size_t max_chars);

  std::optional<Config> config_;  // Absent if it is broken.
  Exclusion exclusion_;
  std::optional<Redactor> redactor_;
  Json args_;
};

// The pid of the harness that runs this hook or status line.
int64_t hooking_pid(const Harness& harness);

}  // namespace rollcall
