// What got done in a stretch of time, as a stand-up.
#pragma once

#include "projections/history/usage.h"

namespace rollcall::history {

struct Recap {
  struct Commit {
    std::string commit;
    std::string subject;
    BOOST_DESCRIBE_CLASS(Commit, (), (commit, subject), (), ())
  };
  struct Item {
    InstanceId instance_id;
    std::string title;
    std::string project;
    std::string outcome;
    std::vector<Commit> commits;
    Timestamp time;  // Of its last work in the window.
    Spending spending;
    BOOST_DESCRIBE_CLASS(Item, (), (instance_id, title, project, outcome, commits, time), (), ())
  };

  std::vector<Item> items;
  bool truncated = false;
};

// The conversations that did any work in the window, up to a limit. `project` is folded.
Recap recap(const IndexReader& index_reader, const Window& window, const std::string& project);

// The reply to get_recap, from each host's.
Json recap_reply(const std::vector<Recap>& recaps, const std::string& heading,
                 const OwnPrices& prices);

}  // namespace rollcall::history
