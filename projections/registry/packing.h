// Structs to few bytes and back, by the order of their members. The bytes stay in this process's
// memory, so they have no version and are trusted.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json/codec.h"

namespace rollcall::packing {

// Seven bits to a byte.
void write_number(std::string& out, uint64_t number);
uint64_t take_number(std::string_view& in);

// Copies the texts into `block`, which must be empty, and points each view at its copy.
void gather(std::string& block, const std::vector<std::string_view*>& texts);

template <class T>
void write(std::string& out, const T& value);
template <class T>
T take(std::string_view& in);

// A bit for each member that is not blank, and then those members.
template <Described T>
void write_members(std::string& out, const T& object) {
  static_assert(boost::mp11::mp_size<MembersOf<T>>::value <= 64);
  uint64_t present = 0;
  int place = 0;
  for_each_member(object, [&](const char*, const auto& member) {
    if (!codec::is_blank(member)) present |= uint64_t{1} << place;
    ++place;
  });
  write_number(out, present);
  for_each_member(object, [&](const char*, const auto& member) {
    if ((present & 1U) != 0) packing::write(out, member);
    present >>= 1U;
  });
}

template <Described T>
T take_members(std::string_view& in) {
  T object{};
  uint64_t present = take_number(in);
  for_each_member(object, [&]<class Member>(const char*, Member& member) {
    if ((present & 1U) != 0) member = take<Member>(in);
    present >>= 1U;
  });
  return object;
}

template <class T>
void write(std::string& out, const T& value) {
  if constexpr (Described<T>) {
    write_members(out, value);
  } else if constexpr (codec::kIs<T, std::optional>) {
    write_number(out, value ? 1 : 0);
    if (value) packing::write(out, *value);
  } else if constexpr (codec::kIs<T, std::vector> || codec::kIs<T, std::map>) {
    write_number(out, value.size());
    for (const auto& item : value) packing::write(out, item);
  } else if constexpr (codec::kIs<T, std::pair>) {
    packing::write(out, value.first);
    packing::write(out, value.second);
  } else if constexpr (std::same_as<T, std::string>) {
    write_number(out, value.size());
    out += value;
  } else if constexpr (std::same_as<T, InstanceId>) {
    packing::write(out, value.text());
  } else if constexpr (std::same_as<T, Timestamp>) {
    packing::write(out, value.time_since_epoch().count());
  } else if constexpr (std::same_as<T, Seq>) {
    write_number(out, value.value);
  } else {
    static_assert(std::integral<T> || std::is_enum_v<T>);
    write_number(out, static_cast<uint64_t>(value));
  }
}

template <class T>
T take(std::string_view& in) {
  if constexpr (Described<T>) {
    return take_members<T>(in);
  } else if constexpr (codec::kIs<T, std::optional>) {
    return take_number(in) == 0 ? T() : T(take<typename T::value_type>(in));
  } else if constexpr (codec::kIs<T, std::vector> || codec::kIs<T, std::map>) {
    T items;
    for (uint64_t left = take_number(in); left > 0; --left)
      items.insert(items.end(), take<typename T::value_type>(in));
    return items;
  } else if constexpr (codec::kIs<T, std::pair>) {
    auto first = take<std::remove_const_t<typename T::first_type>>(in);
    return T(std::move(first), take<typename T::second_type>(in));
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, InstanceId>) {
    const uint64_t size = take_number(in);
    const std::string_view text = in.substr(0, size);
    in.remove_prefix(size);
    return T(text);
  } else if constexpr (std::same_as<T, Timestamp>) {
    return Timestamp(Duration(take<Duration::rep>(in)));
  } else if constexpr (std::same_as<T, Seq>) {
    return Seq{take_number(in)};
  } else {
    return static_cast<T>(take_number(in));
  }
}

}  // namespace rollcall::packing
