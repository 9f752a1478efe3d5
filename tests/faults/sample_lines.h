#pragma once

#include "core/events/line.h"
#include "eventlog/log.h"
#include "tests/support/results.h"

namespace rollcall {

// The same lines every time, for tests that write a Log with no service.
inline std::vector<std::string> sample_lines(uint64_t count) {
  std::vector<std::string> lines;
  for (uint64_t seq = 1; seq <= count; ++seq) {
    const std::string data = dump({{"text", to_hex(view(sha256({std::to_string(seq)})))}});
    const EventLine event{.seq = {seq}, .type = "note", .instance_id = "a-PS-000001", .data = data};
    lines.push_back(event.to_line());
  }
  return lines;
}

inline Result<std::vector<std::string>> lines_in(const Log& log, const Range& range = {}) {
  std::vector<std::string> lines;
  TRY(log.scan(range, [&](Seq, std::string_view line) {
    lines.emplace_back(line);
    return true;
  }));
  return lines;
}

}  // namespace rollcall
