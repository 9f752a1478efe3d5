#include "projections/registry/writes/report.h"

#include "core/base/text.h"
#include "core/harness/harness.h"
#include "projections/registry/conversation/ending.h"
#include "projections/registry/conversation/finder.h"
#include "projections/registry/conversation/guests.h"
#include "projections/registry/conversation/terminal_choice.h"
#include "projections/registry/writes/close.h"
#include "projections/registry/writes/heartbeat.h"
#include "projections/registry/writes/messages.h"
#include "projections/registry/writes/observation.h"
#include "projections/registry/writes/work.h"

namespace rollcall {
namespace {

// One report on its way to a decision. `instance_` is null while the subject is one that this very
// decision registers.
class ReportDecider {
 public:
  ReportDecider(const Registry& registry, const Report& report, const World& world)
      : registry_(registry), report_(report), world_(world) {}

  Result<Decision> decide() && {
    if (instance_) decision_.subject = instance_->id;
    if (report_.ends()) {
      end();
    } else if (report_.kind == kBriefed) {
      settle_brief();
    } else if (report_.kind == kRegister) {
      TRY(claim());
    } else {
      join();
      TRY(record());
    }
    return std::move(decision_);
  }

 private:
  using enum Report::Kind;

  // Marks the main event as having waited in the spool, if the report did.
  void stamp() { decision_.drafts[decision_.main].occurred_at = report_.occurred_at; }

  // What it says besides facts.
  events::News other_news() const {
    return {{}, report_.initial_context, report_.kind == kStart ? report_.state : std::nullopt};
  }

  Facts told_facts() const {
    Facts facts = facts_in(report_);
    if (facts.project.empty()) facts.project = "project";
    if (facts.type.empty()) facts.type = "PS";
    if (report_.session_is_a_guess() && finder_.of_session()) facts.harness.session_id.clear();
    facts.bridge = report_.bridge;
    if (report_.agent_id.empty()) facts.model = report_.model;
    if (report_.agent_id.empty() && !(instance_ && instance_->has_erased))
      facts.title = one_line(report_.title, limits::kLineChars);
    facts.hooked = report_.source == Report::Source::kHook;
    return facts;
  }

  // The starting folder stays as it first was, wherever the agent moves.
  HarnessFacts next_harness(const HarnessFacts& known, HarnessFacts told) const {
    if (found_.handed_over) return told;
    if (report_.session_is_a_guess() && !known.name.empty()) return known;
    HarnessFacts next = known.name == told.name ? known : HarnessFacts();
    // Gemini CLI resumes with the name of a transcript that it never writes.
    // A sub-agent may name its own.
    if ((report_.cause == "resume" || !report_.agent_id.empty()) && !next.transcript_path.empty())
      told.transcript_path.clear();
    overlay(next, told);
    if (!known.cwd.empty()) next.cwd = known.cwd;
    return next;
  }

  // The instance's facts, with what the report knows and it does not.
  Facts next_facts() const {
    const Facts& known = *instance_->profile;
    Facts next = known;
    Facts told = told_facts();
    told.project = told.type = {};
    told.harness = next_harness(known.harness, std::move(told.harness));
    told.owed_brief = owed_brief();
    if (found_.returning && told.sandbox.id != known.sandbox.id) {
      next.sandbox = {};
      told.harness.transcript_path = report_.harness.transcript_path;
    } else if (known.sandbox) {
      told.sandbox = {};
    }
    if (found_.returning) {
      std::tie(next.process, next.address_type, next.seat, next.ended_as) =
          std::tuple<Process, std::string, TerminalProcesses, Ending>();
      next.hooked = next.handover = false;
      next.user = world_.user;
      // One that has been and gone unseen is best put back where it was before.
      if (!report_.spooled()) next.terminal.reset();
      if (told.harness.name != known.harness.name) next.launch.reset();
    } else if (known.process && (report_.kind != kStart || report_.process_stands_in)) {
      told.process = {};  // Two terminals on one conversation must not take turns at it.
    }
    // A bridge stays in the starting folder, and a sub-agent may have a worktree of its own.
    if ((report_.from_bridge() || !report_.agent_id.empty()) && known.git) told.git.reset();
    if (const TerminalCandidate* candidate = new_terminal())
      take_terminal(told, *candidate, known.terminal);
    overlay(next, told);
    return next;
  }

  // Adds the event that gives the instance these facts, unless it would say nothing.
  bool link(const Facts& next) {
    events::News news = other_news();
    note_changes(news, *instance_->profile, next);
    if (found_.returning) {
      if (report_.unroutable) news.unroutable.set(true);  // Resuming forgets the one before.
      decision_.add_main({instance_->id, events::Resumed{std::move(news)}});
      return true;
    }
    if (codec::is_blank(news)) return false;
    decision_.add_main({instance_->id, events::Linked{std::move(news)}});
    return true;
  }

  // Where the conversation is, at the moments when that can be news.
  const TerminalCandidate* new_terminal() const {
    if (instance_ && !found_.returning) {
      const Profile& known = *instance_->profile;
      const bool wanted = report_.starts() || (report_.is_prompt() && !known.seat.front);
      if (!wanted || (known.seat.front && known.process.shared)) return nullptr;
    }
    return finder_.candidate();
  }

  // A harness that reloads its own transcript needs to hear only what that cannot tell.
  BriefForm owed_brief() const {
    const Profile& known = *instance_->profile;
    if (!report_.agent_id.empty()) return known.owed_brief;
    if (found_.handed_over || report_.cause == "compact" || report_.kind == kCompacting)
      return BriefForm::kFull;
    const bool restarted =
        found_.returning && (known.handover || known.process != report_.process ||
                             (known.seat.front && instance_->ending != Ending::kUnknown &&
                              world_.liveness(known.seat.front) != Liveness::kRunning));
    const bool reloaded = restarted || report_.cause == "resume";
    return std::max(known.owed_brief, reloaded ? BriefForm::kShort : BriefForm::kNone);
  }

  void settle_brief() {
    if (!instance_ || instance_->profile->owed_brief == BriefForm::kNone) return;
    events::Linked linked;
    linked.owed_brief.set(BriefForm::kNone);
    decision_.add_main({instance_->id, std::move(linked), report_.occurred_at});
  }

  void register_conversation(Facts facts) {
    if (const TerminalCandidate* candidate = new_terminal()) take_terminal(facts, *candidate, {});
    add_registration(decision_, registry_, std::move(facts), {other_news()}, world_);
    stamp();
  }

  // A terminal shows one conversation, so the one that it showed before has been left.
  void displace() {
    const TerminalCandidate* candidate = new_terminal();
    const Instance* former =
        candidate && candidate->terminal ? shown_by(registry_, candidate->seat.front) : nullptr;
    if (found_.stand_in) add_replacement(decision_, registry_, *found_.stand_in);
    if (!former || former == instance_ || former == found_.stand_in || !report_.may_reach(*former))
      return;
    // Unless it is still at work there, as in another tab. Its hooks will say when it is left.
    if (former->is_in_turn() && !former->closed() && works_off_screen(*former)) return;
    former->closed() ? add_ending(decision_, registry_, *former, Ending::kQuit)
                     : add_replacement(decision_, registry_, *former);
  }

  void join() {
    if (closed_) return;
    displace();
    if (!instance_) {
      Facts facts = told_facts();
      if (const Instance* previous = finder_.find_previous()) {
        facts.previous_id = previous->id;
        facts.forked = report_.cause == "fork";
        if (facts.forked) facts.title = previous->title();
      }
      return register_conversation(std::move(facts));
    }
    if (found_.returning) add_unrecorded_ending(decision_, registry_, *instance_, world_);
    decision_.subject = instance_->id;
    if (link(next_facts())) stamp();
  }

  // An agent's own register_instance: the first names its conversation's instance, or replaces it,
  // and later ones make children.
  Status claim() {
    const InstanceId parent = TRY(find_parent(registry_, report_.parent_id, world_));
    const bool open = instance_ && !closed_;
    Facts facts = told_facts();
    if (open && instance_->profile->claimed) {
      join();
      Facts child{.project = facts.project,
                  .type = facts.type,
                  .tags = facts.tags,
                  .identity = facts.identity,
                  .git = facts.git,
                  .unroutable = facts.unroutable,
                  .parent_id = parent.empty() ? instance_->id : parent,
                  .user = facts.user,
                  .sandboxed = facts.sandboxed,
                  .sandbox = facts.sandbox};
      add_registration(decision_, registry_, std::move(child), {other_news()}, world_);
      return ok();
    }
    const bool is_itself = open && instance_->profile->type == facts.type &&
                           instance_->profile->project_key == fold_case(facts.project);
    if (is_itself) facts = next_facts();
    overlay(facts, {.claimed = true, .parent_id = parent});
    if (is_itself) {
      link(facts);
      return ok();
    }
    if (instance_) {
      const Facts& known = *instance_->profile;
      overlay(facts, {.harness = known.harness,
                      .hooked = known.hooked,
                      .previous_id = instance_->id,
                      .seat = known.seat,
                      .launch = known.launch,
                      .terminal = known.terminal});
      if (!instance_->closed()) add_replacement(decision_, registry_, *instance_);
    }
    register_conversation(std::move(facts));
    return ok();
  }

  void end() {
    if (instance_ && !report_.agent_id.empty()) instance_ = finder_.of_session(report_.agent_id);
    decision_.subject = instance_ ? instance_->id : InstanceId();
    if (!instance_ || instance_->closed()) return;
    if (report_.from_bridge() && instance_->profile->hooked) return;  // Its end hook will say.
    events::Stop stop{report_.reason};
    if (report_.from_bridge() && stop.reason.empty()) stop.reason = reasons::kBridgeEnded;
    if (report_.agent_id.empty()) {
      if (!finder_.may_end(*instance_)) return;
      stop.ending = ending_at_goodbye(*instance_, stop.reason, report_.ends_terminal, world_);
    }
    add_close(decision_, registry_, *instance_, stop);
    stamp();
  }

  void register_subagent() {
    Facts facts = told_facts();
    facts.identity = facts.address_type = {};
    if (instance_) facts.project = instance_->profile->project;
    facts.parent_id = decision_.subject;
    facts.agent_id = report_.agent_id;
    facts.model = report_.model;
    facts.seat.one_shot = instance_ && instance_->profile->seat.one_shot;
    // A server's life says nothing of it, but its parent's terminal does.
    if (instance_ && facts.process.shared && instance_->profile->seat.front)
      facts.process = instance_->profile->seat.front;
    if (!report_.agent_type.empty()) facts.tags = {report_.agent_type};
    add_registration(decision_, registry_, std::move(facts),
                     {{{}, report_.initial_context, InstanceState::kWorking}}, world_);
    stamp();
  }

  // Turns from the conversation to the sub-agent that the report names, or whose call it is.
  void descend() {
    if (instance_ && !report_.call_id.empty()) {
      for (const Instance* child : registry_.open_subagents(*instance_)) {
        if (child->find_call({.call_id = report_.call_id})) decision_.subject = child->id;
      }
    }
    if (report_.agent_id.empty()) return;
    const Instance* child = finder_.of_session(report_.agent_id);
    if (!child && closed_) return;
    if (!child) {
      register_subagent();
    } else if (child->closed() && !closed_) {
      events::Resumed resumed{{{}, {}, report_.state}};
      if (!report_.process.shared) note_changes(resumed, {}, {.process = report_.process});
      note_changes(resumed, {}, {.sandboxed = report_.sandboxed, .sandbox = report_.sandbox});
      decision_.add_main({child->id, std::move(resumed), report_.occurred_at});
    } else {
      decision_.subject = child->id;
    }
    instance_ = child;
  }

  // Claude Code tells of one prompt twice, and the second time under the parent of a sub-agent.
  bool repeats_a_request() const {
    if (!instance_ || report_.event_type != events::InputRequested::kType) return false;
    const auto request = json_as<events::InputRequested>(report_.event_data);
    const auto asks = [&](const Instance* one) { return one->is_asking(request); };
    return asks(instance_) || std::ranges::any_of(registry_.open_subagents(*instance_), asks);
  }

  // A hook's paths start from where its agent is. Outside a repository the instance's facts do not
  // follow that, so paths from elsewhere are given in full.
  std::optional<Json> placed_data() const {
    if (!instance_ || report_.source != Report::Source::kHook || !report_.git.worktree.empty() ||
        !at(report_.event_data, "files").is_array())
      return std::nullopt;
    const Facts& known = *instance_->profile;
    const std::filesystem::path root = report_.harness.cwd;
    if (!known.git && root == known.harness.cwd) return std::nullopt;
    Json data = report_.event_data;
    for (Json& file : data["files"]) {
      if (has(file, "path")) file["path"] = root / text_at(file, "path");
    }
    return data;
  }

  void add_grant() {
    if (report_.allowed.empty() || report_.call_id.empty() || !instance_) return;
    const OpenCall* call = instance_->find_call({.call_id = report_.call_id});
    if (!call) return;
    const events::Decided decided{
        .call_seq = call->seq, .allowed = true, .always = report_.allowed == "always"};
    decision_.add({instance_->id, decided, report_.occurred_at.value_or(world_.now)});
  }

  Status record() {
    // An event is kept even if it comes after the end.
    if (closed_ && report_.kind != kEvent && report_.kind != kCompacting) return ok();
    descend();
    const InstanceId id = decision_.subject;
    if (report_.kind == kEvent && !repeats_a_request()) {
      TRY(check_event_type(report_.event_type));
      const std::optional<Json> placed = placed_data();
      add_event(decision_,
                Draft::given(id, report_.event_type, placed ? *placed : report_.event_data));
      stamp();
    } else if (report_.kind == kCompacting) {
      const events::Checkpoint checkpoint{events::Trigger::kCompaction,
                                          "Context is about to be compacted"};
      decision_.add_main({id, checkpoint, report_.occurred_at});
    }
    add_grant();
    if (report_.spooled() || closed_) return ok();
    const bool has_nobody = instance_ && !report_.process && is_orphaned(*instance_);
    if (report_.kind == kHeartbeat && !has_nobody) heartbeat(id);
    if (!instance_ || !report_.take_messages) return ok();
    add_messages(decision_, *instance_, "hook");
    if (report_.agent_id.empty()) decision_.reply.owed_brief = owed_brief();
    // For callers that never say that they have handed a brief over.
    decision_.reply.brief_due = instance_->compacted && report_.kind == kEvent;
    return ok();
  }

  void heartbeat(const InstanceId& id) {
    add_heartbeat(decision_, id, instance_ ? instance_->context_percent : 0,
                  {.context_percent = report_.context_percent, .state = report_.state});
    if (!report_.limits.is_null())
      add_limits(decision_, registry_, id,
                 instance_ ? instance_->profile->harness : report_.harness,
                 json_as<events::Limits>(report_.limits), world_.now);
    if (!instance_) return;
    // A sub-agent in the middle of a long command has no other way to report.
    for (const Instance* child : registry_.open_subagents(*instance_)) {
      const bool here = child->profile->process == report_.process;
      if (here && child->present_call()) decision_.add({child->id, events::Heartbeat()});
    }
  }

  const Registry& registry_;
  const Report& report_;
  const World& world_;
  const ConversationFinder finder_{registry_, report_, world_};
  const Conversation found_ = finder_.find();
  const Instance* instance_ = found_.instance;
  const bool closed_ = instance_ && instance_->closed() && !found_.returning;
  Decision decision_;
};

// For a report that is of a sub-agent, and does not say which: that is the likeliest of the open.
const Instance* unnamed_subagent(const Registry& registry, const Report& report) {
  const Harness* harness = find_harness(report.harness.name);
  if (!harness || !harness->hides_parents) return nullptr;
  const Instance* parent = registry.of_session(report.harness.name, report.harness.session_id);
  const Instance* found = nullptr;
  if (parent && report.ends() && report.agent_id == kUnnamedAgent) {
    for (const Instance* child : registry.open_subagents(*parent)) {
      const bool fits = report.agent_type.empty() ||
                        std::ranges::count(child->profile->tags, report.agent_type) > 0;
      if (fits && (!found || child->created_at < found->created_at)) found = child;
    }
  }
  if (parent || !report.event_type.starts_with("tool_")) return found;
  for (const Instance& child : registry.unsettled()) {
    const Profile& profile = *child.profile;
    if (child.closed() || profile.agent_id.empty() || profile.harness.name != report.harness.name ||
        profile.process != report.process)
      continue;
    if (profile.agent_id == report.harness.session_id) return &child;
    if (!found || child.created_at > found->created_at) found = &child;
  }
  return found;
}

// A run that keeps no transcript looks the same, but gives a prompt or a call, and is known by
// that.
bool is_of_hidden_thread(const Registry& registry, const Report& report) {
  const HarnessFacts& told = report.harness;
  if (!report.managed || !told.transcript_path.empty()) return false;
  const Harness* harness = find_harness(told.name);
  return harness && harness->has_hidden_threads && !report.is_prompt() &&
         !report.event_type.starts_with("tool_") &&
         !registry.of_session(told.name, told.session_id);
}

// A shared bridge may be told only of a sub-agent's own session, which hooks gave as its agent id.
const Instance* calling_subagent(const Registry& registry, const Report& report) {
  const HarnessFacts& told = report.harness;
  if (!report.from_bridge() || !report.process.shared || !report.agent_id.empty() ||
      registry.of_session(told.name, told.session_id))
    return nullptr;
  const auto is_named = [&](const InstanceSummary& one) { return one.agent_id == told.session_id; };
  for (const Instance& child : registry.unsettled_and(is_named)) {
    if (child.profile->agent_id == told.session_id && child.profile->harness.name == told.name)
      return &child;
  }
  return nullptr;
}

Result<Decision> decide_report(const Registry& registry, const Report& report, const World& world) {
  if (is_of_hidden_thread(registry, report)) return Decision();
  const Instance* child = unnamed_subagent(registry, report);
  if (!child) child = calling_subagent(registry, report);
  if (!child || !report.may_reach(*child)) return ReportDecider(registry, report, world).decide();
  Report of_child = report;
  of_child.harness.session_id = child->profile->harness.session_id;
  of_child.agent_id = child->profile->agent_id;
  return ReportDecider(registry, of_child, world).decide();
}

}  // namespace

Result<Decision> decide(const Registry& registry, const Report& report, const World& world) {
  if (report.harness.session_id.empty() && !report.session_is_a_guess()) {
    return invalid("'harness.session_id' is required: it says which conversation this is")
        .with("field", "harness.session_id");
  }
  if (std::string name = ascii_lower(report.harness.name); name != report.harness.name) {
    Report renamed = report;
    renamed.harness.name = std::move(name);
    return decide(registry, renamed, world);
  }
  if (!report.sandbox.is_guest) return decide_report(registry, report, world);
  return decide_report(registry, TRY(kept_to_its_own(registry, report, world)), world);
}

}  // namespace rollcall
