// A log's key, and the rule that one key never signs two histories.
#pragma once

#include "core/audit/signed_head.h"
#include "core/events/types.h"
#include "core/home/home.h"
#include "eventlog/log.h"

namespace rollcall {

// The home's key. An empty log gets a new one, and so does a log whose key is lost.
Result<SigningKey> key_for(const Home& home, Log& log, std::string_view host, Timestamp now);

// For a log that may be shorter than a head once signed for it: appends log_restored, with
// the log's present size and root, and gives the log a new origin and key.
Result<SigningKey> begin_new_history(const Home& home, Log& log, std::string_view host,
                                     Timestamp now, events::LogRestored restored);

}  // namespace rollcall
