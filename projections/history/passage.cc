#include "projections/history/passage.h"

#include "core/events/words.h"

namespace rollcall::history {

Passage passage_of(const Event& event) {
  using enum PassageKind;
  Passage passage;
  const auto add = [&](PassageKind kind, std::string_view text) {
    if (text.empty() || text == kErased) return;
    passage.kind = kind;
    passage.text.append(passage.text.empty() ? "" : " ").append(text);
  };
  const auto add_files = [&](const std::vector<events::File>& files) {
    for (const events::File& file : files) add(kWork, file.path);
  };
  if (const auto* work = event.as<events::Work>()) {
    add(kWork, work->command);
    add_files(work->files);
    if (const auto* start = event.as<events::ToolStarted>()) {
      for (const std::string* given : {&start->url, &start->query, &start->arguments})
        add(kWork, *given);
    }
  } else if (const auto* asked = event.as<events::Prompt>()) {
    if (!asked->automatic && asked->prompt) add(kPrompt, *asked->prompt);
  } else if (const auto* ended = event.as<events::TurnEnded>()) {
    add(kReply, ended->reply);
    add(kReply, ended->failure);
  } else if (const auto* said = event.as<events::Said>()) {
    add(kReply, said->text);
  } else if (const auto* request = event.as<events::InputRequested>()) {
    add(kReply, request->question);
  } else if (const auto* answered = event.as<events::Answered>()) {
    add(kPrompt, answered->answer);
  } else if (const auto* news = event.as<events::News>()) {
    add(kTitle, news->title.value);
  } else if (const auto* heartbeat = event.as<events::Heartbeat>()) {
    add(kTitle, heartbeat->current_epic.value_or(""));
  } else if (const auto* checkpoint = event.as<events::Checkpoint>()) {
    if (checkpoint->trigger == events::Trigger::kAgent) add(kReply, checkpoint->summary);
  } else if (const auto* commit = event.as<events::Committed>()) {
    add(kWork, commit->subject);
    add(kWork, commit->commit);
  } else if (const auto* change = event.as<events::FilesChanged>()) {
    add_files(change->files);
  }
  return passage;
}

}  // namespace rollcall::history
