#include "tools/rollcall/agent/hook_files.h"

#include <thread>

#include "core/base/deadline.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/os/files.h"
#include "core/os/growing_file.h"
#include "tools/rollcall/cli/command.h"

namespace rollcall {
namespace {

std::unique_ptr<TranscriptReader> reader_of_news(const Harness& harness) {
  std::unique_ptr<TranscriptReader> reader = harness.transcripts.reader();
  reader->keeps = TranscriptReader::Keeps::kNone;
  return reader;
}

constexpr int64_t kLastBytes = 512 * limits::kKiB;

int64_t offset_of_last_records(const Path& transcript) {
  return std::max<int64_t>(stamp_of(transcript).value_or(FileStamp()).size - kLastBytes, 0);
}

// The daemon records the rest from the transcript, each text in its place.
std::string last_of_joined_texts(const Harness& harness, const Path& transcript,
                                 std::string joined) {
  const std::unique_ptr<TranscriptReader> reader = reader_of_news(harness);
  RecordSplitter splitter(true, std::bind_front(&TranscriptReader::read, reader.get()));
  int64_t offset = offset_of_last_records(transcript);
  std::ignore = read_pieces(transcript, offset, [&](std::string_view piece) {
    splitter.feed(piece);
    return true;
  });
  const std::string_view last = trim(reader->seen.reply);
  return !last.empty() && trim(joined).ends_with(last) ? std::string(last) : std::move(joined);
}

// It may be written a moment after the hook has begun. Until then the last is the turn before's.
std::string last_reply_in(const Harness& harness, const Path& transcript) {
  constexpr Duration kLongestLag(400);
  constexpr Duration kSurelyThisTurn(200);
  constexpr Duration kLikelyThisTurn(2000);
  const Timestamp begun = wall_time();
  const Deadline deadline = deadline_in(kLongestLag);
  const std::unique_ptr<TranscriptReader> reader = reader_of_news(harness);
  const auto ended_within = [&](Duration time) {
    return reader->seen.state == InstanceState::kIdle && reader->seen.state_at > begun - time;
  };
  RecordSplitter splitter(true, std::bind_front(&TranscriptReader::read, reader.get()));
  int64_t offset = offset_of_last_records(transcript);
  while (true) {
    std::ignore = read_pieces(transcript, offset, [&](std::string_view piece) {
      splitter.feed(piece);
      return !has_passed(deadline);
    });
    if (ended_within(kSurelyThisTurn) || has_passed(deadline)) break;
    std::this_thread::sleep_for(Duration(10));
  }
  return ended_within(kLikelyThisTurn) ? reader->seen.reply : "";
}

// Empty if it has none, or none near its end. It looks further back only if it must.
std::string last_record_with(const Path& transcript, std::string_view mark) {
  constexpr int64_t kFurthestBack = 16 * limits::kMiB;
  const int64_t size = stamp_of(transcript).value_or(FileStamp()).size;
  std::string last;
  for (int64_t reach = 64 * limits::kKiB; reach <= kFurthestBack; reach *= 4) {
    int64_t offset = std::max<int64_t>(size - reach, 0);
    bool is_whole = offset == 0;
    RecordSplitter splitter(true, [&](std::string_view record) {
      if (is_whole && record.substr(0, 200).find(mark) != std::string_view::npos) last = record;
      is_whole = true;
      return true;
    });
    std::ignore = read_pieces(transcript, offset, [&](std::string_view piece) {
      splitter.feed(piece);
      return true;
    });
    if (!last.empty() || reach >= size) break;
  }
  return last;
}

void note_true_mode(const Harness& harness, const Path& transcript, events::ToolStarted& call) {
  const std::unique_ptr<TranscriptReader> reader = reader_of_news(harness);
  reader->read(last_record_with(transcript, harness.mode_mark));
  if (reader->seen.mode.empty()) return;
  call.mode = reader->seen.mode;
  call.bypass = reader->seen.bypass;
}

// The longest name in the user's settings that the tool's begins with. Empty if there is none.
std::string server_of_tool(const Harness& harness, const std::string& tool) {
  const Json settings =
      parse_stored(read_trimmed(harness.files(variable("HOME"), variable).servers));
  const Json& listed = at(settings, harness.servers_key);
  std::string longest;
  for (const Json* servers : {&listed, &at(listed, "servers")}) {
    for (const auto& [name, server] : servers->items()) {
      if (name.size() > longest.size() && tool.starts_with(name + harness.server_separator))
        longest = name;
    }
  }
  return longest;
}

}  // namespace

void complete_from_files(const Harness& harness, HookCall& call) {
  std::string& path = call.conversation.transcript_path;
  if (path.empty() && harness.transcripts.file_of)
    path = harness.transcripts.file_of(harness.files(variable("HOME"), variable).account(),
                                       call.conversation.session_id, variable);
  auto* ended = std::get_if<events::TurnEnded>(&call.event);
  if (harness.hooks_lack_reply && ended && ended->outcome == "completed" && call.agent_id.empty())
    ended->reply = last_reply_in(harness, path);
  if (harness.hooks_join_texts && ended && !ended->reply.empty())
    ended->reply = last_of_joined_texts(harness, path, std::move(ended->reply));

  auto* started = std::get_if<events::ToolStarted>(&call.event);
  if (started && !harness.mode_mark.empty()) note_true_mode(harness, path, *started);
  if (started && harness.server_separator != 0 && !started->arguments.empty())
    started->server = server_of_tool(harness, started->tool);
}

bool is_internal(const Harness& harness, const HookCall& call) {
  if (!call.may_be_internal) return false;
  // A transcript's first record settles it, if that has been written.
  const std::unique_ptr<TranscriptReader> reader = reader_of_news(harness);
  RecordSplitter splitter(true, std::bind_front(&TranscriptReader::read, reader.get()));
  int64_t offset = 0;
  std::ignore = read_pieces(call.conversation.transcript_path, offset, [&](std::string_view piece) {
    splitter.feed(piece);
    return reader->transcript.session_id.empty();
  });
  return reader->transcript.session_id.empty() || reader->transcript.is_internal;
}

}  // namespace rollcall
