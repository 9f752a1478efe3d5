// Reads a shell command that may stand in prose, or inside another command's quotes.
#pragma once

#include <vector>

#include "core/redaction/reading.h"

namespace rollcall::redaction {

struct ShellCommand {
  // As they were typed, with their quotes.
  std::vector<Text> words;
  // The text from the operator or line break that ends it.
  Text rest;
};

ShellCommand read_command(Text text);

// Without the quotes around the whole of it.
Text unquoted(Text word);

// What "<<< word" or the first line of a here-document gives the command, or nothing.
Text inline_input(const ShellCommand& command);

}  // namespace rollcall::redaction
