// Cuts what a harness says down to what is stored, alike for a hook and for a transcript.
#pragma once

#include <functional>

#include "core/events/types.h"
#include "core/os/files.h"
#include "core/redaction/redactor.h"

namespace rollcall {

// As Redactor::redact, but the marks that it puts in may lengthen the text only a little.
std::string redact_and_cut(const Redactor& redactor, std::string_view text, size_t max_chars);

struct Trimming {
  // Must remove secrets before it cuts, so that none is left in part.
  std::function<std::string(const std::string& text, size_t max_chars)> fit;
  std::function<bool(const Path& file)> is_excluded;
  Path cwd;
  Path root;  // Paths are made relative to it, so that a file has one name in every checkout.
  bool keeps_commands = true;
  bool keeps_prompts = true;
  bool keeps_replies = true;  // And plans.
};

void trim_event(events::Body& event, const Trimming& trimming);

}  // namespace rollcall
