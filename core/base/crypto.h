// SHA-256, randomness, and the text forms of bytes.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace rollcall {

using Hash = std::array<char, 32>;

inline std::string_view view(const Hash& hash) { return {hash.data(), hash.size()}; }
// Nothing unless there are exactly 32 bytes.
std::optional<Hash> to_hash(std::string_view bytes);

// Of the parts, joined.
Hash sha256(std::initializer_list<std::string_view> parts);

std::string random_bytes(size_t count);

// Takes the same time wherever the two differ.
bool same_secret(std::string_view a, std::string_view b);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
// Accepts only what to_base64 would write.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace rollcall
