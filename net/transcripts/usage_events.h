// How a transcript's requests become instance_usage events.
#pragma once

#include "core/events/event.h"
#include "core/harness/transcript.h"
#include "net/privacy/privacy_gate.h"

namespace rollcall {

// A request's id as it is stored: a number, which erasing keeps and JavaScript can hold.
int64_t digest_of(const Transcript::Request& request);

// One for each turn and rate, and for each quarter of an hour of a long turn, so that every zone's
// days come out exact. `turn_of` tells turns apart.
std::vector<Draft> usage_drafts(std::span<const Transcript::Request> requests,
                                const std::function<size_t(const Transcript::Request&)>& turn_of,
                                const PrivacyGate& gate, Timestamp now);

}  // namespace rollcall
