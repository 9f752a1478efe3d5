// A harness as a program: how it is started and resumed, and what of a start is worth repeating.
// No I/O.
#pragma once

#include <functional>
#include <span>

#include "core/events/seat.h"

namespace rollcall {

// An entry of an allow-list: a flag or a variable.
struct Setting {
  enum class Takes {
    kNothing,
    kName,   // One word without spaces, such as a model.
    kPath,   // Of a file or folder that exists.
    kPaths,  // Several of those, with commas.
    kOther,  // Whatever `accepts` does.
  };

  std::vector<std::string_view> names;
  Takes takes = Takes::kNothing;
  bool many = false;  // It takes every word up to the next flag.
  bool (*accepts)(std::string_view value) = nullptr;
};

struct Program {
  std::string_view harness;
  std::string_view name;
  std::string_view resume_word;  // Followed by a session id.
  std::string_view prompt_flag;  // What comes before a first prompt, if anything.
  std::vector<Setting> flags;
  std::vector<Setting> variables;
  // Flags, or flags and their values, with which it no longer asks before it acts.
  std::vector<std::string_view> bypasses;
  // Reasons for a conversation's end that only a person can have caused.
  std::vector<std::string_view> quit_reasons;
  // Whether it ends by itself once it has answered. `words` is its whole command line.
  bool (*is_one_shot)(std::span<const std::string> words, bool has_terminal) = nullptr;
  // Whether it could resume from a transcript that has only this.
  bool (*holds_conversation)(std::string_view transcript) = nullptr;

  // For one whose terminals are clients of a server, which runs the hooks of them all.
  bool has_clients = false;
  std::vector<std::string_view> folder_flags;
  std::optional<Timestamp> (*birth_of)(std::string_view session_id) = nullptr;
};

// Null if rollcall cannot start that harness.
const Program* find_program(std::string_view harness);

Program claude_program();
Program codex_program();
Program cursor_program();
Program gemini_program();

// The absolute path of a file or folder, or nothing if there is none.
using Locate = std::function<std::optional<std::string>(const std::string& path)>;

// What the allow-lists let through, with each flag and value a word of its own. It is used on a
// command line before that is stored, and again on what was stored.
HarnessLaunch allowed_of(const Program& program, const HarnessLaunch& launch, const Locate& locate);

// Those of the program's `bypasses` that an allowed launch has.
std::vector<std::string> bypasses_in(const Program& program, const HarnessLaunch& launch);

// Whether one of the flags is there, with a value or without.
bool has_flag(std::span<const std::string> words, std::initializer_list<std::string_view> flags);
// Empty if none of the flags is there.
std::string value_of_flag(std::span<const std::string> words,
                          std::span<const std::string_view> flags);

// How a conversation that goes on from a brief is opened. No person wrote it.
inline constexpr std::string_view kCarryOn = "Carry on the work of rollcall instance ";

}  // namespace rollcall
