#include "net/service/ledger.h"

#include "projections/decide.h"

namespace rollcall {

Status for_each_event(const Log& log, const Range& range,
                      const std::function<bool(const Event&)>& visit) {
  std::optional<Seq> unreadable;
  TRY(log.scan(range, [&](Seq seq, std::string_view line) {
    const std::optional<Event> event = Event::parse(line);
    if (event && event->seq == seq) return visit(*event);
    unreadable = seq;
    return false;
  }));
  if (!unreadable) return ok();
  return fail(Code::kUnavailable, "The log is damaged: event {} is unreadable", unreadable->value)
      .with("damaged", true);
}

Result<std::unique_ptr<Ledger>> Ledger::open(const LogOptions& options) {
  auto ledger = std::make_unique<Ledger>();
  ledger->log_ = TRY(Log::open(options));
  TRY(ledger->catch_up());
  return ledger;
}

Status Ledger::catch_up() {
  return for_each_event(*log_, {state_.last.next()}, [this](const Event& event) {
    state_.apply(event);
    return true;
  });
}

Result<Registry> Ledger::registry_at(Timestamp time) const {
  const Seq last = TRY(log_->seek(time + Duration(1))).previous();
  Registry registry;
  TRY(for_each_event(*log_, {{1}, last}, [&](const Event& event) {
    registry.apply(event);
    return true;
  }));
  return registry;
}

Result<Instance> Ledger::recall(const InstanceId& id, Seq last) const {
  Registry registry;
  TRY(for_each_event(*log_, {.last = last, .instance_id = id}, [&](const Event& event) {
    if (event.type != events::kArchived) registry.apply(event);
    return true;
  }));
  if (const Instance* instance = registry.find(id)) return *instance;
  return instance_not_found(id.text());
}

std::string Ledger::project_of(const InstanceId& id) const {
  std::string project;
  const Status read = for_each_event(*log_, {.instance_id = id}, [&](const Event& first) {
    project = text_at(parse_stored(first.data), "project");
    return false;
  });
  return read ? project : std::string();
}

}  // namespace rollcall
