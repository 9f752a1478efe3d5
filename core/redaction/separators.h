// The ways in which languages join a name to its value.
#pragma once

#include <optional>

#include "core/redaction/finders.h"

namespace rollcall::redaction {

enum class Separator {
  kTight,     // NAME=value, <name>value</name>
  kFlag,      // --name value
  kEquals,    // name = value
  kColon,     // name: value
  kArgument,  // f("name", "value"), name("value"), name == "value"
};

struct Binding {
  Separator separator;
  // The text from the value on.
  Text rest;
};

std::optional<Binding> read_binding(const Term& name);

}  // namespace rollcall::redaction
