#pragma once

#include "core/harness/transcript.h"

namespace rollcall {

// Its ids, of threads and of turns, are version 7 UUIDs, which begin with the time in milliseconds.
std::optional<Timestamp> birth_of_thread(std::string_view id);
// An editor puts its open files, selection and the like before what was typed.
std::string_view without_editor_preamble(std::string_view prompt);

TranscriptFormat codex_transcripts();

}  // namespace rollcall
