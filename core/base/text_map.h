#pragma once

#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

namespace rollcall {

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// Searched by string_view without a copy. Its values move when it grows.
template <class Value>
using TextMap = boost::unordered_flat_map<std::string, Value, TextHash, std::equal_to<>>;

}  // namespace rollcall
