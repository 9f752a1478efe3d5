// A harness's command line, and what of it is worth repeating.
#pragma once

#include "core/harness/harness.h"

namespace rollcall {

// The absolute path of a file or folder, or nothing if there is none.
using Locate = std::function<std::optional<std::string>(const std::string& path)>;

// What the allow-lists let through, with each flag and value a word of its own. It is used on a
// command line before that is stored, and again on what was stored.
HarnessLaunch allowed_of(const Harness& harness, const HarnessLaunch& launch, const Locate& locate);

// The same without paths, which mean something else outside, and without what bypasses permissions.
HarnessLaunch allowed_in_sandbox(const Harness& harness, const HarnessLaunch& launch);
// Those of the harness's `bypasses` that an allowed launch has.
std::vector<std::string> bypasses_in(const Harness& harness, const HarnessLaunch& launch);

// Whether one of the flags is there, with a value or without.
bool has_flag(std::span<const std::string> words, std::initializer_list<std::string_view> flags);
// Empty if none of the flags is there.
std::string value_of_flag(std::span<const std::string> words,
                          std::span<const std::string_view> flags);

// How a conversation that goes on from a brief is opened. No person wrote it.
inline constexpr std::string_view kCarryOn = "Carry on the work of rollcall instance ";

}  // namespace rollcall
