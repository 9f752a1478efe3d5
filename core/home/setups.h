// Since when each harness's conversations should be on record. The home has a file for each of a
// harness's folders that was set up.
#pragma once

#include "core/harness/harness.h"
#include "core/home/home.h"

namespace rollcall {

struct SetupNote {
  std::string harness;
  std::string folder;
  std::vector<std::string> places;  // Of its transcripts.
  Timestamp since;
  bool managed = false;  // It was noted for the administrator's hooks alone.
};
BOOST_DESCRIBE_STRUCT(SetupNote, (), (harness, folder, places, since, managed))

class Setups {
 public:
  explicit Setups(const Home& home) : home_(home) {}

  Result<std::vector<SetupNote>> all() const;

  // These go by this process's variables.
  std::optional<SetupNote> find(const Harness& harness, const Path& user_home) const;
  // One that is noted already keeps its time.
  Status note(const Harness& harness, const Path& user_home, Timestamp now,
              bool managed = false) const;
  void forget(const Harness& harness, const Path& user_home) const;
  // Notes those whose hooks were set up for this home by hand, by an earlier release or by an
  // administrator, and forgets those that an administrator has taken away.
  Status note_unnoted(const Path& user_home, Timestamp now) const;

 private:
  Path file_of(const Harness& harness, const Path& user_home) const;

  const Home& home_;
};

}  // namespace rollcall
