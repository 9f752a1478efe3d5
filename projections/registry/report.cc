#include "projections/registry/report.h"

#include "core/base/text.h"
#include "core/harness/program.h"
#include "projections/registry/conversation.h"
#include "projections/registry/ending.h"
#include "projections/registry/seating.h"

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
    } else if (report_.is("briefed")) {
      settle_brief();
    } else if (report_.is("register")) {
      TRY(claim(found));
    } else {
      join(found);
      TRY(record());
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
  Json changed_facts(const Conversation& found) const {
    const bool returning = found.returning;
    const Json known = instance_->profile->facts();
    Json told = without(new_facts(), {"project", "type", "state", "occurred_at", "spooled"});
    Json harness = at(known, "harness").is_object() ? at(known, "harness") : Json::object();
    if (found.handed_over) {
      harness = told["harness"];
    } else if (!report_.session_is_a_guess() || !has(harness, "name")) {
      const Json cwd = at(harness, "cwd");
      if (text_at(harness, "name") != report_.harness()) harness = Json::object();
      // Gemini CLI resumes with the name of a transcript that it never writes.
      if (text_at(args_, "cause") == "resume" && has(harness, "transcript_path"))
        told["harness"].erase("transcript_path");
      harness.update(told["harness"]);
      put(harness, "cwd", cwd);
    }
    told["harness"] = harness;
    if (const Sighting* sighting = new_seat(found)) told.update(facts_of(*sighting, instance_));
    if (owed_brief(found) != BriefForm::kNone) told["owed_brief"] = name_of(owed_brief(found));
    if (returning) {
      for (const char* key : {"process", "address_type", "hooked", "handover", "ended_as", "seat"})
        told.emplace(key, nullptr);
      // One that has been and gone unseen is best put back where it was before.
      if (!report_.spooled()) told.emplace("terminal", nullptr);
      if (text_at(harness, "name") != instance_->profile->harness) told.emplace("launch", nullptr);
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

  // Where the conversation is, at the moments when that can be news.
  const Sighting* new_seat(const Conversation& found) const {
    if (instance_ && !found.returning) {
      const Profile& known = *instance_->profile;
      const bool wanted = report_.starts() || (report_.is_prompt() && !known.seat.front);
      if (!wanted || (known.seat.front && known.process.shared)) return nullptr;
    }
    const std::optional<Sighting>& sighting = report_.sighting(registry_, world_);
    return sighting ? &*sighting : nullptr;
  }

  // A harness that reloads its own transcript needs to hear only what that cannot tell.
  BriefForm owed_brief(const Conversation& found) const {
    const Profile& known = *instance_->profile;
    if (has(args_, "agent_id")) return known.owed_brief;
    const bool compacted = text_at(args_, "cause") == "compact";
    if (found.handed_over || compacted || report_.is("compacting")) return BriefForm::kFull;
    const bool restarted =
        found.returning && (known.handover || known.process != report_.process() ||
                            (known.seat.front && instance_->ending != Ending::kUnknown &&
                             world_.liveness(known.seat.front) != Liveness::kRunning));
    const bool reloaded = restarted || text_at(args_, "cause") == "resume";
    return std::max(known.owed_brief, reloaded ? BriefForm::kShort : BriefForm::kNone);
  }

  void settle_brief() {
    if (!instance_ || instance_->profile->owed_brief == BriefForm::kNone) return;
    decision_.add_main(events::kLinked, instance_->id, report_.stamp({{"owed_brief", nullptr}}));
  }

  void register_conversation(Json facts, const Conversation& found) {
    if (const Sighting* sighting = new_seat(found)) facts.update(facts_of(*sighting, nullptr));
    add_registration(decision_, registry_, std::move(facts), world_);
  }

  // A terminal shows one conversation, so the one that it showed before has been left.
  void displace(const Conversation& found) {
    const Sighting* sighting = new_seat(found);
    const Instance* former =
        sighting && sighting->terminal ? seated_at(registry_, sighting->seat.front) : nullptr;
    if (found.stand_in) add_replacement(decision_, registry_, *found.stand_in);
    if (!former || former == instance_ || former == found.stand_in) return;
    former->closed() ? add_ending(decision_, registry_, *former, Ending::kQuit)
                     : add_replacement(decision_, registry_, *former);
  }

  void join(const Conversation& found) {
    closed_ = instance_ && instance_->closed() && !found.returning;
    if (closed_) return;
    displace(found);
    if (!instance_) {
      Json facts = new_facts();
      if (const Instance* cleared = find_cleared(registry_, report_))
        facts["previous_id"] = cleared->id.text();
      return register_conversation(std::move(facts), found);
    }
    if (found.returning) add_unrecorded_ending(decision_, registry_, *instance_, world_);
    decision_.subject = instance_->id;
    Json changed = changed_facts(found);
    if (report_.is("start") && has(args_, "state")) changed["state"] = at(args_, "state");
    if (found.returning || !changed.empty()) {
      decision_.add_main(found.returning ? events::kResumed : events::kLinked, instance_->id,
                         report_.stamp(changed));
    }
    owed_ = owed_brief(found);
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
      Json changed = changed_facts(found);
      changed.update(pick(facts, {"claimed", "parent_id"}));
      decision_.add_main(found.returning ? events::kResumed : events::kLinked, instance_->id,
                         changed);
      return ok();
    }
    if (instance_) {
      facts.update(
          pick(instance_->profile->facts(), {"harness", "hooked", "seat", "terminal", "launch"}));
      facts["previous_id"] = instance_->id.text();
      if (!instance_->closed()) add_replacement(decision_, registry_, *instance_);
    }
    register_conversation(std::move(facts), found);
    return ok();
  }

  void end() {
    if (instance_ && has(args_, "agent_id")) instance_ = find_subagent();
    decision_.subject = instance_ ? instance_->id : InstanceId();
    if (!instance_ || instance_->closed()) return;
    if (report_.from_bridge() && instance_->profile->hooked) return;  // Its end hook will say.
    Json data = pick(args_, {"reason"});
    if (report_.from_bridge()) data.emplace("reason", reasons::kBridgeEnded);
    if (!has(args_, "agent_id")) {
      if (!may_end(*instance_, report_, world_)) return;
      const Ending ending = ending_at_goodbye(*instance_, text_at(data, "reason"), world_);
      if (ending != Ending::kUnknown) data["ending"] = name_of(ending);
    }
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
    // An event is kept even if it comes after the end.
    if (closed_ && !report_.is("event") && !report_.is("compacting")) return ok();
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
    if (report_.spooled() || closed_) return ok();
    if (report_.is("heartbeat")) heartbeat(id);
    if (!instance_ || !flag_at(args_, "take_messages")) return ok();
    add_messages(decision_, *instance_, "hook");
    if (!has(args_, "agent_id") && owed_ != BriefForm::kNone)
      put(decision_.reply, "owed_brief", name_of(owed_));
    // For callers that never say that they have handed a brief over.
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
  BriefForm owed_ = BriefForm::kNone;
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
