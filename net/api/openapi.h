#pragma once

#include "core/json/json.h"

namespace rollcall {

// The operation table, with the reply and event schemas of schemas.json, as OpenAPI 3.1.
Json openapi_document();

}  // namespace rollcall
