// Every conversation is in DATA/opencode.db, as a session and its messages. In version 1 a message
// is followed by its parts, and in version 2 it holds them. schemas.h makes records of the rows.
#include "core/harness/opencode/reader.h"

#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/harness/opencode/schemas.h"

namespace rollcall {
namespace {

// Of a message, or of anything with its `tokens` and `cost`.
Transcript::Request opencode_request(std::string_view id, std::string_view model,
                                     JsonView message) {
  constexpr double kMostDollars = 1000;
  const JsonView tokens = message["tokens"];
  events::Tokens used{tokens["input"].or_zero(), tokens["cache"]["read"].or_zero(),
                      tokens["cache"]["write"].or_zero()};
  // Whether `output` includes `reasoning` is not said, but the total settles it.
  used.output = tokens["total"].or_zero() > used.total()
                    ? tokens["total"].or_zero() - used.total()
                    : tokens["output"].or_zero() + tokens["reasoning"].or_zero();
  // It gives 0 where it knows no price.
  if (const double cost = message["cost"].number().value_or(0); cost > 0 && cost < kMostDollars)
    used.nanodollars = std::llround(cost * 1e9);
  return {.id = std::string(id),
          .rate = {.model = std::string(model), .self_priced = used.nanodollars > 0},
          .tokens = used};
}

class OpenCodeReader : public TranscriptReader {
  bool read_row(JsonView row) override {
    const std::string_view id = row["id"].or_empty();
    if (const auto session = row["session"].text()) read_session(*session, row);
    // Version 2 copies version 1's messages, which may then go on in its own tables.
    if (!id.empty() && keeps != Keeps::kNone) is_copy_ = !messages_.emplace(id).second;
    if (is_copy_) return !row.is_null();
    if (!row["message"].is_null()) read_first_message(id, row["message"]);
    if (!row["part"].is_null()) read_part(row["part"]);
    if (const auto type = row["type"].text()) read_second_message(id, *type, row["data"]);
    return !row.is_null();
  }

  void finish() override { end_message(); }

  void read_session(std::string_view id, JsonView row) {
    if (!messages_.empty()) return;
    (row["parent"].text() ? transcript.agent_id : transcript.session_id) = id;
    transcript.version = row["version"].or_empty();
    transcript.forked_from = row["forked_from"].or_empty();
    note_time(moment(row["created"]));
    note_folder(row["folder"].or_empty());
    if (!row["title"].or_empty().starts_with("New session - 2"))
      note_title(row["title"].or_empty(), false);
    // While it works, its totals may be ahead of its messages.
    if (row["at_rest"].or_zero() == 0 || !transcript.forked_from.empty()) return;
    Transcript::Request rest = opencode_request(fmt::format("{} rest", id), "unknown", row["rest"]);
    rest.is_aside = true;
    add_request(std::move(rest));
  }

  Timestamp moment(JsonView milliseconds) const {
    constexpr int64_t kLatest = 1LL << 43;
    const std::optional<int64_t> count = milliseconds.integer();
    return count > 0 && count < kLatest ? Timestamp(Duration(*count)) : time_;
  }

  void note_agent(JsonView message) {
    if (!transcript.agent_id.empty() && transcript.agent_type.empty())
      transcript.agent_type = message["agent"].or_empty();
  }

  // Of version 1. Each of the model's messages is one request.
  void read_first_message(std::string_view id, JsonView message) {
    end_message();
    note_agent(message);
    time_ = moment(message["time"]["created"]);
    completed_ = moment(message["time"]["completed"]);
    is_users_ = message["role"].or_empty() == "user";
    is_summary_ = message["summary"].flag() == true;
    if (is_users_) return;
    const std::string_view error = message["error"]["name"].or_empty();
    if (message["finish"].or_empty() == "stop") outcome_ = "completed";
    if (!error.empty()) outcome_ = error == "MessageAbortedError" ? "interrupted" : "failed";
    failure_ = outcome_ == "failed" ? message["error"]["data"]["message"].or_empty() : "";
    add_request(opencode_request(id, message["modelID"].or_empty(), message));
  }

  void read_part(JsonView part) {
    const std::string_view type = part["type"].or_empty();
    if (type == "compaction")
      add(events::Compacted{part["auto"].flag() == true ? "auto" : "manual"});
    if (type == "text" && part["synthetic"].flag() != true && !is_summary_) {
      if (is_users_) {
        prompt_.append(part["text"].or_empty()).append("\n");
      } else {
        note_reply(part["text"].or_empty());
      }
    }
    if (type != "tool") return;
    const JsonView state = part["state"];
    const bool is_denied = state["error"].or_empty().starts_with("The user rejected");
    read_call({part["callID"].or_empty(), part["tool"].or_empty(), state["time"]["start"],
               state["time"]["end"], std::string(state["output"].or_empty()), is_denied},
              state);
    if (is_denied) outcome_ = "interrupted";
  }

  void end_message() {
    add_prompt(trim(std::exchange(prompt_, {})));
    time_ = std::max(time_, completed_);
    if (!outcome_.empty() && !is_summary_) end_turn(outcome_, failure_);
    outcome_.clear();
  }

  // Of version 2.
  void read_second_message(std::string_view id, std::string_view type, JsonView message) {
    note_agent(message);
    time_ = moment(message["time"]["created"]);
    add_request(opencode_request(id, message["model"]["id"].or_empty(), message));
    if (type == "user") {
      add_prompt(typed_into_opencode(message["text"].or_empty()));
    } else if (type == "assistant") {
      message["content"].for_each_item([&](JsonView piece) { read_content(piece); });
      // After a denial, no other record ends the turn.
      time_ = std::max(time_, moment(message["time"]["completed"]));
      if (message["error"]["type"].or_empty() == "aborted") end_turn("interrupted");
      failure_ = message["error"]["message"].or_empty();
    } else if (type == "compaction" && message["status"].or_empty() != "failed") {
      add(events::Compacted{message["reason"].or_empty() == "auto" ? "auto" : "manual"});
    } else if (type == "idle" && is_in_turn()) {
      const std::string_view outcome = message["outcome"].or_empty();
      end_turn(outcome == "succeeded" ? "completed"
               : outcome == "failed"  ? "failed"
                                      : "interrupted",
               outcome == "failed" ? failure_ : "");
    }
  }

  // It also goes idle after a compaction.
  bool is_in_turn() const {
    return transcript.presumed_end ||
           (!transcript.entries.empty() &&
            std::holds_alternative<events::Prompt>(transcript.entries.back().event));
  }

  void read_content(JsonView piece) {
    if (piece["type"].or_empty() == "text") note_reply(piece["text"].or_empty());
    if (piece["type"].or_empty() != "tool") return;
    const JsonView state = piece["state"];
    std::string output;
    state["content"].for_each_item([&](JsonView part) { output += part["text"].or_empty(); });
    read_call({piece["id"].or_empty(), piece["name"].or_empty(), piece["time"]["created"],
               piece["time"]["completed"], std::move(output),
               state["error"]["message"].or_empty().starts_with("The user declined")},
              state);
  }

  // What the versions keep in different places.
  struct Call {
    std::string_view id;
    std::string_view tool;
    JsonView begun;
    JsonView ended;
    std::string output;
    bool is_denied = false;
  };

  void read_call(const Call& call, JsonView state) {
    if (keeps != Keeps::kAll) return;
    time_ = moment(call.begun);
    // An MCP server's tool is named SERVER_TOOL, and nothing here says where the one ends.
    const bool is_mcp =
        call.tool.find('_') != std::string_view::npos && !call.tool.starts_with("plan_");
    start_call(call.id, call.tool, state["input"].copy(),
               is_mcp ? std::optional<std::string_view>("") : std::nullopt);
    const std::string_view status = state["status"].or_empty();
    if (status != "completed" && status != "error") return;
    time_ = moment(call.ended);
    if (call.is_denied) return deny_call(call.id, std::nullopt);
    const bool is_command = (call.tool == "bash" || call.tool == "shell") &&
                            state["input"]["background"].flag() != true;
    finish_call(call.id,
                status == "completed" && (!is_command || state["metadata"]["exit"].integer() == 0),
                call.output);
  }

  std::set<std::string> messages_;
  // Of the message whose parts are being read.
  bool is_copy_ = false;
  bool is_users_ = false;
  bool is_summary_ = false;
  Timestamp completed_;
  std::string prompt_;
  std::string outcome_;
  std::string failure_;
};

}  // namespace

std::string_view typed_into_opencode(std::string_view prompt) {
  constexpr std::string_view kToSubagent = "You are a subagent spawned by another session.";
  constexpr std::string_view kFile = "<file name=\"";
  if (prompt.starts_with(kToSubagent)) prompt.remove_prefix(kToSubagent.size());
  if (prompt.starts_with(kFile)) return {};
  return trim(prompt.substr(0, prompt.find(fmt::format("\n\n{}", kFile))));
}

TranscriptFormat opencode_transcripts() {
  using Path = TranscriptFormat::Path;
  return {
      .places =
          [](const Path& own, const Path&, Variables variable) {
            std::vector<Path> places = {own};
            if (const Path named = variable("OPENCODE_DB"); !named.empty())
              places.push_back(own / named);
            return places;
          },
      .depth = 2,
      // Each channel of releases but the main one has a file of its own.
      .is_transcript =
          [](const Path& relative) {
            return !relative.has_parent_path() && relative.extension() == ".db" &&
                   (relative.stem() == "opencode" || relative.string().starts_with("opencode-"));
          },
      .old_form = [](const Path& relative) -> std::string_view {
        return relative == "storage/session" ? "the JSON files of OpenCode 1.1 or older" : "";
      },
      .file_of =
          [](const Path& own, const std::string&, Variables variable) {
            const Path named = variable("OPENCODE_DB");
            return own / (named.empty() ? "opencode.db" : named);
          },
      .reader = []() -> std::unique_ptr<TranscriptReader> {
        return std::make_unique<OpenCodeReader>();
      },
      .schemas = kOpenCodeSchemas,
  };
}

}  // namespace rollcall
