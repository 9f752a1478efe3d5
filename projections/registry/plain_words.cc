#include "projections/registry/plain_words.h"

#include <array>

namespace rollcall {

std::string_view in_plain_words(std::string_view reason) {
  constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"terminal_lost", "its terminal was lost"},
      {"reboot", "lost in a reboot"},
      {"timeout", "it went silent"},
      {"process_gone", "its process ended"},
      {"host_silent", "its host went silent"},
      {"bridge_ended", "its harness ended"},
      {"parent_closed", "its parent closed"},
      {"prompt_input_exit", "quit"},
      {"user_exit", "quit"},
      {"clear", "cleared"},
      {"other", "ended"},
  });
  for (const auto& [stored, plain] : kWords) {
    if (reason == stored) return plain;
  }
  return reason;
}

}  // namespace rollcall
