#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/home/transcript_files.h"

namespace rollcall::api {

// Of one request in its reply, and of them all in what `rollcall import` prints.
struct ImportTotals {
  uint64_t conversations = 0;
  uint64_t events = 0;
  uint64_t skipped = 0;
  uint64_t running = 0;
  std::vector<Unreadable> unreadable;
  uint64_t held_back = 0;

  void add(const ImportTotals& more) {
    conversations += more.conversations;
    events += more.events;
    skipped += more.skipped;
    running += more.running;
    held_back += more.held_back;
    unreadable.insert(unreadable.end(), more.unreadable.begin(), more.unreadable.end());
  }
  void skip(const Unreadable& file) { add({.skipped = 1, .unreadable = {file}}); }

  static constexpr std::string_view kRequired =
      "conversations events skipped running unreadable held_back";
};
BOOST_DESCRIBE_STRUCT(ImportTotals, (),
                      (conversations, events, skipped, running, unreadable, held_back))

struct ImportReply : ImportTotals {
  std::vector<std::string> put_off;

  static constexpr std::string_view kSchemaName = "Import";
  static constexpr std::string_view kRequired = "put_off";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"conversations", "With anything new. Sub-agents do not count."},
      {"skipped", "Records and files that could not be read."},
      {"held_back", "Known conversations that lack words from before an erasure."},
      {"put_off", "Files to give again after the others."},
  });
};
BOOST_DESCRIBE_STRUCT(ImportReply, (ImportTotals), (put_off))

}  // namespace rollcall::api
