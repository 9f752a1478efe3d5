#pragma once

#include <string>
#include <vector>

#include "core/json/json.h"

namespace rollcall {

// The operation table, with the structs of replies and events, as OpenAPI 3.1.
Json openapi_document();
// What is wrong in its sources, such as an operation with no reply, or a note on no member.
std::vector<std::string> openapi_mistakes();

}  // namespace rollcall
