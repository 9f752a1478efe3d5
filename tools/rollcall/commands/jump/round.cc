#include "tools/rollcall/commands/jump/round.h"

#include <algorithm>

namespace rollcall {
namespace {

// One that has gone on, and needs a person again, is due another visit.
std::string visit_to(const InstanceReply& instance) {
  return instance.instance_id.text() + ' ' +
         format_time(instance.state_since.value_or(Timestamp()));
}

}  // namespace

JumpRound::JumpRound(const Home& home, const std::string& here)
    : file_(home.jumps()), saved_(decode<Saved>(read_trimmed(file_))) {
  if (saved_.terminal != here) saved_ = {};
}

bool JumpRound::has_visited(const InstanceReply& instance) const {
  return std::ranges::count(saved_.visits, visit_to(instance)) > 0;
}

// If it cannot be saved, the next jump only begins a new round.
void JumpRound::note_visit(const InstanceReply& instance) {
  constexpr size_t kMostVisits = 1000;
  if (has_visited(instance) || saved_.visits.size() >= kMostVisits) saved_ = {};
  saved_.terminal = instance.terminal.value_or(Terminal()).tty;
  saved_.visits.push_back(visit_to(instance));
  static_cast<void>(write_file(file_, encode(saved_)));
}

}  // namespace rollcall
