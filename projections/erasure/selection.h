// Which events an erasure is to take, found by going through the log from its start.
#pragma once

#include <map>
#include <set>

#include "core/base/text_map.h"
#include "core/events/line.h"

namespace rollcall {

// Text to look for, in any letter case and however it is spaced or wrapped.
class SoughtText {
 public:
  explicit SoughtText(std::string_view typed);

  bool empty() const { return folded_.empty(); }
  bool is_in(std::string_view text) const;
  // Quick, and false only if no string in the JSON has it.
  bool may_be_in_json(std::string_view json) const;

 private:
  std::string folded_;
  std::string clue_;  // Its longest piece that JSON cannot spell otherwise.
};

// Whether erasing would change it.
bool has_words_left(const EventLine& event);

// What is given must all hold.
struct ErasureFilter {
  InstanceId instance_id;  // With its sub-agents.
  std::string contains;
  std::string project;
  std::optional<Timestamp> until;
  std::optional<Seq> seq;
};

class Selection {
 public:
  explicit Selection(ErasureFilter filter);

  void add(const EventLine& event);

  std::vector<Seq> seqs;
  std::set<std::string, std::less<>> instances;
  // Where the text will remain: how many events have it, by the name of the kept field.
  std::map<std::string, uint64_t> kept;
  // Of the chosen instances, where their harnesses have told.
  std::vector<std::string> transcripts() const;

 private:
  struct Known {
    bool chosen = false;
    std::string transcript;
  };

  bool is_of_chosen_instance(const EventLine& event);
  bool has_words_to_erase(const EventLine& event);
  void note_kept(const Json& value, const std::string& path, std::set<std::string>& fields) const;

  ErasureFilter filter_;
  SoughtText text_;
  TextMap<Known> known_;
};

}  // namespace rollcall
