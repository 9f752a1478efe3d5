// Times and durations as people type them.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/base/error.h"
#include "core/base/time.h"

namespace rollcall {

// "90s", "2h", "1h30m", "7d", "250ms", "1.5 hours".
Result<Duration> parse_duration(std::string_view text);

// RFC 3339 and its looser forms, Unix seconds, "now", "today 14:00", "yesterday", or an age such as
// "2h". `zone` is an IANA name, an offset such as -07:00, or empty for this process's own zone; it
// applies to times that name none. What could mean two moments is refused.
Result<Timestamp> parse_time(std::string_view text, Timestamp now, const std::string& zone = {});

Status check_zone(const std::string& zone);

// `format` is as for strftime, in this process's zone.
std::string format_local(Timestamp time, const std::string& format);
// Gives a time's date in that zone, such as "2026-03-02".
using DayOf = std::function<std::string(Timestamp)>;
Result<DayOf> days_in(const std::string& zone);

}  // namespace rollcall
