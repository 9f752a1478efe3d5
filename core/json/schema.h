// JSON Schemas of what codec.h writes. A struct with a kSchemaName becomes a component that others
// refer to, and any other is spelled out where it is used.
//
// Besides those in codec.h, a struct may have these members, which change nothing that is written:
//   kNeverBlank  The fields that are always there, though kRequired does not force them to be.
//   kRemovable   The fields of the type Change that may be null.
//   AlsoWith     A named struct whose fields may come together with its own.
#pragma once

#include <map>
#include <span>
#include <string>
#include <typeindex>
#include <vector>

#include "core/json/codec.h"

namespace rollcall {
namespace schema {

// What a struct says of itself, or has inherited.
struct Remarks {
  std::string_view required;
  std::string_view never_blank;
  std::string_view removable;
  std::span<const FieldNote> notes;

  Remarks without_those_of(const Remarks& base) const;
};

template <class T>
Remarks remarks_of() {
  Remarks remarks;
  if constexpr (requires { T::kRequired; }) remarks.required = T::kRequired;
  if constexpr (requires { T::kNeverBlank; }) remarks.never_blank = T::kNeverBlank;
  if constexpr (requires { T::kRemovable; }) remarks.removable = T::kRemovable;
  if constexpr (requires { T::kNotes; }) remarks.notes = T::kNotes;
  return remarks;
}

template <class T>
concept Named = requires { T::kSchemaName; };
template <class T>
using IsNamed = std::bool_constant<Named<T>>;

template <class Descriptor>
using TypeOfBase = typename Descriptor::type;
template <class T>
using BasesOf =
    boost::mp11::mp_transform<TypeOfBase,
                              boost::describe::describe_bases<T, boost::describe::mod_public>>;
template <class T>
using NamedBasesOf = boost::mp11::mp_filter<IsNamed, BasesOf<T>>;
template <class T>
using OwnMembersOf = boost::describe::describe_members<T, boost::describe::mod_public>;

// Whether an enum's first value is ever written.
enum class Blank { kWritten, kLeftOut };

Json of_type(std::string_view type);
Json of_time();
Json of_choices(std::span<const std::string> choices, Blank blank);
Json of_list(Json items);
Json of_pair(Json first, Json second);
Json of_map(Json values);
Json of_object();
Json of_both(Json base, Json added);
Json or_null(Json schema);
void add_property(Json& object, const char* name, Json schema, bool is_required);

}  // namespace schema

class SchemaSet {
 public:
  // The schema of a type, which is a reference if the type has a name.
  template <class T>
  Json of(schema::Blank blank = schema::Blank::kWritten) {
    if (const auto named = names_.find(typeid(T)); named != names_.end())
      return reference_to(named->second);
    if constexpr (has_own_name<T>()) return name<T>(T::kSchemaName);
    return spell_out<T>(blank);
  }

  // For a type that cannot have a kSchemaName, before its first use. Gives a reference.
  template <class T>
  Json name(std::string_view name, std::string_view description = {},
            schema::Blank blank = schema::Blank::kWritten) {
    names_.emplace(typeid(T), name);
    return add(name, spell_out<T>(blank), description);
  }
  Json add(std::string_view name, Json schema, std::string_view description = {});

  Json& component(std::string_view name) { return components_[std::string(name)]; }
  Json components() const { return components_; }
  // Such as a note that names no member, or a name that two types have.
  const std::vector<std::string>& mistakes() const { return mistakes_; }

 private:
  template <class T>
  static constexpr bool has_own_name() {
    if constexpr (!schema::Named<T>) {
      return false;
    } else if constexpr (boost::mp11::mp_empty<schema::NamedBasesOf<T>>::value) {
      return true;
    } else {
      return T::kSchemaName != boost::mp11::mp_front<schema::NamedBasesOf<T>>::kSchemaName;
    }
  }

  template <class T>
  Json spell_out(schema::Blank blank) {
    if constexpr (codec::kIs<T, Change>) {
      return of<decltype(T::value)>(schema::Blank::kLeftOut);
    } else if constexpr (codec::kIs<T, std::optional>) {
      return of<typename T::value_type>();
    } else if constexpr (codec::kIs<T, std::map>) {
      return schema::of_map(of<typename T::mapped_type>());
    } else if constexpr (codec::kIs<T, std::vector>) {
      return schema::of_list(of<typename T::value_type>());
    } else if constexpr (codec::kIs<T, std::pair>) {
      return schema::of_pair(of<typename T::first_type>(), of<typename T::second_type>());
    } else if constexpr (Described<T>) {
      return spell_out_struct<T>();
    } else if constexpr (std::is_enum_v<T>) {
      return schema::of_choices(names_of<T>(), blank);
    } else if constexpr (std::same_as<T, Timestamp>) {
      return schema::of_time();
    } else if constexpr (std::same_as<T, Json>) {
      return schema::of_type("object");
    } else if constexpr (std::same_as<T, bool>) {
      return schema::of_type("boolean");
    } else if constexpr (std::integral<T> || std::same_as<T, Seq> || std::same_as<T, Duration>) {
      return schema::of_type("integer");
    } else if constexpr (std::floating_point<T> || std::same_as<T, Number>) {
      return schema::of_type("number");
    } else {
      static_assert(std::same_as<T, InstanceId> || std::convertible_to<T, std::string_view>);
      return schema::of_type("string");
    }
  }

  // It refers to a base that has a name, and takes in the members of any other.
  template <class T>
  Json spell_out_struct() {
    if constexpr (boost::mp11::mp_empty<schema::NamedBasesOf<T>>::value) {
      Json object = object_of<T, MembersOf<T>>();
      annotate_from_bases_down<T>(object);
      if constexpr (requires { typename T::AlsoWith; }) {
        of<typename T::AlsoWith>();
        allow_fields_of(object, T::AlsoWith::kSchemaName);
      }
      return object;
    } else {
      static_assert(boost::mp11::mp_size<schema::BasesOf<T>>::value == 1);
      using Base = boost::mp11::mp_front<schema::BasesOf<T>>;
      if (boost::mp11::mp_empty<schema::OwnMembersOf<T>>::value) return of<Base>();
      Json added = object_of<T, schema::OwnMembersOf<T>>();
      annotate(added, schema::remarks_of<T>().without_those_of(schema::remarks_of<Base>()));
      return schema::of_both(of<Base>(), std::move(added));
    }
  }

  template <class T, class Members>
  Json object_of() {
    Json object = schema::of_object();
    boost::mp11::mp_for_each<Members>([&]<class Member>(Member) {
      constexpr bool kIsRequired = codec::is_required(Member::pointer, Member::name);
      using Value = std::remove_cvref_t<decltype(std::declval<T>().*Member::pointer)>;
      const bool is_removable = codec::is_listed(schema::remarks_of<T>().removable, Member::name);
      schema::add_property(object, Member::name, this->of_member<Value>(kIsRequired, is_removable),
                           kIsRequired);
    });
    return object;
  }

  template <class Value>
  Json of_member(bool is_required, bool is_removable) {
    if constexpr (codec::kIs<Value, Change>) {
      using Inner = decltype(Value::value);
      if (is_removable) return schema::or_null(spell_out<Inner>(schema::Blank::kLeftOut));
    }
    return of<Value>(is_required ? schema::Blank::kWritten : schema::Blank::kLeftOut);
  }

  template <class T>
  void annotate_from_bases_down(Json& object) {
    using Bases = boost::mp11::mp_transform<std::type_identity, schema::BasesOf<T>>;
    boost::mp11::mp_for_each<Bases>([&]<class Base>(std::type_identity<Base>) {
      this->annotate_from_bases_down<Base>(object);
    });
    annotate(object, schema::remarks_of<T>());
  }

  static Json reference_to(std::string_view name);
  void annotate(Json& object, const schema::Remarks& remarks);
  // Null, and a mistake, if there is no such member.
  Json* find_member(Json& object, std::string_view path);
  void allow_fields_of(Json& object, std::string_view other);

  std::map<std::type_index, std::string> names_;
  std::map<std::string, Json> components_;
  std::vector<std::string> mistakes_;
};

}  // namespace rollcall
