// The arguments of an MCP call, as they are recorded.
#pragma once

#include <string>

#include "core/json/json.h"

namespace rollcall {

// JSON, with a length for whatever is named like a file's contents. Its other texts are whole,
// since secrets must be looked for before any is cut.
std::string arguments_as_text(const Json& arguments);
// Once the secrets are gone: with each text cut short, and then the whole.
std::string cut_arguments(Json arguments);

}  // namespace rollcall
