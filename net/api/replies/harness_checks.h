#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/home/transcript_files.h"

namespace rollcall::api {

// Of one folder that a harness was set up in.
struct HarnessCheck {
  std::string harness;
  std::string folder;
  Timestamp set_up_at;
  std::string version;
  std::optional<Timestamp> last_heard;
  uint64_t unrecorded = 0;
  uint64_t imported = 0;
  std::optional<Timestamp> last_unrecorded;
  std::vector<Unreadable> unreadable;

  static constexpr std::string_view kRequired = "harness folder set_up_at unrecorded";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"version", "That wrote its latest transcript."},
      {"last_heard", "Its latest hook, from any of the harness's folders."},
      {"unrecorded", "Conversations with a prompt for which no hook came."},
      {"imported", "Those of them that an import has read since."},
  });
};
BOOST_DESCRIBE_STRUCT(HarnessCheck, (),
                      (harness, folder, set_up_at, version, last_heard, unrecorded, imported,
                       last_unrecorded, unreadable))

struct HarnessChecks {
  std::vector<HarnessCheck> harnesses;

  static constexpr std::string_view kSchemaName = "HarnessChecks";
  static constexpr std::string_view kRequired = "harnesses";
};
BOOST_DESCRIBE_STRUCT(HarnessChecks, (), (harnesses))

}  // namespace rollcall::api
