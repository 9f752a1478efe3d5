// Operations as a model sees them: described for it, and paged to fit its context.
#pragma once

#include <string>

#include "net/api/operation.h"

namespace rollcall::mcp {

std::string_view instructions(bool through_bridge);
Json tool_list(bool through_bridge);
const Operation* find_tool(std::string_view name);

// What a model sent, less what its harness added, with the defaults that suit a model.
Json tool_arguments(const Operation& operation, const Json& sent);

struct ToolResult {
  std::string text;  // The whole reply as JSON, since some harnesses show the model nothing else.
  bool is_error = false;
};

ToolResult tool_result(const Operation& operation, const Json& arguments,
                       const Result<std::string>& outcome);

}  // namespace rollcall::mcp
