// Reads one value, in whatever language: inside its quotes, or else as far as it seems to go.
#pragma once

#include "core/redaction/reading.h"

namespace rollcall::redaction {

struct Literal {
  Text value;
  Text after;
  Text quote;

  bool is_quoted() const { return !quote.empty(); }
};

// Looks no further than kGlanceBytes.
Literal glance_at_literal(Text text);
Literal read_literal(Text text);

// Whether the quote that `text` starts with ends a string, as in: grep "password=" *.env
bool is_closing_quote(Text before, Text text);

}  // namespace rollcall::redaction
