#include "net/privacy/erase_requests.h"

#include "core/base/text.h"
#include "core/redaction/redactor.h"

namespace rollcall {
namespace {

bool asks_to_erase(std::string_view text) {
  const size_t verb = text.find("erase");
  if (verb == std::string_view::npos) return false;
  const bool is_command = text.find("rollcall") < text.rfind("erase") &&
                          text.find("--contains", verb) != std::string_view::npos;
  return is_command || text.find("/v1/log/erase") != std::string_view::npos;
}

}  // namespace

void drop_erase_request(std::string& text, bool is_command) {
  if (!asks_to_erase(text)) return;
  const std::string stand_in = "rollcall erase " + std::string(kRedacted);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    lines.emplace_back(asks_to_erase(line) ? stand_in : line);
  }
  const std::string kept = join(lines, "\n");
  text = is_command || asks_to_erase(kept) ? stand_in : kept;
}

void drop_erase_requests(Json& value, bool is_command) {
  if (value.is_object()) {
    for (auto& [key, inner] : value.get_ref<Json::object_t&>())
      drop_erase_requests(inner, is_command || key == std::string_view("command"));
  } else if (value.is_array()) {
    for (Json& item : value) drop_erase_requests(item, is_command);
  } else if (value.is_string()) {
    drop_erase_request(value.get_ref<std::string&>(), is_command);
  }
}

}  // namespace rollcall
