// Structs to JSON and back. A struct's fields are those of its BOOST_DESCRIBE_STRUCT, by the same
// names and in that order. An enumerator kTerminalLost is "terminal_lost".
//
// Writing leaves out a field that is blank: zero, false, empty or absent. One whose zero means
// something is an optional. Reading forgives: a field that is unknown, or has another type, is
// passed over.
//
// A struct may say more of itself, in static members:
//   kRequired    The names of the fields that are written even when blank, with spaces between.
//   kSchemaName  Its name in OpenAPI.
//   kNotes       An array of FieldNote, for OpenAPI. schema.h has the rest that bears only on that.

struct FieldNote {
  std::string_view field;  // Empty for the struct itself. "files[].op" is in the items of a list.
  std::string_view description;
  std::string_view choices;  // The values that a text may have, with spaces between.
};
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <boost/describe.hpp>
#include <fmt/format.h>

#include "core/base/id.h"
#include "core/json/view.h"
#include "core/json/writer.h"

namespace rollcall {

// A field that an event sets. Setting it to a blank is written as null.
template <class T>
struct Change {
  bool made = false;
  T value{};

  void set(T to) { *this = {true, std::move(to)}; }
};

// A number that is written without a point if it is whole.
struct Number {
  double value = 0;
};

template <class T>
concept Described = boost::describe::has_describe_members<T>::value;

template <Described T>
using MembersOf = boost::describe::describe_members<T, boost::describe::mod_public |
                                                           boost::describe::mod_inherited>;

// Calls `visit` with the name and the value of each.
template <class T, class Visit>
void for_each_member(T& object, Visit visit) {
  boost::mp11::mp_for_each<MembersOf<std::remove_const_t<T>>>(
      [&](auto member) { visit(member.name, object.*member.pointer); });
}

std::string enumerator_in_json(std::string_view enumerator);

// In the order of their values, which must count from 0.
template <class Enum>
const std::vector<std::string>& names_of() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
        [&](auto enumerator) { all.push_back(enumerator_in_json(enumerator.name)); });
    return all;
  }();
  return names;
}

template <class Enum>
  requires boost::describe::has_describe_enumerators<Enum>::value
std::string_view name_of(Enum value) {
  return names_of<Enum>()[static_cast<size_t>(value)];
}

template <class Enum>
std::optional<Enum> enum_named(std::string_view name) {
  const std::vector<std::string>& names = names_of<Enum>();
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<Enum>(found - names.begin()));
}

namespace codec {

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

constexpr bool is_listed(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

// By the kRequired of the struct that declares the member.
template <class Value, class Owner>
consteval bool is_required(Value Owner::*, std::string_view name) {
  if constexpr (requires { Owner::kRequired; }) return is_listed(Owner::kRequired, name);
  return false;
}

template <class T>
bool is_blank(const T& value) {
  if constexpr (kIs<T, Change>) {
    return !value.made;
  } else if constexpr (kIs<T, std::optional>) {
    return !value.has_value();
  } else if constexpr (std::same_as<T, Json>) {
    return value.is_null();
  } else if constexpr (Described<T>) {
    bool blank = true;
    for_each_member(value, [&](const char*, const auto& one) { blank = blank && is_blank(one); });
    return blank;
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else {
    return value == T{};
  }
}

template <class T>
void write(std::string& out, const T& value);

template <class T>
void write_field(ObjectWriter& writer, std::string_view name, const T& value) {
  if (!is_blank(value)) write(writer.begin(name), value);
}

template <Described T>
void write_fields(ObjectWriter& writer, const T& object) {
  boost::mp11::mp_for_each<MembersOf<T>>([&]<class Member>(Member) {
    const auto& value = object.*Member::pointer;
    if (is_required(Member::pointer, Member::name) || !is_blank(value))
      write(writer.begin(Member::name), value);
  });
}

template <class T>
void write(std::string& out, const T& value) {
  if constexpr (kIs<T, Change>) {
    if (is_blank(value.value)) {
      out += "null";
    } else {
      write(out, value.value);
    }
  } else if constexpr (kIs<T, std::optional>) {
    if (value) {
      write(out, *value);
    } else {
      out += "null";
    }
  } else if constexpr (kIs<T, std::map>) {
    out += '{';
    for (const auto& [key, one] : value) {
      if (out.back() != '{') out += ',';
      append_json(out, key);
      write(out += ':', one);
    }
    out += '}';
  } else if constexpr (kIs<T, std::vector>) {
    out += '[';
    for (const auto& item : value) write(&item == value.data() ? out : out += ',', item);
    out += ']';
  } else if constexpr (kIs<T, std::pair>) {
    write(out += '[', value.first);
    write(out += ',', value.second);
    out += ']';
  } else if constexpr (Described<T>) {
    ObjectWriter writer(out);
    write_fields(writer, value);
    writer.close();
  } else if constexpr (std::is_enum_v<T>) {
    append_json(out, name_of(value));
  } else if constexpr (std::same_as<T, InstanceId>) {
    append_json(out, value.text());
  } else if constexpr (std::same_as<T, Seq>) {
    write(out, value.value);
  } else if constexpr (std::same_as<T, Number>) {
    const bool is_whole = value.value == std::floor(value.value);
    out += is_whole ? fmt::format("{:.0f}", value.value) : dump(value.value);
  } else if constexpr (std::same_as<T, Json> || std::floating_point<T>) {
    append_tree(out, value);
  } else if constexpr (std::same_as<T, bool>) {
    out += value ? "true" : "false";
  } else if constexpr (std::integral<T>) {
    out += fmt::format_int(value).c_str();
  } else if constexpr (std::same_as<T, Duration>) {
    write(out, value.count());
  } else {
    append_json(out, value);
  }
}

// False, and no change, if the JSON has another type.
template <class View, class T>
bool read(View json, T& value) {
  const auto take = [&](const auto& found) {
    if (found) value = T(*found);
    return found.has_value();
  };
  if constexpr (kIs<T, Change>) {
    return value.made = json.is_null() || read(json, value.value);
  } else if constexpr (kIs<T, std::optional>) {
    if (!read(json, value.emplace())) value.reset();
    return value.has_value();
  } else if constexpr (kIs<T, std::map>) {
    return json.for_each_field(
        [&](std::string_view key, View one) { read(one, value[std::string(key)]); });
  } else if constexpr (kIs<T, std::vector>) {
    value.clear();
    return json.for_each_item([&](View item) {
      if (!read(item, value.emplace_back())) value.pop_back();
    });
  } else if constexpr (kIs<T, std::pair>) {
    int place = 0;
    return json.for_each_item(
        [&](View item) { place++ == 0 ? read(item, value.first) : read(item, value.second); });
  } else if constexpr (Described<T>) {
    if constexpr (requires { T::kShortForm; }) {
      if (read(json, value.*T::kShortForm)) return true;
    }
    return json.for_each_field([&](std::string_view key, View field) {
      for_each_member(value, [&](std::string_view name, auto& member) {
        if (key == name) read(field, member);
      });
    });
  } else if constexpr (std::same_as<T, Json>) {
    return !(value = json.copy()).is_null();
  } else if constexpr (std::is_enum_v<T>) {
    return take(enum_named<T>(json.text().value_or("")));
  } else if constexpr (std::same_as<T, Timestamp>) {
    return take(read_time(json.text().value_or("")));
  } else if constexpr (std::same_as<T, Seq> || std::same_as<T, Number>) {
    return read(json, value.value);
  } else if constexpr (std::same_as<T, bool>) {
    return take(json.flag());
  } else if constexpr (std::integral<T> || std::same_as<T, Duration>) {
    return take(json.integer());
  } else if constexpr (std::floating_point<T>) {
    return take(json.number());
  } else {
    return take(json.text());
  }
}

}  // namespace codec

// Copies the fields that are not blank.
template <Described T>
void overlay(T& object, const T& over) {
  boost::mp11::mp_for_each<MembersOf<T>>([&](auto member) {
    if (!codec::is_blank(over.*member.pointer)) object.*member.pointer = over.*member.pointer;
  });
}

template <class T>
std::string encode(const T& value) {
  std::string text;
  if constexpr (Described<T>) text.reserve(std::min<size_t>(sizeof(T), 1000));  // A fair guess.
  codec::write(text, value);
  return text;
}

template <class T>
T decode(std::string_view text) {
  T value{};
  codec::read(JsonView::parse(text), value);
  return value;
}

// For the edges that hold a tree.
template <class T>
Json as_json(const T& value) {
  return parse_stored(encode(value));
}

template <class T>
T json_as(const Json& json) {
  T value{};
  codec::read(TreeView{json}, value);
  return value;
}

}  // namespace rollcall
