#include "projections/registry/instance.h"

#include <algorithm>

#include "core/base/text.h"

namespace rollcall {

Profile::Profile(Facts facts) : Facts(std::move(facts)), project_key(fold_case(project)) {
  ObjectWriter writer(public_fields);
  codec::write_field(writer, "parent_id", parent_id);
  codec::write_field(writer, "previous_id", previous_id);
  codec::write_field(writer, "agent_id", agent_id);
  codec::write_field(writer, "identity", identity);
  codec::write_field(writer, "host", host);
  codec::write_field(writer, "harness", harness);
  codec::write_field(writer, "model", model);
  codec::write_field(writer, "git", git);
  codec::write_field(writer, "terminal", terminal);
  codec::write_field(writer, "launch", launch);
  codec::write_field(writer, "address_type", address_type);
  codec::write_field(writer, "unroutable", unroutable);
  writer.json("tags", encode(tags));
  codec::write_field(writer, "process", Process{process.pid});
  public_fields.erase(0, 1);
}

// Without an ending, the one that it has stays: a goodbye may come after the loss was noticed.
void Instance::end_as(Ending known, Timestamp time) {
  if (known != Ending::kUnknown && std::exchange(ending, known) != known) ended_at = time;
}

ShownAs Instance::shown_as() const {
  if (lost()) return ShownAs::kLost;
  if (closed()) return ShownAs::kClosed;
  if (alive() == false) return ShownAs::kGone;
  if (status == InstanceStatus::kStale && !alive()) return ShownAs::kStale;
  constexpr std::array kByState = {ShownAs::kActive, ShownAs::kWorking, ShownAs::kWaiting,
                                   ShownAs::kIdle};
  return kByState[static_cast<size_t>(state)];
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
  writer.number("current_seq", static_cast<int64_t>(current_seq.value));
  writer.number("context_percent", context_percent);
  writer.text_if_any("current_epic", current_epic);
  codec::write_field(writer, "context_reported", context_reported);
  const ShownAs shown = shown_as();
  writer.text("shown_as", name_of(shown));
  if (state != InstanceState::kUnknown) writer.time("state_since", state_since);
  codec::write_field(writer, "last_progress", last_progress);
  writer.text_if_any("title", title());
  writer.text_if_any("last_prompt", last_prompt);
  writer.text_if_any("last_reply", last_reply);
  if (const OpenCall* call = present_call();
      call && (shown == ShownAs::kWaiting || shown == ShownAs::kWorking))
    writer.text_if_any("doing", call->doing);
  writer.fields(profile->public_fields);
  if (const auto known = alive()) writer.flag("alive", *known);
  if (imported_at) writer.flag("imported", true);
  if (conflict) writer.flag("conflict", true);
}

std::string Instance::to_text(Timestamp now) const {
  std::string text;
  ObjectWriter writer(text);
  write(writer, now);
  writer.close();
  return text;
}

}  // namespace rollcall
