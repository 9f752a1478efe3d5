#pragma once

#include "net/api/operation.h"
#include "net/api/operations/fields.h"
#include "net/api/replies/import.h"

namespace rollcall::api {

// Reading waits for the index between requests, so few large ones are quicker.
inline constexpr size_t kFilesOfAnImport = 500;

struct ImportRequest {
  std::string harness;
  std::vector<std::string> files;
  std::optional<Timestamp> since;
  bool dry_run = false;
  bool last_try = false;
  std::string account;
  bool words_again = false;
};

inline Declared<ImportRequest> import_transcripts() {
  return {
      {.name = "import_transcripts",
       .method = "POST",
       .path = "/v1/imports",
       .access = Access::kSocketOnly,
       .title = "Import transcripts",
       .description = "Reads a harness's transcripts, and appends what the log lacks. It is safe "
                      "to repeat. Served on the Unix socket only."},
      {{&ImportRequest::harness, {"harness", Kind::kText, "Whose they are.", true, 64}},
       {&ImportRequest::files,
        {.name = "files",
         .kind = Kind::kTexts,
         .description = "Their absolute paths, the oldest first.",
         .max_items = kFilesOfAnImport}},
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
