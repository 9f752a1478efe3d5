#pragma once

#include "core/home/transcript_files.h"
#include "net/api/operation.h"
#include "net/api/operations/fields.h"

namespace rollcall::api {

struct ImportRequest {
  std::string harness;
  std::vector<std::string> files;
  std::optional<Timestamp> since;
  bool dry_run = false;
  bool last_try = false;
  std::string account;
  bool words_again = false;
};

// Of one request in its reply, and of them all in what `rollcall import` prints.
struct ImportTotals {
  uint64_t conversations = 0;  // With anything new. Sub-agents do not count.
  uint64_t events = 0;
  uint64_t skipped = 0;
  uint64_t running = 0;
  std::vector<Unreadable> unreadable;
  uint64_t held_back = 0;  // Conversations with words from before an erasure.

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

inline Declared<ImportRequest> import_transcripts() {
  return {
      {.name = "import_transcripts",
       .method = "POST",
       .path = "/v1/imports",
       .access = Access::kSocketOnly,
       .title = "Import transcripts",
       .description = "Reads a harness's transcripts, and appends what the log lacks. It is safe "
                      "to repeat. Served on the Unix socket only.",
       .reply = "Import"},
      {{&ImportRequest::harness, {"harness", Kind::kText, "Whose they are.", true, 64}},
       {&ImportRequest::files, {"files", Kind::kTexts, "Their absolute paths, the oldest first."}},
       {&ImportRequest::since,
        {"since", Kind::kTime, "Only conversations that went on until this time or later."}},
       field::tz(),
       {&ImportRequest::dry_run,
        {"dry_run", Kind::kBoolean, "Count what is new, and add nothing."}},
       {&ImportRequest::last_try,
        {"last_try", Kind::kBoolean,
         "Do not put off a fork or a sub-agent whose parent is not in the log."}},
       {&ImportRequest::words_again,
        {"words_again", Kind::kBoolean,
         "Add words from before an erasure to conversations that the log has, though they may be "
         "what was erased."}},
       {&ImportRequest::account,
        {"account", Kind::kText,
         "The harness's own folder. With it, imported conversations that are running are "
         "found."}}}};
}

}  // namespace rollcall::api
