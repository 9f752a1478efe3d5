#include "net/privacy/privacy_gate.h"

#include <algorithm>

#include "core/base/crypto.h"
#include "core/harness/arguments.h"
#include "net/privacy/erase_requests.h"
#include "net/privacy/long_texts.h"

namespace rollcall {
namespace {

// The rules go by a field's name, in a request and in an event alike. A text of any other name is
// taken for words, so a new field is safe until it is listed here.

// These are matched against what exists, are never stored, or are the system's own.
constexpr auto kUntouched = std::to_array<std::string_view>(
    {"instance_id", "instance_id_hint", "parent_id", "resumes", "cause", "address", "type", "host",
     "taken_from", "address_type", "boot_id", "pid_namespace", "tty", "socket", "pane", "layout"});
// Different ones must stay different, or two requests or conversations would become one.
constexpr auto kIdentifiers =
    std::to_array<std::string_view>({"request_id", "session_id", "agent_id"});
constexpr auto kOfPrompts =
    std::to_array<std::string_view>({"prompt", "title", "question", "answer"});
constexpr auto kOfReplies = std::to_array<std::string_view>({"reply", "failure", "plan"});
constexpr auto kOfArguments = std::to_array<std::string_view>({"url", "query", "arguments"});
constexpr auto kOfCommands = std::to_array<std::string_view>({"command", "subject", "branch"});

constexpr auto kProse = std::to_array<std::string_view>({"prompt", "reply"});
constexpr auto kMostChars = std::to_array<std::pair<std::string_view, size_t>>({
    {"command", 4000},
    {"question", 1000},
    {"url", 2000},
    {"query", 1000},
    {"server", 200},
    {"mode", 100},
    {"answer", 4000},
    {"path", 1000},
    {"failure", limits::kFailureChars},
    {"tool", 200},
    {"call_id", 200},
    {"subject", 200},
    {"branch", 200},
    {"text", 150},  // These three are of a plan's step.
    {"status", 20},
    {"id", 20},
});
constexpr size_t kPlanSteps = 30;
constexpr size_t kFileBytesOfACall = 16 * limits::kKiB;
constexpr size_t kFileBytesOfAFinding = 40 * limits::kKiB;
constexpr std::string_view kWithheldQuestion = "A question";

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// A later pass sees the arguments as one text, and would leave a mark that has no quotes.
void redact_numbers(Json& tree, const Redactor& redactor) {
  if (!tree.is_structured()) return;
  for (const auto& [key, value] : tree.items()) {
    redact_numbers(value, redactor);
    if (!value.is_number()) continue;
    const std::string pair = fmt::format("{}:{}", dump(Json(key)), dump(value));
    if (redactor.redact(pair) != pair) value = kRedacted;
  }
}

std::string shown_path(const Path& given, const EventOrigin& origin) {
  const Path full = (origin.cwd / given).lexically_normal();
  const auto is_inside = [](const Path& relative) {
    return !relative.empty() && *relative.begin() != "..";
  };
  Path relative = full.lexically_relative(origin.root);
  std::error_code unknown;
  if (!is_inside(relative) && !origin.git)
    relative = std::filesystem::weakly_canonical(full, unknown).lexically_relative(origin.root);
  return is_inside(relative) ? relative : full;
}

}  // namespace

// Takes one event through the gate, member by member.
class PrivacyGate::EventPass {
 public:
  // Without an origin, nothing is cut.
  EventPass(const PrivacyGate& gate, const EventOrigin* origin) : gate_(gate), origin_(origin) {}

  template <class Type>
  void operator()(Type& event) {
    if constexpr (std::same_as<Type, events::LogErased>) {
      if (!event.is_ageing()) gate_.pass_named("reason", event.reason);
    } else if constexpr (std::same_as<Type, events::Committed>) {
      const std::string id = event.commit;  // It may look like a secret, and blame needs it.
      pass_members(event);
      event.commit = id;
    } else if constexpr (std::same_as<Type, events::Said>) {
      if (withholds("reply")) event.text.clear();
      pass_string("reply", event.text);
    } else if constexpr (!Type::kType.starts_with("log_") && !std::same_as<Type, events::Stale>) {
      pass_members(event);
    }
    if constexpr (std::derived_from<Type, events::Effect>) {
      event.partial |= !keep_files_within(event.files, kFileBytesOfAFinding);
    } else if constexpr (std::derived_from<Type, events::Work>) {
      keep_files_within(event.files, kFileBytesOfACall);
    }
  }

 private:
  bool withholds(std::string_view name) const {
    const bool is_text = is_among(kOfCommands, name) || is_among(kOfPrompts, name) ||
                         is_among(kOfReplies, name) || is_among(kOfArguments, name);
    return is_text && (gate_.withholds(name) || (origin_ && !origin_->keeps_texts));
  }

  template <class T>
  void pass_members(T& object) {
    for_each_member(object, [&](std::string_view name, auto& member) {
      if (codec::is_blank(member)) return;
      if (!withholds(name)) return pass_member(name, member);
      withhold(name, member);
    });
  }

  template <class T>
  static void withhold(std::string_view name, T& value) {
    if constexpr (codec::kIs<T, Change>) {
      withhold(name, value.value);
    } else if constexpr (std::same_as<T, std::string>) {
      value = name == "question" ? kWithheldQuestion : "";
    } else {
      value = {};
    }
  }

  template <class T>
  void pass_member(std::string_view name, T& value) {
    if constexpr (std::same_as<T, std::string>) {
      pass_string(name, value);
    } else if constexpr (std::same_as<T, Json>) {
      gate_.pass_tree(value);
    } else if constexpr (codec::kIs<T, Change>) {
      pass_member(name, value.value);
    } else if constexpr (codec::kIs<T, std::optional>) {
      if (value) pass_member(name, *value);
    } else if constexpr (codec::kIs<T, std::map>) {
      for (auto& [key, one] : value) pass_member(name, one);
    } else if constexpr (std::same_as<T, std::vector<events::File>>) {
      pass_files(value);
    } else if constexpr (codec::kIs<T, std::vector>) {
      if (name == "plan" && value.size() > kPlanSteps) value.resize(kPlanSteps);
      for (auto& item : value) pass_member(name, item);
    } else if constexpr (Described<T>) {
      pass_members(value);
    }
  }

  void pass_string(std::string_view name, std::string& text) const {
    if (origin_ && is_among(kProse, name)) return gate_.pass_prose(text);
    if (is_among(kOfArguments, name)) gate_.drop_if_excluded(text);
    if (origin_ && name == "arguments") return gate_.pass_arguments(text);
    const auto* const limit =
        std::ranges::find(kMostChars, name, &std::pair<std::string_view, size_t>::first);
    if (!origin_ || limit == kMostChars.end()) return gate_.pass_named(name, text);
    if (name == "command") gate_.pass_command(text);
    text = gate_.pass_text(std::move(text), limit->second);
  }

  bool is_excluded(const events::File& file) const {
    if (origin_ && !origin_->keeps_files) return true;
    if (gate_.exclusion_.empty()) return false;
    if (!origin_) return gate_.exclusion_.covers(file.path);
    return origin_->git ? gate_.exclusion_.covers(origin_->cwd / file.path, *origin_->git)
                        : is_excluded_on_disk(gate_.exclusion_, origin_->cwd / file.path);
  }

  void pass_files(std::vector<events::File>& files) {
    std::erase_if(files, [&](const events::File& file) { return is_excluded(file); });
    for (events::File& file : files) {
      file.path = mend_utf8(file.path);
      pass_members(file);
      if (origin_) file.path = mend_utf8(shown_path(file.path, *origin_));
    }
  }

  // False if some had to go.
  static bool keep_files_within(std::vector<events::File>& files, size_t most_bytes) {
    size_t bytes = 0;
    return std::erase_if(files, [&](const events::File& file) {
             bytes += encode(file).size();
             return bytes > most_bytes;
           }) == 0;
  }

  const PrivacyGate& gate_;
  const EventOrigin* const origin_;
};

PrivacyGate::PrivacyGate(const Config& config)
    : redactor_(config.redactor().value()),
      exclusion_(config.exclusion),
      records_prompts_(config.record_prompts),
      records_replies_(config.record_replies),
      records_arguments_(config.record_arguments) {}

bool PrivacyGate::excludes(const HarnessFacts& harness, const GitFacts& git) const {
  if (exclusion_.empty()) return false;
  return exclusion_.covers(harness.cwd, git) || exclusion_.covers(git.worktree) ||
         exclusion_.covers(git.repo);
}

bool PrivacyGate::withholds(std::string_view name) const {
  return (!records_prompts_ && is_among(kOfPrompts, name)) ||
         (!records_replies_ && is_among(kOfReplies, name)) ||
         (!records_arguments_ && is_among(kOfArguments, name));
}

std::string PrivacyGate::pass_text(std::string text, size_t max_chars) const {
  constexpr size_t kRoomForMarks = 14;
  drop_erase_request(text, false);
  if (text.size() <= max_chars && redactor_.is_clean(text)) return text;
  return shorten(redactor_.redact(text, max_chars), max_chars + kRoomForMarks);
}

std::string PrivacyGate::pass_title(std::string text) const {
  if (withholds("title")) return {};
  return one_line(pass_text(std::move(text), 2 * limits::kLineChars), limits::kLineChars);
}

void PrivacyGate::pass_prose(std::string& text) const {
  if (text.ends_with(kRestUnread)) {
    text.replace(text.size() - kRestUnread.size(), kRestUnread.size(), "…");
    text = keep_start(pass_text(std::move(text), kProseChars));
    return;
  }
  pass_named({}, text);
  text = keep_both_ends(std::move(text));
}

void PrivacyGate::pass_command(std::string& command) const {
  drop_erase_request(command, true);
  drop_if_excluded(command);
}

void PrivacyGate::drop_if_excluded(std::string& text) const {
  if (!exclusion_.empty() && exclusion_.is_named_in(text)) text = kRedacted;
}

// As a tree, so that what stands under a secret's name goes whatever it looks like.
void PrivacyGate::pass_arguments(std::string& arguments) const {
  if (arguments == kRedacted) return;
  Json tree = parse_stored(arguments);
  pass_tree(tree);
  redact_numbers(tree, redactor_);
  arguments = cut_arguments(std::move(tree));
}

void PrivacyGate::pass_named(std::string_view name, std::string& text) const {
  if (is_among(kUntouched, name)) return;
  if (name == "command") pass_command(text);
  drop_erase_request(text, false);
  if (redactor_.is_clean(text)) return;
  std::string redacted = redactor_.redact(text);
  if (!is_among(kIdentifiers, name)) {
    text = std::move(redacted);
  } else if (redacted != text && !text.starts_with(kRedacted)) {
    text = std::string(kRedacted) + to_hex(view(sha256({text})).substr(0, 8));
  }
}

void PrivacyGate::pass_tree(Json& tree) const {
  drop_erase_requests(tree);
  redactor_.redact_json(tree);
}

void PrivacyGate::pass_field(const Field& field, Slot slot) const {
  if (field.kind == Kind::kChoice || slot.is_blank()) return;
  if (std::string* text = slot.text()) {
    if (withholds(field.name)) return text->clear();
    return pass_named(field.name, *text);
  }
  if (Json* tree = slot.tree()) return pass_tree(*tree);
  if (is_among(kUntouched, field.name)) return;
  const auto pass_record = [&](Slot record) {
    for (const Field& inner : field.fields) pass_field(inner, record.member(inner.name));
  };
  if (field.kind == Kind::kRecord) pass_record(slot);
  for (size_t i = 0; i < slot.size(); ++i) {
    if (field.kind == Kind::kRecords) {
      pass_record(slot.item(i));
    } else {
      pass_field(field, slot.item(i));
    }
  }
}

void PrivacyGate::pass_fields(std::span<const Field> fields, void* request) const {
  for (const Field& field : fields) {
    if (field.slot_in) pass_field(field, field.slot_in(request));
  }
}

void PrivacyGate::withhold_from(const Given& event) const {
  if (!event.data.is_object()) return;
  if (!exclusion_.empty()) drop_excluded_from(event);
  if (event.type == events::Prompt::kType && withholds("prompt"))
    event.data = pick(event.data, {"chars", "automatic"});
  // A program's own event may mean anything by these names.
  if (!event.is_from_harness || (records_prompts_ && records_replies_ && records_arguments_))
    return;
  const bool is_call = event.type == events::ToolStarted::kType;
  Json kept = Json::object();
  for (auto& [name, value] : event.data.get_ref<Json::object_t&>()) {
    if (!withholds(name) || (!is_call && is_among(kOfArguments, name))) {
      kept[name] = std::move(value);
    } else if (name == "question") {
      kept[name] = kWithheldQuestion;
    }
  }
  event.data = std::move(kept);
}

// What an agent that works elsewhere does in an excluded folder.
void PrivacyGate::drop_excluded_from(const Given& event) const {
  const Path root = event.git.worktree.empty() ? event.cwd : event.git.worktree;
  for (auto& [name, value] : event.data.get_ref<Json::object_t&>()) {
    if (name == "command" && value.is_string()) pass_command(value.get_ref<std::string&>());
    if (is_among(kOfArguments, name) && value.is_string())
      drop_if_excluded(value.get_ref<std::string&>());
    if (name != "files" || !value.is_array()) continue;
    std::erase_if(value.get_ref<Json::array_t&>(), [&](const Json& file) {
      return exclusion_.covers(root / json_as<events::File>(file).path, event.git);
    });
  }
}

PassedDrafts PrivacyGate::pass_decided(std::vector<Draft> drafts, const PassedRequest&) {
  return PassedDrafts(std::move(drafts));
}

void PrivacyGate::pass_found(Draft& draft, const EventOrigin& origin) const {
  std::visit(EventPass(*this, &origin), draft.body);
  draft.passed.is_set_ = draft.given_type.empty();
}

bool is_emptied(const Draft& draft) {
  const auto* said = std::get_if<events::Said>(&draft.body);
  const auto* answered = std::get_if<events::Answered>(&draft.body);
  return (said && said->text.empty()) || (answered && answered->answer.empty());
}

PassedDrafts PrivacyGate::pass(std::vector<Draft> drafts) const {
  for (Draft& draft : drafts) {
    if (draft.passed.is_set_) continue;
    if (draft.given_type.empty()) {
      std::visit(EventPass(*this, nullptr), draft.body);
      continue;
    }
    Json data = parse_stored(draft.given_data);
    withhold_from({draft.given_type, data, true, {}, {}});
    pass_tree(data);
    draft.given_data = dump(data);
    draft.body = events::read_body(draft.given_type, draft.given_data);
  }
  return PassedDrafts(std::move(drafts));
}

}  // namespace rollcall
