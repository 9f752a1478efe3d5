// A member of a struct, whatever its type. It lets one function read, write or scrub any request.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "core/json/codec.h"

namespace rollcall {

// Not a list or a record: those are filled part by part.
using FieldValue = std::variant<std::string_view, int64_t, bool, Timestamp, Json>;

// It points at its value, which must outlive it. An empty one takes anything and keeps nothing.
class Slot {
 public:
  Slot() = default;
  template <class T>
  static Slot of(T& value) {
    static constexpr Typed<T> kType{};
    return Slot(&value, kType);
  }

  void set(FieldValue value) const { type_->set(value_, std::move(value)); }
  // Makes it an empty record or list, if it is one that can be absent.
  void begin_record() const { type_->begin(value_, Json::value_t::object); }
  void begin_list() const { type_->begin(value_, Json::value_t::array); }
  Slot member(std::string_view name) const { return type_->member(value_, name); }
  Slot add_item() const { return type_->item(value_, size()); }

  bool is_blank() const { return type_->is_blank(value_); }
  size_t size() const { return type_->size(value_); }
  Slot item(size_t index) const { return type_->item(value_, index); }
  // Null unless it holds one.
  std::string* text() const { return type_->text(value_); }
  Json* tree() const { return type_->tree(value_); }
  // As JSON. Not for a list or a record.
  void write(std::string& out) const { type_->write(value_, out); }

 private:
  struct Type {
    // NOLINTNEXTLINE(performance-unnecessary-value-param): those that override it move from it.
    virtual void set(void*, FieldValue) const {}
    virtual void begin(void*, Json::value_t) const {}
    virtual Slot member(void*, std::string_view) const { return {}; }
    virtual Slot item(void*, size_t) const { return {}; }  // One past the last is added.
    virtual bool is_blank(void*) const { return true; }
    virtual size_t size(void*) const { return 0; }
    virtual std::string* text(void*) const { return nullptr; }
    virtual Json* tree(void*) const { return nullptr; }
    virtual void write(void*, std::string&) const {}
  };
  template <class T>
  struct Typed;

  Slot(void* value, const Type& type) : value_(value), type_(&type) {}
  static const Type& no_type() {
    static constexpr Type kNone{};
    return kNone;
  }

  void* value_ = nullptr;
  const Type* type_ = &no_type();
};

template <class T>
struct Slot::Typed final : Type {
  static constexpr bool kIsOptional = codec::kIs<T, std::optional>;
  static constexpr bool kIsTree = std::same_as<T, Json>;

  // The value itself, or what it holds if it is an optional, which then holds something.
  static auto& held(void* place) {
    T& value = *static_cast<T*>(place);
    if constexpr (kIsOptional) {
      return value ? *value : value.emplace();
    } else {
      return value;
    }
  }
  using Held = std::remove_reference_t<decltype(held(nullptr))>;
  static constexpr bool kIsList = codec::kIs<Held, std::vector>;

  void set(void* place, FieldValue given) const override {
    Held& value = held(place);
    if constexpr (kIsTree) {
      value = tree_of(std::move(given));
    } else if constexpr (std::same_as<Held, std::string>) {
      value = std::get<std::string_view>(given);
    } else if constexpr (std::is_enum_v<Held>) {
      value = enum_named<Held>(std::get<std::string_view>(given)).value();
    } else if constexpr (std::same_as<Held, bool> || std::same_as<Held, Timestamp>) {
      value = std::get<Held>(given);
    } else if constexpr (std::same_as<Held, Seq>) {
      value = {static_cast<uint64_t>(std::get<int64_t>(given))};
    } else if constexpr (std::integral<Held>) {
      value = static_cast<Held>(std::get<int64_t>(given));
    }
  }

  void begin(void* place, [[maybe_unused]] Json::value_t shape) const override {
    [[maybe_unused]] Held& value = held(place);
    if constexpr (kIsTree) value = shape;
  }

  Slot member([[maybe_unused]] void* place, [[maybe_unused]] std::string_view name) const override {
    Slot found;
    if constexpr (kIsTree) {
      found = of(held(place)[std::string(name)]);
    } else if constexpr (Described<Held>) {
      for_each_member(held(place), [&](std::string_view own, auto& one) {
        if (own == name) found = of(one);
      });
    }
    return found;
  }

  Slot item([[maybe_unused]] void* place, [[maybe_unused]] size_t index) const override {
    if constexpr (kIsList || kIsTree) {
      if (index == held(place).size()) held(place).emplace_back();
      return of(held(place)[index]);
    }
    return {};
  }

  bool is_blank(void* place) const override { return codec::is_blank(*static_cast<T*>(place)); }

  size_t size([[maybe_unused]] void* place) const override {
    if constexpr (kIsList || kIsTree) return is_blank(place) ? 0 : held(place).size();
    return 0;
  }

  std::string* text([[maybe_unused]] void* place) const override {
    if constexpr (std::same_as<Held, std::string>) return is_blank(place) ? nullptr : &held(place);
    return nullptr;
  }

  Json* tree([[maybe_unused]] void* place) const override {
    if constexpr (kIsTree) return &held(place);
    return nullptr;
  }

  void write([[maybe_unused]] void* place, [[maybe_unused]] std::string& out) const override {
    if constexpr (!kIsList && !Described<Held>) codec::write(out, held(place));
  }

  static Json tree_of(FieldValue given) {
    if (const auto* time = std::get_if<Timestamp>(&given)) return format_time(*time);
    if (const auto* text = std::get_if<std::string_view>(&given)) return *text;
    if (const auto* number = std::get_if<int64_t>(&given)) return *number;
    if (const auto* flag = std::get_if<bool>(&given)) return *flag;
    return std::get<Json>(std::move(given));
  }
};

}  // namespace rollcall
