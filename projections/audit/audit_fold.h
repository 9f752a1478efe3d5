// Folds a window's events into the page for an auditor. It is the same for the log and for an
// export. Its lists are bounded, and it says what it leaves out.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "core/base/text_map.h"
#include "projections/audit/audit_reply.h"
#include "projections/registry/work_state.h"

namespace rollcall::audit {

class AuditFold {
 public:
  struct Scope {
    std::optional<Timestamp> since;
    std::optional<Timestamp> until;
    std::string project;  // Empty for all.
  };
  // The facts that an instance was registered with. It is asked of those from before the window.
  using FactsOf = std::function<Facts(const InstanceId&)>;

  AuditFold(Scope scope, FactsOf facts_of);

  // Each event that was logged in the window, in order.
  void add(const EventLine& line);
  // What is known of the window from elsewhere.
  void add_gap(std::string kind, std::string text);
  AuditReply finish() &&;

 private:
  // A call, for as long as more may be told of it.
  struct Followed {
    Call call;
    std::vector<events::File> files;
    std::string remote;
    bool has_asked = false;
    std::optional<Verdict> verdict;
  };

  struct Agent {
    Facts facts;
    bool is_wanted = false;
    std::optional<size_t> run;  // Its places in the reply's lists.
    std::optional<size_t> mode;
    CallHistory history;
    std::map<Seq, Followed> calls;
  };

  struct Count {
    Seq first;
    uint64_t count = 0;
  };

  void add_log_event(const EventLine& line);
  Agent& agent_of(const Event& event);
  void note_run(Agent& agent, const Event& event);
  void note_mode(Agent& agent, const Event& event, const events::ToolStarted& start);
  Followed& begin_call(Agent& agent, const Event& event, const events::Work& work);
  void follow_calls(Agent& agent, const Event& event);
  void note_decision(Agent& agent, const Event& event, const events::Decided& decided);
  void settle(const Followed& followed);
  void add_destinations(const Followed& followed);
  void add_verdict(const Followed& followed);
  void add_sensitive_files(const Followed& followed);
  template <class Line>
  std::optional<size_t> list(std::vector<Line>& lines, Line line);
  void count(const char* kind, Seq seq);

  const Scope scope_;
  const FactsOf facts_of_;
  TextMap<Agent> agents_;
  std::map<std::string_view, Count> lacks_;  // By the kind of gap.
  AuditReply reply_;
  bool has_any_event_ = false;
};

}  // namespace rollcall::audit
