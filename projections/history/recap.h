// What got done in a stretch of time, as a stand-up.
#pragma once

#include "projections/history/usage.h"

namespace rollcall::history {

struct Recap {
  struct Item : RecapConversation {
    Spending spending;  // Its usage, before that is priced.
  };

  std::vector<Item> items;
  bool truncated = false;
};

// The conversations that did any work in the window, up to a limit, and as many one-shot runs.
// `project` is folded.
Recap recap(const IndexReader& index_reader, const Window& window, const std::string& project,
            OneShots one_shots);

// The reply to get_recap, from each host's. With `folds`, its text has a line for all the one-shot
// runs of a project.
RecapReply recap_reply(const std::vector<Recap>& recaps, const std::string& heading, bool folds,
                       const OwnPrices& prices);

}  // namespace rollcall::history
