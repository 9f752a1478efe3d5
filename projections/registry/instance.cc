#include "projections/registry/instance.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace rollcall {
namespace {

int64_t milliseconds_of(Timestamp time) { return time.time_since_epoch().count(); }
Timestamp time_from(const Json& milliseconds) {
  return Timestamp(Duration(milliseconds.get<int64_t>()));
}

}  // namespace

Profile::Profile(const Json& all)
    : facts_text(dump(all)),
      project(text_at(all, "project")),
      project_key(fold_case(project)),
      type(text_at(all, "type")),
      identity(text_at(all, "identity")),
      host(text_at(all, "host")),
      harness(text_at(at(all, "harness"), "name")),
      session_id(text_at(at(all, "harness"), "session_id")),
      agent_id(text_at(all, "agent_id")),
      address_type(text_at(all, "address_type")),
      parent_id(text_at(all, "parent_id")),
      tags(texts_at(all, "tags")),
      process(json_as<Process>(at(all, "process"))),
      seat(json_as<Seat>(at(all, "seat"))),
      terminal(json_as<std::optional<Terminal>>(at(all, "terminal"))),
      handover(flag_at(all, "handover")),
      hooked(flag_at(all, "hooked")),
      unroutable(flag_at(all, "unroutable")) {
  if (has(all, "owed_brief"))
    owed_brief = at(all, "owed_brief") == "short" ? BriefForm::kShort : BriefForm::kFull;
  Json shown = pick(all, {"parent_id", "previous_id", "agent_id", "identity", "host", "harness",
                          "git", "terminal", "launch", "address_type", "unroutable"});
  shown["tags"] = tags;
  if (process) shown["process"] = {{"pid", process.pid}};
  const std::string object = dump(shown);
  public_fields = object.substr(1, object.size() - 2);
}

bool Instance::process_ended() const {
  return status == InstanceStatus::kStale &&
         (reason == reasons::kProcessGone || reason == reasons::kReboot);
}

std::optional<bool> Instance::alive() const {
  if (process_ended() || lost()) return false;
  const Process& process = profile->seat.front ? profile->seat.front : profile->process;
  // Nobody watches the process of a closed instance, or sees that of a silent host.
  if (closed() || reason == reasons::kHostSilent || !process.observable() || process.shared) {
    return std::nullopt;
  }
  return process.start_time != 0;
}

void Instance::write(ObjectWriter& writer, Timestamp now) const {
  writer.text("instance_id", id.text());
  writer.text("project", profile->project);
  writer.text("type", profile->type);
  writer.text("status", name_of(status));
  if (status == InstanceStatus::kStale) writer.text("stale_reason", reason);
  writer.text("state", name_of(state));
  codec::write_field(writer, "ending", ending);
  writer.time("created_at", created_at);
  writer.time("last_heartbeat", last_heartbeat);
  writer.number("age_seconds", std::max<int64_t>((now - last_heartbeat).count() / 1000, 0));
  if (closed()) {
    writer.time("closed_at", closed_at);
    writer.text_if_any("close_reason", reason);
  }
  writer.number("context_percent", context_percent);
  writer.text_if_any("current_epic", current_epic);
  writer.fields(profile->public_fields);
  if (const auto known = alive()) writer.flag("alive", *known);
  if (conflict) writer.flag("conflict", true);
}

std::string Instance::to_text(Timestamp now) const {
  std::string text;
  ObjectWriter writer(text);
  write(writer, now);
  writer.close();
  return text;
}

Json Instance::save() const {
  Json waiting = Json::array();
  for (const Message& message : messages) {
    waiting.push_back({message.seq.value, milliseconds_of(message.time), message.text});
  }
  return Json::array({id.text(), profile->facts_text, status, state, reason,
                      milliseconds_of(created_at), milliseconds_of(last_heartbeat),
                      milliseconds_of(state_since), milliseconds_of(closed_at), heard_seq.value,
                      closed_seq.value, context_seq.value, context_percent, current_epic,
                      running_call, waiting, compacted, ending, has_worked});
}

Instance Instance::load(const Json& saved) {
  Instance instance{InstanceId(saved.at(0).get<std::string>()),
                    std::make_shared<Profile>(parse_stored(saved.at(1).get<std::string>())),
                    saved.at(2),
                    saved.at(3),
                    saved.at(17),
                    saved.at(4),
                    time_from(saved.at(5)),
                    time_from(saved.at(6)),
                    time_from(saved.at(7)),
                    time_from(saved.at(8)),
                    {saved.at(9)},
                    {saved.at(10)},
                    {saved.at(11)},
                    saved.at(12),
                    saved.at(13),
                    saved.at(14)};
  instance.compacted = saved.at(16);
  instance.has_worked = saved.at(18);
  for (const Json& message : saved.at(15)) {
    instance.messages.push_back({{message.at(0)}, time_from(message.at(1)), message.at(2)});
  }
  return instance;
}

}  // namespace rollcall
