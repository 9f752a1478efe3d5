// Follows the transcripts of conversations that hooks report on, for what the hooks do not tell: an
// approval, an interruption, a title, the tokens, the limits, what is said on the way. It looks
// once a second while an agent is busy, and otherwise only when the agent has just been heard from.
#pragma once

#include <set>

#include "core/base/text_map.h"
#include "net/engine/finding_queue.h"
#include "net/engine/measurements.h"
#include "net/privacy/sandbox_names.h"
#include "net/transcripts/follower.h"
#include "net/transcripts/live_calls.h"
#include "net/transcripts/live_words.h"
#include "net/transcripts/usage_recorder.h"

namespace rollcall {

class LiveTranscriptObserver {
 public:
  // Each has an observer, so that no sandbox's files can hold up the host's.
  enum class Of { kHost, kSandboxes };

  LiveTranscriptObserver(Of whose, WritePath& writes, UsageRecorder& usage,
                         const Dependencies& dependencies, Measurements& measured);

  void tick();

 private:
  // One transcript, with the instances that name it.
  struct Watch {
    const Harness* harness = nullptr;
    std::set<InstanceId> instances;
    std::shared_ptr<TranscriptFollower> follower;  // Null if there is no transcript to read.
    Process process;                               // Through which a sandbox's transcript is read.
    std::optional<SandboxNames> names;             // Of that sandbox.
    LiveWords words;
    LiveCalls calls;
    Monotonic look_until;
    bool is_wanted = false;      // For one more look, whenever that is.
    bool has_ended_turn = true;  // Since its words were last read.
    Monotonic usage_due;         // Even though it is at work.
  };
  // A command that has asked for leave.
  struct Asking {
    InstanceId instance;
    std::string command;
    Process runner;
    Timestamp since;
    bool is_running = false;
  };
  // The worker has its follower until it is done.
  struct Look {
    TranscriptSource source;
    std::shared_ptr<TranscriptFollower> follower;
    int64_t pid = 0;
    std::vector<Asking> asking;
    bool takes_usage = false;  // Of those that are at work too.
    uint64_t skipped = 0;
    // A database has the words in order only if it is read whole, which is done as a turn ends.
    std::shared_ptr<TranscriptFollower> whole;
    const Harness* harness = nullptr;
    Timestamp begun;
    std::optional<TmuxPane> pane;  // If its screen is to be read.
    std::string failure_on_screen;
  };

  void note(const Event& event);
  Watch* watch(const Instance& instance);
  void follow_in_sandbox(const Instance& instance, Watch& watch);
  std::vector<const Instance*> observable(const TranscriptSource& source, const Watch& watch) const;
  std::optional<Look> plan_look(const TranscriptSource& source, Watch& watch);
  void look();
  void record_states(const Look& look, Watch& watch);
  void record_state(const Look& look, const Instance& instance, Watch& watch);
  void record_entries(const Look& look, Watch& watch);
  void record_limits(const Look& look, const Watch& watch);
  void record_usage(const Look& look, const Watch& watch);

  const Of whose_;
  WritePath& writes_;
  UsageRecorder& usage_;
  const Clock& clock_;
  Measurements& measured_;
  FindingQueue findings_{writes_};
  Timestamp erased_at_;  // What was said before may be what the erasure sought.
  std::map<TranscriptSource, Watch> watches_;
  // Saves finding an instance's watch at each event, for as long as its facts stay the same.
  TextMap<std::pair<std::shared_ptr<const Profile>, Watch*>> last_watches_;
  Monotonic next_look_;
  bool is_looking_ = false;
  Worker worker_;
};

}  // namespace rollcall
