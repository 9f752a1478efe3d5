// From a file or a commit to the conversation and the prompt behind it.
#pragma once

#include "projections/history/index_reader.h"

namespace rollcall::history {

BOOST_DEFINE_ENUM_CLASS(How, kTool, kShell, kCommit)

struct Blamed {
  InstanceId instance_id;  // The conversation.
  std::optional<std::string> title;
  std::string project;
  std::string host;
  Timestamp time;
  Seq seq;
  std::optional<std::string> prompt;
  std::optional<How> how;
  std::optional<bool> certain;
  std::string commit;
  std::string subject;
  InstanceId subagent_id;  // If it was one that made the change.
};
BOOST_DESCRIBE_STRUCT(Blamed, (),
                      (instance_id, title, project, host, time, seq, prompt, how, certain, commit,
                       subject, subagent_id))

struct Blame {
  std::vector<Blamed> changes;  // In no order.
  bool partial = false;         // The repository was too large or slow to see every change in.
};

// The latest `limit` for each of the file's names, which are absolute. A file is the same in every
// worktree of its repository.
Blame blame_file(const IndexReader& index_reader, const std::vector<std::filesystem::path>& names,
                 size_t limit);
// By any start of its id.
Blame blame_commit(const IndexReader& index_reader, const std::string& commit, size_t limit);

// With any that it only read.
std::span<const events::File> files_changed_by(const Event& event);

}  // namespace rollcall::history
