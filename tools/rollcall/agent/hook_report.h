#pragma once

#include <optional>

#include "core/harness/harness.h"
#include "core/home/config.h"
#include "core/redaction/redactor.h"
#include "projections/registry/writes/report.h"

namespace rollcall {

// A hook's call as a report that has passed the privacy gate, and fits the API's limits. Nothing if
// it comes from an excluded folder.
std::optional<Report> report_of(const Home& home, const Harness& harness, HookCall call);

// The pid of the harness that runs this hook or status line.
int64_t hooking_pid(const Harness& harness);

}  // namespace rollcall
