#include "projections/report.h"

#include "core/text.h"
#include "projections/conversation.h"

namespace rollcall {
namespace {

// One report on its way to a decision. `instance_` is null while the subject is one that this very
// decision registers.
class ReportDecider {
 public:
  ReportDecider(const Registry& registry, const Json& args, const World& world)
      : registry_(registry), args_(args), world_(world), report_(args) {}

  Result<Decision> decide() && {
    const Conversation found = find_conversation(registry_, report_, world_);
    instance_ = found.instance;
    if (instance_) decision_.subject = instance_->id;
    if (report_.is("end")) {
      end();
    } else if (report_.is("register")) {
      TRY(claim(found));
    } else {
      join(found);
      if (!closed_ || report_.spooled()) TRY(record());
    }
    return std::move(decision_);
  }

 private:
  Json new_facts() const {
    Json facts = {{"project", "project"}, {"type", "PS"}};
    facts.update(report_.facts());
    if (report_.session_is_a_guess() &&
        registry_.of_session(report_.harness(), report_.session_id())) {
      facts["harness"].erase("session_id");
    }
    put(facts, "bridge", at(args_, "bridge"));
    if (report_.from_hook()) facts["hooked"] = true;
    if (report_.is("start")) put(facts, "state", at(args_, "state"));
    return report_.stamp(facts);
  }

  // What the report knows and the instance does not. The project and the starting folder stay as
  // they first were, wherever the agent moves.
  Json changed_facts(bool returning) const {
    const Json known = instance_->profile->facts();
    Json told = without(new_facts(), {"project", "type", "state", "occurred_at", "spooled"});
    Json harness = at(known, "harness").is_object() ? at(known, "harness") : Json::object();
    if (returning && text_at(args_, "resumes") == instance_->id.text()) {
      harness = told["harness"];
    } else if (!report_.session_is_a_guess() || !has(harness, "name")) {
      const Json cwd = at(harness, "cwd");
      if (text_at(harness, "name") != report_.harness()) harness = Json::object();
      harness.update(told["harness"]);
      put(harness, "cwd", cwd);
    }
    told["harness"] = harness;
    if (returning) {
      for (const char* key : {"process", "address_type", "hooked", "handover"})
        told.emplace(key, nullptr);
    } else if (has(known, "process") && !report_.is("start")) {
      told.erase("process");  // Two terminals on one conversation must not take turns at it.
    }
    // A bridge stays in the starting folder, and a sub-agent may have a worktree of its own.
    if ((report_.from_bridge() || has(args_, "agent_id")) && has(known, "git")) told.erase("git");
    Json changed = Json::object();
    for (const auto& [key, value] : told.items()) {
      if (value != at(known, key)) changed[key] = value;
    }
    return changed;
  }

  void join(const Conversation& found) {
    if (found.stand_in && (found.returning || !instance_->closed())) {
      add_close(decision_, registry_, *found.stand_in, {{"reason", reasons::kReplaced}});
      decision_.subject = instance_->id;
    }
    if (!instance_) {
      Json facts = new_facts();
      if (const Instance* cleared = find_cleared(registry_, report_))
        facts["previous_id"] = cleared->id.text();
      add_registration(decision_, registry_, std::move(facts), world_);
      return;
    }
    closed_ = instance_->closed() && !found.returning;
    if (closed_) return;
    Json changed = changed_facts(found.returning);
    if (report_.is("start") && has(args_, "state")) changed["state"] = at(args_, "state");
    if (found.returning || !changed.empty()) {
      decision_.add_main(found.returning ? events::kResumed : events::kLinked, instance_->id,
                         report_.stamp(changed));
    }
  }

  // An agent's own register_instance: the first names its conversation's instance, or replaces it,
  // and later ones make children.
  Status claim(const Conversation& found) {
    const bool open = instance_ && (!instance_->closed() || found.returning);
    if (open && flag_at(instance_->profile->facts(), "claimed")) {
      join(found);
      Json child = without(args_, {"harness", "process", "address"});
      child.emplace("parent_id", instance_->id.text());
      Decision birth = TRY(decide_register(registry_, child, world_));
      decision_.add_main(events::kRegistered, birth.subject, std::move(birth.drafts[0].data));
      return ok();
    }
    Json facts = new_facts();
    facts["claimed"] = true;
    if (has(args_, "parent_id")) {
      facts["parent_id"] =
          TRY(decide_register(registry_, args_, world_)).drafts[0].data["parent_id"];
    }
    if (open && instance_->profile->type == text_at(facts, "type") &&
        instance_->profile->project_key == fold_case(text_at(facts, "project"))) {
      Json changed = changed_facts(found.returning);
      changed.update(pick(facts, {"claimed", "parent_id"}));
      decision_.add_main(found.returning ? events::kResumed : events::kLinked, instance_->id,
                         changed);
      return ok();
    }
    if (instance_) {
      facts.update(pick(instance_->profile->facts(), {"harness", "hooked"}));
      facts["previous_id"] = instance_->id.text();
      if (!instance_->closed())
        add_close(decision_, registry_, *instance_, {{"reason", reasons::kReplaced}});
    }
    add_registration(decision_, registry_, std::move(facts), world_);
    return ok();
  }

  void end() {
    if (instance_ && has(args_, "agent_id")) instance_ = find_subagent();
    decision_.subject = instance_ ? instance_->id : InstanceId();
    if (!instance_ || instance_->closed()) return;
    if (report_.from_bridge() && instance_->profile->hooked) return;  // Its end hook will say.
    Json data = pick(args_, {"reason"});
    if (report_.from_bridge()) data.emplace("reason", reasons::kBridgeEnded);
    add_close(decision_, registry_, *instance_, report_.stamp(std::move(data)));
  }

  const Instance* find_subagent() const {
    return registry_.of_session(report_.harness(), report_.session_id(),
                                text_at(args_, "agent_id"));
  }

  // Turns from the conversation to the sub-agent that the report names, or whose call it is.
  void descend() {
    if (instance_ && has(args_, "call_id")) {
      for (const Instance* child : registry_.open_subagents(*instance_)) {
        if (child->running_call == text_at(args_, "call_id")) decision_.subject = child->id;
      }
    }
    if (!has(args_, "agent_id")) return;
    const Instance* child = find_subagent();
    if (!child && closed_) return;
    if (!child) {
      Json facts = without(new_facts(), {"identity", "address_type"});
      if (instance_) facts["project"] = instance_->profile->project;
      facts.update({{"parent_id", decision_.subject.text()}, {"state", "working"}});
      facts.update(pick(args_, {"agent_id"}));
      if (has(args_, "agent_type")) facts["tags"] = Json::array({at(args_, "agent_type")});
      add_registration(decision_, registry_, std::move(facts), world_);
    } else if (child->closed() && !closed_) {
      decision_.add_main(events::kResumed, child->id,
                         report_.stamp(pick(args_, {"process", "state"})));
    } else {
      decision_.subject = child->id;
    }
    instance_ = child;
  }

  Status record() {
    descend();
    const InstanceId id = decision_.subject;
    if (report_.is("event")) {
      const std::string type = TRY(checked_event_type(text_at(args_, "event_type")));
      add_event(decision_, id, type, report_.stamp(at(args_, "event_data")));
    } else if (report_.is("compacting")) {
      decision_.add_main(events::kCheckpoint, id,
                         report_.stamp({{"trigger", "compaction"},
                                        {"summary", "Context is about to be compacted"}}));
    }
    if (report_.spooled()) return ok();
    if (report_.is("heartbeat")) heartbeat(id);
    if (!instance_ || !flag_at(args_, "take_messages")) return ok();
    add_messages(decision_, *instance_, "hook");
    // For a harness that has no hook after compaction.
    if (instance_->compacted && report_.is("event")) decision_.reply["brief_due"] = true;
    return ok();
  }

  void heartbeat(const InstanceId& id) {
    add_heartbeat(decision_, id, instance_ ? instance_->context_percent : 0,
                  pick(args_, {"context_percent", "state"}));
    if (!instance_) return;
    // A sub-agent in the middle of a long command has no other way to report.
    for (const Instance* child : registry_.open_subagents(*instance_)) {
      const bool here = child->profile->process == report_.process();
      if (here && !child->running_call.empty()) decision_.add(events::kHeartbeat, child->id);
    }
  }

  const Registry& registry_;
  const Json& args_;
  const World& world_;
  const Report report_;
  const Instance* instance_ = nullptr;
  bool closed_ = false;
  Decision decision_;
};

}  // namespace

Result<Decision> decide_report(const Registry& registry, const Json& args, const World& world) {
  const Report report(args);
  if (report.session_id().empty() && !report.session_is_a_guess()) {
    return invalid("'harness.session_id' is required: it says which conversation this is")
        .with("field", "harness.session_id");
  }
  return ReportDecider(registry, args, world).decide();
}

}  // namespace rollcall
