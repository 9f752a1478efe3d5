// What a write should append, given the registry. Each request has a `decide` that gives this. They
// are pure: whatever comes from outside comes through World.
#pragma once

#include <functional>
#include <vector>

#include "projections/registry/registry.h"

namespace rollcall {

// What has been looked up for one write. Finding a terminal may read all of /proc, and folders that
// hang, so `decide` only asks. The answer is fetched elsewhere, and the write is decided again.
struct TerminalLookups {
  std::vector<std::pair<TerminalSearch, std::vector<TerminalCandidate>>> answers;
  std::optional<TerminalSearch> unanswered;  // If so, the decision is not to be used.
};

struct World {
  std::string host;
  Timestamp now;
  std::function<std::string()> entropy;
  // Whether an id was ever used outside the registry: archived, or on a followed host.
  std::function<bool(const InstanceId&)> was_used;
  LivenessOf liveness;
  TerminalLookups* terminals = nullptr;  // Null where none can be looked up.
  User user;                             // The daemon's own.

  std::vector<TerminalCandidate> terminal_candidates(const TerminalSearch& search) const;
};

// What a write's reply has besides its instance.
struct Reply {
  std::optional<Seq> seq;
  std::optional<bool> stale;
  std::vector<Message> messages;
  BriefForm owed_brief = BriefForm::kNone;
  bool brief_due = false;
};

struct Decision {
  std::vector<Draft> drafts;  // Appended together, or not at all. None for a write with no effect.
  size_t main = 0;            // The draft that stores the request id, and whose seq is replied.
  InstanceId subject;         // The instance that the reply describes.
  Reply reply;

  void add(Draft draft) { drafts.push_back(std::move(draft)); }
  // Adds the event that the request is about.
  void add_main(Draft draft) {
    main = drafts.size();
    subject = draft.instance_id;
    add(std::move(draft));
  }
};

Error instance_not_found(std::string_view searched_for);
// Writes name their instance in full: a prefix that is unique today may not be tomorrow.
Result<const Instance*> find_for_write(const Registry& registry, std::string_view id,
                                       const World& world);
Result<const Instance*> find_open(const Registry& registry, std::string_view id,
                                  const World& world);

}  // namespace rollcall
