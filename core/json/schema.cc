#include "core/json/schema.h"

#include <algorithm>

#include "core/base/text.h"

namespace rollcall {
namespace {

std::vector<std::string> listed_names(std::string_view list) {
  return list.empty() ? std::vector<std::string>() : split(list, ' ');
}

void require_property(Json& object, const std::string& name) {
  Json& required = object["required"];
  if (std::count(required.begin(), required.end(), Json(name)) == 0) required.push_back(name);
}

}  // namespace

namespace schema {

Remarks Remarks::without_those_of(const Remarks& base) const {
  Remarks own = *this;
  if (required == base.required) own.required = {};
  if (never_blank == base.never_blank) own.never_blank = {};
  if (removable == base.removable) own.removable = {};
  if (notes.data() == base.notes.data()) own.notes = {};
  return own;
}

Json of_type(std::string_view type) { return {{"type", type}}; }
Json of_time() { return {{"type", "string"}, {"format", "date-time"}}; }

Json of_choices(std::span<const std::string> choices, Blank blank) {
  if (blank == Blank::kLeftOut) choices = choices.subspan(1);
  return {{"type", "string"}, {"enum", Json::array_t(choices.begin(), choices.end())}};
}

Json of_list(Json items) { return {{"type", "array"}, {"items", std::move(items)}}; }

Json of_pair(Json first, Json second) {
  return {{"type", "array"}, {"prefixItems", Json::array({std::move(first), std::move(second)})}};
}

Json of_map(Json values) {
  return {{"type", "object"}, {"additionalProperties", std::move(values)}};
}

Json of_object() { return {{"type", "object"}, {"properties", Json::object()}}; }

Json of_both(Json base, Json added) {
  return {{"allOf", Json::array({std::move(base), std::move(added)})}};
}

Json or_null(Json schema) {
  if (!schema.contains("type"))
    return {{"anyOf", Json::array({std::move(schema), of_type("null")})}};
  schema["type"] = Json::array({schema["type"], "null"});
  if (schema.contains("enum")) schema["enum"].push_back(nullptr);
  return schema;
}

void add_property(Json& object, const char* name, Json schema, bool is_required) {
  object["properties"][name] = std::move(schema);
  if (is_required) require_property(object, name);
}

}  // namespace schema

Json SchemaSet::reference_to(std::string_view name) {
  return {{"$ref", fmt::format("#/components/schemas/{}", name)}};
}

Json SchemaSet::add(std::string_view name, Json schema, std::string_view description) {
  if (!description.empty()) schema["description"] = description;
  if (!components_.emplace(name, std::move(schema)).second)
    mistakes_.push_back(fmt::format("Two schemas have the name {}", name));
  return reference_to(name);
}

Json* SchemaSet::find_member(Json& object, std::string_view path) {
  Json* found = &object;
  for (const std::string& step : split(path, '.')) {
    const std::string name = step.substr(0, step.find("[]"));
    const bool wants_items = name != step;
    const Json& member = at(at(*found, "properties"), name);
    if (member.is_null() || (wants_items && !member.contains("items"))) {
      mistakes_.push_back(fmt::format("There is no member {}", path));
      return nullptr;
    }
    found = &(*found)["properties"][name];
    if (wants_items) found = &(*found)["items"];
  }
  return found;
}

void SchemaSet::annotate(Json& object, const schema::Remarks& remarks) {
  for (const std::string& name : listed_names(remarks.required)) find_member(object, name);
  for (const std::string& name : listed_names(remarks.removable)) find_member(object, name);
  for (const std::string& name : listed_names(remarks.never_blank)) {
    if (find_member(object, name)) require_property(object, name);
  }
  for (const FieldNote& note : remarks.notes) {
    Json* noted = note.field.empty() ? &object : find_member(object, note.field);
    if (!noted) continue;
    if (!note.description.empty()) (*noted)["description"] = note.description;
    if (!note.choices.empty()) (*noted)["enum"] = listed_names(note.choices);
  }
}

// The first field that only the other must have shows that its fields are there.
void SchemaSet::allow_fields_of(Json& object, std::string_view other) {
  for (const std::string& name : texts_at(component(other), "required")) {
    if (object["properties"].contains(name)) continue;
    object["dependentSchemas"][name] = reference_to(other);
    return;
  }
  mistakes_.push_back(fmt::format("No field shows that those of {} are there", other));
}

}  // namespace rollcall
