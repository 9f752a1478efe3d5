#include "tools/rollcall/views/wording.h"

#include <array>

namespace rollcall {

std::string in_peoples_words(const std::string& text) {
  constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"an instance", "a conversation"},
      {"An instance", "A conversation"},
      {"instance", "conversation"},
      {"Instance", "Conversation"},
  });
  std::string said = text;
  const auto is_in_a_name = [&](size_t place) {
    return place < said.size() &&
           std::string_view("_-/").find(said[place]) != std::string_view::npos;
  };
  for (const auto& [api, plain] : kWords) {
    for (size_t at = said.find(api); at != std::string::npos; at = said.find(api, at + 1)) {
      const bool starts_word = at == 0 || said[at - 1] == ' ';
      if (starts_word && !is_in_a_name(at + api.size())) said.replace(at, api.size(), plain);
    }
  }
  return said;
}

}  // namespace rollcall
