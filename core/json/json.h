// Reading JSON strictly, and looking into it forgivingly.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace rollcall {

// Refuses repeated keys, since readers disagree on which one counts, and nesting past `max_depth`.
// A leading byte-order mark is skipped, and a lone surrogate escape becomes U+FFFD.
Result<Json> parse_json(std::string_view text, size_t max_depth = limits::kNesting);
Error repeated_field(std::string_view name);

// For text that rollcall wrote itself. Gives null if it is not JSON after all.
Json parse_stored(std::string_view text);
bool is_json(std::string_view text);

// Replaces each \uD800 to \uDFFF escape that lacks its other half with \uFFFD.
std::string mend_surrogates(std::string_view text);

// One line. Invalid UTF-8 becomes U+FFFD.
std::string dump(const Json& value);
// A string as it is, and anything else as JSON.
std::string as_text(const Json& value);

// A field that is missing, or has another type, reads as null, empty, false or absent: events and
// hook payloads may hold anything.
const Json& at(const Json& object, std::string_view key);
const std::string& text_at(const Json& object, std::string_view key);
bool flag_at(const Json& object, std::string_view key);
std::optional<int64_t> integer_at(const Json& object, std::string_view key);
const Json::array_t& list_at(const Json& object, std::string_view key);
std::vector<std::string> texts_at(const Json& object, std::string_view key);
inline bool has(const Json& object, std::string_view key) { return !at(object, key).is_null(); }

// Sets a field, unless the value is null or an empty string, list or object.
void put(Json& object, const std::string& key, Json value);

// An object of the named fields that are present, or of all the others.
Json pick(const Json& object, std::initializer_list<std::string_view> keys);
Json without(const Json& object, std::initializer_list<std::string_view> keys);

}  // namespace rollcall
