#include "net/api/openapi.h"

#include "core/base/text.h"
#include "core/base/version.h"
#include "net/api/operation.h"

namespace rollcall {
namespace {

constexpr std::string_view kSchemas =
#include "api/schemas.json.inc"
    ;

Json content(std::string_view media_type, Json schema) {
  const std::string without_parameters(media_type.substr(0, media_type.find(';')));
  return {{without_parameters, {{"schema", std::move(schema)}}}};
}

Json response(std::string_view description, std::string_view media_type, std::string_view schema) {
  const Json reference = {{"$ref", "#/components/schemas/" + std::string(schema)}};
  return {{"description", description}, {"content", content(media_type, reference)}};
}

Json describe(const Operation& operation) {
  Json entry = {{"operationId", operation.name},
                {"summary", operation.title},
                {"description", operation.description}};
  std::vector<Field> in_body;
  for (const Field& field : operation.arguments) {
    const bool in_path = field.name == "instance_id" && operation.has_id_in_path();
    if (!in_path && operation.method == "POST") {
      in_body.push_back(field);
      continue;
    }
    entry["parameters"].push_back({{"name", in_path ? "id" : field.name},
                                   {"in", in_path ? "path" : "query"},
                                   {"required", field.required},
                                   {"schema", schema_of(field)}});
  }
  if (!in_body.empty())
    entry["requestBody"] = {{"content", content(kJsonType, schema_of(in_body))}};

  Json success = response("Done.", operation.media_type, operation.reply);
  if (operation.media_type == kLinesType) {
    success["description"] = "One event a line. With Accept: text/event-stream, a live tail.";
    success["content"].update(content("text/event-stream", {{"type", "string"}}));
  }
  entry["responses"] = {{std::to_string(operation.status), success},
                        {"default", response("Refused, or failed.", kJsonType, "Error")}};
  if (operation.access == Access::kOpen) entry["security"] = Json::array();
  return entry;
}

}  // namespace

Json openapi_document() {
  Json document = {
      {"openapi", "3.1.0"},
      {"info",
       {{"title", "rollcall"},
        {"version", version()},
        {"description",
         "Who is here, what did they do, and how do I get one back? /v1 only ever gains fields."}}},
      {"security", Json::array({{{"token", Json::array()}}})}};
  for (const Operation& operation : operations()) {
    document["paths"][std::string(operation.path)][ascii_lower(operation.method)] =
        describe(operation);
  }
  document["components"] = {
      {"securitySchemes", {{"token", {{"type", "http"}, {"scheme", "bearer"}}}}},
      {"schemas", parse_stored(kSchemas)}};
  return document;
}

}  // namespace rollcall
