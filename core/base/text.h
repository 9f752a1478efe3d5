// UTF-8 text, as people type it and as terminals and shells must be given it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rollcall {

std::string_view trim(std::string_view text);
std::string_view skip_bom(std::string_view text);
std::string ascii_lower(std::string_view text);

// The trimmed, non-empty pieces between separators.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// "1 event", "2 events".
std::string counted(uint64_t count, std::string_view noun);

// Digits and nothing else.
std::optional<uint64_t> parse_count(std::string_view text);

bool is_utf8(std::string_view text);
// With U+FFFD for each invalid byte.
std::string mend_utf8(std::string_view text);
size_t count_chars(std::string_view text);

// Equal for texts that differ only in letter case or in how accents are composed, in any script.
std::string fold_case(std::string_view text);

// At most `max_chars` characters, the last of them "…" if anything was cut.
std::string shorten(std::string_view text, size_t max_chars);

// The last `count` characters, or all if there are fewer.
std::string_view last_chars(std::string_view text, size_t count);

// A reader that keeps only the start of a text ends it with this noncharacter.
inline constexpr std::string_view kRestUnread = "\uFFFF";

// Shortened, with one space for each run of spaces and line breaks.
std::string one_line(std::string_view text, size_t max_chars);

// Control characters, direction overrides and invalid bytes written as visible escapes, so that
// the result is one harmless line on a terminal.
std::string printable(std::string_view text);

// The number of terminal columns that printable text takes.
size_t display_width(std::string_view text);

// With "‹" for the "<" of each tag like </system-reminder> or <hook_context>. Harnesses frame what
// they tell a model in such tags, and users' text must not end the frame or begin another.
std::string without_tags(std::string_view text);

// One word for a POSIX shell.
std::string shell_quote(std::string_view word);

// Removes the first line from `text`, and gives it without its newline.
std::string_view take_line(std::string_view& text);

}  // namespace rollcall
