// One message in a stream: a line of JSON that says whose events follow and has the signed head
// after the last of them, then the events as they are stored. A beacon is that first line alone.
#pragma once

#include <string>
#include <vector>

#include "core/audit/erasure.h"
#include "eventlog/log.h"

namespace rollcall {

inline constexpr std::string_view kStreamPrefix = "ROLLCALL_";
// After an erasure an origin's stream is replaced by one that is named for that log_erased too.
std::string stream_of(std::string_view origin, Seq erasure = {});
// Nothing if it is not a stream of that origin.
std::optional<Seq> erasure_in_name(std::string_view stream, std::string_view origin);

struct Batch {
  std::string host;
  std::string key;
  std::string head;
  Seq first;
  std::vector<std::string> lines;
  std::vector<ProvedLine> erasures;  // The later log_erased events that bind its lines,
  std::string erasures_head;         // and the signed head that they are proved under.

  std::string encode() const;
  // Checks its form only.
  static Result<Batch> decode(std::string_view message);
};

// What can be wrong with another host's stream, in the detail "problem" of an error.
namespace problems {

inline constexpr std::string_view kAltered = "altered_batch";
inline constexpr std::string_view kGap = "gap";
inline constexpr std::string_view kFork = "fork";
inline constexpr std::string_view kBadErasure = "bad_erasure";
inline constexpr std::string_view kKeyChanged = "key_changed";
inline constexpr std::string_view kCopyFailed = "copy_failed";

}  // namespace problems

Error problem(std::string_view kind, std::string message);
bool is_problem(const Error& error, std::string_view kind);

// Checks that the key signed the batch, and that it agrees with `log` and leaves no gap after it.
// Gives those of its lines that `log` lacks.
Result<std::span<const std::string>> verify_batch(const Batch& batch, const VerifierKey& key,
                                                  const Log& log);

}  // namespace rollcall
