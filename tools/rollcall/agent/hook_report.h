#pragma once

#include <optional>

#include "core/home/config.h"
#include "core/redaction/redactor.h"
#include "tools/rollcall/harness/adapter.h"

namespace rollcall {

// A hook's payload as a report that fits the API's limits.
class HookReport {
 public:
  HookReport(const Home& home, const Adapter& adapter, const Json& payload);

  // Null if there is nothing to report.
  const Json& args() const { return args_; }
  // A report, fit to be stored by the hook itself.
  Json scrubbed(Json report);

 private:
  const Redactor& redactor();
  void fit(Json& object, const char* key, size_t max_chars);
  void fit_event(Json& data, const Path& cwd, const Path& root);

  std::optional<Config> config_;  // Absent if it is broken.
  std::optional<Redactor> redactor_;
  Json args_;
};

// The pid of the harness that runs this hook or status line.
int64_t hooking_pid(const Adapter& adapter);

}  // namespace rollcall
