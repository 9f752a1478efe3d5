#include "net/api/openapi.h"

#include "core/base/text.h"
#include "core/base/version.h"
#include "core/json/schema.h"
#include "net/api/health.h"
#include "net/api/operation.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/replies/audit.h"
#include "net/api/replies/brief.h"
#include "net/api/replies/conversation.h"
#include "net/api/replies/erasure.h"
#include "net/api/replies/error.h"
#include "net/api/replies/harness_checks.h"
#include "net/api/replies/hosts.h"
#include "net/api/replies/import.h"
#include "net/api/replies/metrics.h"
#include "net/api/replies/swarm.h"
#include "net/api/replies/timeline.h"
#include "net/api/replies/wake.h"
#include "net/api/replies/write.h"
#include "projections/audit/audit_reply.h"
#include "projections/brief/activity_reply.h"
#include "projections/history/replies.h"
#include "projections/registry/list_reply.h"
#include "projections/registry/plan_limits.h"

namespace rollcall {
namespace {

// By the operation's name. They are listed here so that only the daemon makes schemas.
using ReplySchemas = std::map<std::string_view, Json>;

ReplySchemas reply_schemas(SchemaSet& schemas) {
  const Json text = schemas.add("Text", schema::of_type("string"));
  const Json document = schemas.add("Document", schema::of_map(true));
  return {
      {"heartbeat", schemas.of<api::HeartbeatReply>()},
      {"register_instance", schemas.of<api::WriteReply>()},
      {"close_instance", schemas.of<api::WriteReply>()},
      {"list_instances", schemas.of<InstanceList>()},
      {"get_instance_details", schemas.of<api::InstanceDetails>()},
      {"emit_event", schemas.of<api::WriteReply>()},
      {"emit_events", schemas.of<api::BatchReply>()},
      {"create_checkpoint", schemas.of<api::WriteReply>()},
      {"get_timeline", schemas.of<api::TimelineReply>()},
      {"get_conversation", schemas.of<api::ConversationReply>()},
      {"get_brief", schemas.of<api::BriefReply>()},
      {"resume_instance", schemas.of<api::BriefReply>()},
      {"wake_instance", schemas.of<api::WakeReply>()},
      {"mark_seen", schemas.of<api::SeenReply>()},
      {"report", schemas.of<api::ReportReply>()},
      {"query_events", schemas.of<EventRecord>()},
      {"get_activity", schemas.of<ActivityReply>()},
      {"search_history", schemas.of<history::SearchReply>()},
      {"get_usage", schemas.of<history::UsageReply>()},
      {"get_limits", schemas.of<LimitList>()},
      {"blame", schemas.of<history::BlameReply>()},
      {"get_recap", schemas.of<history::RecapReply>()},
      {"get_audit", schemas.of<audit::AuditReply>()},
      {"import_transcripts", schemas.of<api::ImportReply>()},
      {"check_harnesses", schemas.of<api::HarnessChecks>()},
      {"log_head", text},
      {"log_key", text},
      {"inclusion_proof", schemas.of<api::ProofReply>()},
      {"consistency_proof", schemas.of<api::ProofReply>()},
      {"export", schemas.of<api::SealReply>()},
      {"backup", schemas.of<api::BackupReply>()},
      {"erase", schemas.of<api::ErasureReply>()},
      {"live", schemas.of<api::ProbeReply>()},
      {"ready", schemas.of<api::ProbeReply>()},
      {"health", schemas.of<health::Report>()},
      {"metrics", schemas.of<api::MetricsReply>()},
      {"prometheus", text},
      {"swarm", schemas.of<api::SwarmReply>()},
      {"hosts", schemas.of<api::HostsReply>()},
      {"accept_host", schemas.of<api::AcceptedHost>()},
      {"openapi", document},
  };
}

void name_enums_and_lists(SchemaSet& schemas) {
  schemas.name<InstanceState>("State");
  schemas.name<Ending>("Ending", "How it stopped. After any of the last three it is lost.",
                       schema::Blank::kLeftOut);
  schemas.name<health::State>("HealthState");
  schemas.name<std::vector<Message>>("Messages");
}

Json error_schema(SchemaSet& schemas) {
  Json reference = schemas.of<api::ErrorReply>();
  Json& codes = schemas.component(api::ErrorReply::kSchemaName)["properties"]["code"]["enum"];
  for (int code = 0; code <= static_cast<int>(Code::kInternal); ++code)
    codes.push_back(name_of(static_cast<Code>(code)));
  return reference;
}

void add_event_schemas(SchemaSet& schemas) {
  boost::mp11::mp_for_each<events::Body>([&]<class Data>(const Data&) {
    if (!Data::kType.empty()) schemas.add(Data::kType, schemas.of<Data>());
  });
}

Json content(std::string_view media_type, Json schema) {
  const std::string without_parameters(media_type.substr(0, media_type.find(';')));
  return {{without_parameters, {{"schema", std::move(schema)}}}};
}

Json response(std::string_view description, std::string_view media_type, const Json& schema) {
  return {{"description", description}, {"content", content(media_type, schema)}};
}

Json describe(const Operation& operation, const Json& reply, const Json& error) {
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

  Json success = response("Done.", operation.media_type, reply);
  if (operation.media_type == kLinesType) {
    success["description"] = "One event a line. With Accept: text/event-stream, a live tail.";
    success["content"].update(content("text/event-stream", {{"type", "string"}}));
  }
  entry["responses"] = {{std::to_string(operation.status), success},
                        {"default", response("Refused, or failed.", kJsonType, error)}};
  if (operation.access == Access::kOpen) entry["security"] = Json::array();
  return entry;
}

struct OpenApi {
  Json document;
  std::vector<std::string> mistakes;
};

OpenApi make_openapi() {
  SchemaSet schemas;
  name_enums_and_lists(schemas);
  add_event_schemas(schemas);
  const Json error = error_schema(schemas);
  ReplySchemas replies = reply_schemas(schemas);
  std::vector<std::string> mistakes = schemas.mistakes();
  Json document = {
      {"openapi", "3.1.0"},
      {"info",
       {{"title", "rollcall"},
        {"version", version()},
        {"description",
         "Who is here, what did they do, and how do I get one back? /v1 only ever gains fields."}}},
      {"security", Json::array({{{"token", Json::array()}}})}};
  for (const Operation& operation : operations()) {
    const auto reply = replies.extract(operation.name);
    if (!reply) mistakes.push_back(fmt::format("The operation {} has no reply", operation.name));
    document["paths"][std::string(operation.path)][ascii_lower(operation.method)] =
        describe(operation, reply ? reply.mapped() : Json::object(), error);
  }
  for (const auto& [name, reply] : replies)
    mistakes.push_back(fmt::format("There is no operation {}", name));
  document["components"] = {
      {"securitySchemes", {{"token", {{"type", "http"}, {"scheme", "bearer"}}}}},
      {"schemas", schemas.components()}};
  return {std::move(document), std::move(mistakes)};
}

}  // namespace

Json openapi_document() { return make_openapi().document; }
std::vector<std::string> openapi_mistakes() { return make_openapi().mistakes; }

}  // namespace rollcall
