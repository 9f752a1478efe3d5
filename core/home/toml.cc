#include "core/home/toml.h"

#include <sstream>

#include <toml++/toml.h>

namespace rollcall {

Result<Json> parse_toml(std::string_view text) {
  try {
    std::ostringstream json;
    json << toml::json_formatter(toml::parse(text));
    return parse_json(json.str());
  } catch (const toml::parse_error& error) {
    return invalid("line {}: {}", error.source().begin.line, error.description());
  }
}

}  // namespace rollcall
