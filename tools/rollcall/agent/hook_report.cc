#include "tools/rollcall/agent/hook_report.h"

#include "core/base/text.h"
#include "net/api/scrub.h"
#include "tools/rollcall/agent/reporter.h"
#include "tools/rollcall/cli/daemon_link.h"

namespace rollcall {
namespace {

constexpr size_t kTextChars = 4000;
constexpr size_t kPathChars = 1000;
constexpr size_t kFilesBytes = 16 * limits::kKiB;

Path folder_in(const Json& payload) {
  const Json::array_t& roots = list_at(payload, "workspace_roots");
  if (!text_at(payload, "cwd").empty()) return text_at(payload, "cwd");
  return !roots.empty() && roots[0].is_string() ? Path(roots[0].get<std::string>())
                                                : current_folder();
}

// Relative to the worktree, so that one file has one name in every checkout.
std::string shown_path(const Path& given, const Path& cwd, const Path& root) {
  const Path full = (cwd / given).lexically_normal();
  std::error_code unknown;
  for (const Path& spelling : {full, std::filesystem::weakly_canonical(full, unknown)}) {
    const Path relative = spelling.lexically_relative(root);
    if (!relative.empty() && *relative.begin() != "..") return relative;
  }
  return full;
}

}  // namespace

int64_t hooking_pid(const Adapter& adapter) {
  const std::optional<uint64_t> told =
      adapter.name == "claude" ? parse_count(variable("CLAUDE_PID")) : std::nullopt;
  return told && *told > 0 && *told <= INT32_MAX ? static_cast<int64_t>(*told) : harness_pid();
}

HookReport::HookReport(const Home& home, const Adapter& adapter, const Json& payload) {
  const Json translated = adapter.translate(payload);
  const std::string& session_id =
      text_at(payload, has(payload, "conversation_id") ? "conversation_id" : "session_id");
  if (translated.is_null() || trim(session_id).empty()) return;
  if (Result<Config> config = Config::load(home)) config_ = std::move(config).value();

  const Path cwd = shorten(folder_in(payload).string(), 4096);
  const Workplace workplace = workplace_of(cwd);
  Json harness = {{"name", adapter.name}, {"session_id", shorten(session_id, 256)}, {"cwd", cwd}};
  put(harness, "transcript_path", shorten(text_at(payload, "transcript_path"), 4096));
  args_ = base_report("hook", std::move(harness), workplace, hooking_pid(adapter),
                      adapter.shares_process);
  args_.update(translated);
  if (!adapter.shares_process && !has(args_, "agent_id")) args_.update(envelope_fields(home));
  args_["request_id"] = new_request_id();
  if (text_at(args_, "cause") != "startup") args_.erase("resumes");
  for (const char* key : {"agent_type", "cause"}) fit(args_, key, 50);
  for (const char* key : {"agent_id", "reason"}) fit(args_, key, 200);
  if (has(args_, "event_data")) fit_event(args_["event_data"], cwd, workplace.root);
  // The daemon scrubs too, but by the settings that it started with.
  if (!config_ || !config_->record_prompts || !config_->redact_patterns.empty())
    args_ = scrubbed(args_);
}

// Compiling the rules takes longer than all the rest of a hook, so it waits until they are needed.
const Redactor& HookReport::redactor() {
  if (!redactor_) redactor_ = config_ ? config_->redactor().value() : Redactor::create({}).value();
  return *redactor_;
}

void HookReport::fit(Json& object, const char* key, size_t max_chars) {
  if (text_at(object, key).size() > max_chars)
    object[key] = shorten(redactor().redact(text_at(object, key), max_chars), max_chars + 14);
}

void HookReport::fit_event(Json& data, const Path& cwd, const Path& root) {
  for (const char* key : {"prompt", "command"}) {
    if (!config_) data.erase(key);  // What the user wants kept out is not known.
    fit(data, key, kTextChars);
  }
  for (const char* key : {"tool", "call_id"}) fit(data, key, 200);
  Json files = Json::array();
  size_t bytes = 0;
  for (Json file : list_at(data, "files")) {
    fit(file, "path", kPathChars);
    file["path"] = mend_utf8(shown_path(text_at(file, "path"), cwd, root));
    bytes += dump(file).size();
    if (bytes > kFilesBytes) break;
    files.push_back(std::move(file));
  }
  data.erase("files");
  put(data, "files", std::move(files));
}

Json HookReport::scrubbed(Json report) {
  report = without(report, {});
  scrub_arguments(report, redactor(), config_ && config_->record_prompts);
  return report;
}

}  // namespace rollcall
