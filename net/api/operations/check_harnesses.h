#pragma once

#include "core/home/transcript_files.h"
#include "net/api/operation.h"

namespace rollcall::api {

// Of one folder that a harness was set up in.
struct HarnessCheck {
  std::string harness;
  std::string folder;
  Timestamp set_up_at;
  std::string version;                  // That wrote its latest transcript.
  std::optional<Timestamp> last_heard;  // By a hook, from any of the harness's folders.
  std::optional<uint64_t> unrecorded;   // Conversations.
  uint64_t imported = 0;                // Those of them that an import has read since.
  std::optional<Timestamp> last_unrecorded;
  std::vector<Unreadable> unreadable;
};
BOOST_DESCRIBE_STRUCT(HarnessCheck, (),
                      (harness, folder, set_up_at, version, last_heard, unrecorded, imported,
                       last_unrecorded, unreadable))

struct HarnessChecks {
  std::vector<HarnessCheck> harnesses;

  static constexpr std::string_view kRequired = "harnesses";
};
BOOST_DESCRIBE_STRUCT(HarnessChecks, (), (harnesses))

inline Operation check_harnesses() {
  return {.name = "check_harnesses",
          .method = "GET",
          .path = "/v1/harnesses",
          .access = Access::kSocketOnly,
          .title = "Look for what hooks missed",
          .description =
              "Holds the transcripts of each harness that is set up against the log. "
              "Served on the Unix socket only.",
          .reply = "HarnessChecks"};
}

}  // namespace rollcall::api
