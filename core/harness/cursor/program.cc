#include "core/harness/program.h"

namespace rollcall {

Program cursor_program() {
  return {
      .harness = "cursor",
      .name = "cursor-agent",
      .resume_word = "--resume",
      .flags = {{{"--model"}, Setting::Takes::kName}},
      .is_one_shot = [](std::span<const std::string> words,
                        bool) { return has_flag(words, {"-p", "--print"}); },
  };
}

}  // namespace rollcall
