// What is known of an instance, and how events change that.
#pragma once

#include "core/events/terminal.h"

namespace rollcall {

// What it is doing.
BOOST_DEFINE_ENUM_CLASS(InstanceState, kUnknown, kWorking, kWaiting, kIdle)
// What a model that has come back is still to be told.
BOOST_DEFINE_ENUM_CLASS(BriefForm, kNone, kShort, kFull)

struct HarnessFacts {
  std::string name;
  std::string session_id;
  std::string cwd;
  std::string transcript_path;

  friend bool operator==(const HarnessFacts&, const HarnessFacts&) = default;

  static constexpr std::string_view kSchemaName = "Harness";
  static constexpr std::string_view kNeverBlank = "name";
};
BOOST_DESCRIBE_STRUCT(HarnessFacts, (), (name, session_id, cwd, transcript_path))

struct GitFacts {
  std::string repo;
  std::string remote;
  std::string worktree;
  std::string branch;
  std::string commit;

  friend bool operator==(const GitFacts&, const GitFacts&) = default;

  static constexpr std::string_view kSchemaName = "Git";
};
BOOST_DESCRIBE_STRUCT(GitFacts, (), (repo, remote, worktree, branch, commit))

// The account that an agent runs as.
struct User {
  std::string name;  // Empty if the machine has none for that uid.
  std::optional<int64_t> uid;

  friend bool operator==(const User&, const User&) = default;

  static constexpr std::string_view kSchemaName = "User";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"", "As the system told the daemon. No caller can set it."}});
};
BOOST_DESCRIBE_STRUCT(User, (), (name, uid))

// The container, or the like, that an agent runs in.
struct Sandbox {
  int64_t id = 0;  // A number, so that erasing keeps it. 0 if there is none, or it is not known.
  std::string folder;     // Where the agent started, as that is named inside.
  bool is_guest = false;  // It reports through the guest socket.

  explicit operator bool() const { return id != 0; }
  friend bool operator==(const Sandbox&, const Sandbox&) = default;
};
BOOST_DESCRIBE_STRUCT(Sandbox, (), (id, folder, is_guest))

template <template <class> class Slot>
struct BasicFacts {
  Slot<std::string> project{};
  Slot<std::string> type{};
  Slot<std::vector<std::string>> tags{};
  Slot<std::string> identity{};
  Slot<HarnessFacts> harness{};
  Slot<Process> process{};
  Slot<std::optional<GitFacts>> git{};
  Slot<std::string> address_type{};
  Slot<bool> unroutable{};  // Its boot envelope was unusable, so no wake may reach it.
  Slot<Process> bridge{};
  Slot<bool> hooked{};   // A harness hook has reported for it.
  Slot<bool> claimed{};  // The agent has called register_instance.
  Slot<InstanceId> parent_id{};
  Slot<InstanceId> previous_id{};
  Slot<std::string> agent_id{};  // Set for a harness's sub-agent.
  Slot<TerminalProcesses> seat{};
  Slot<std::optional<HarnessLaunch>> launch{};
  Slot<std::optional<Terminal>> terminal{};  // Where it last was, once it has ended.
  Slot<BriefForm> owed_brief{};
  Slot<bool> handover{};    // It is held for a harness that is starting,
  Slot<Ending> ended_as{};  // and has this ending again if that fails.
  Slot<std::string> taken_from{};
  Slot<std::string> host{};
  Slot<std::string> title{};  // Its harness's name for it,
  Slot<bool> named{};         // which a person gave.
  Slot<std::string> model{};
  Slot<bool> forked{};  // It began as a copy of the conversation of previous_id.
  Slot<User> user{};
  Slot<bool> sandboxed{};   // It has ever run in one.
  Slot<Sandbox> sandbox{};  // The one that it runs in, or last ran in.

  BOOST_DESCRIBE_CLASS(BasicFacts, (),
                       (project, type, tags, identity, harness, process, git, address_type,
                        unroutable, bridge, hooked, claimed, parent_id, previous_id, agent_id, seat,
                        launch, terminal, owed_brief, handover, ended_as, taken_from, host, title,
                        named, model, forked, user, sandboxed, sandbox),
                       (), ())
};

using Facts = BasicFacts<std::type_identity_t>;
using FactChanges = BasicFacts<Change>;

// Adds to `changes` whatever turns `before` into `after`.
void note_changes(FactChanges& changes, const Facts& before, const Facts& after);
template <class News>
News changes_between(const Facts& before, const Facts& after) {
  News news;
  note_changes(news, before, after);
  return news;
}
void apply_changes(Facts& facts, const FactChanges& changes);

// Such as "dev (uid 1000)". Empty if it is not known.
std::string name_of(const User& user);

}  // namespace rollcall
