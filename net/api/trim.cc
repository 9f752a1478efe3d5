#include "net/api/trim.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kTextChars = 4000;
constexpr size_t kPathChars = 1000;
constexpr size_t kPlanSteps = 30;
constexpr size_t kFilesBytes = 16 * limits::kKiB;

std::string shown_path(const Path& given, const Trimming& trimming) {
  const Path full = (trimming.cwd / given).lexically_normal();
  const auto is_inside = [](const Path& relative) {
    return !relative.empty() && *relative.begin() != "..";
  };
  Path relative = full.lexically_relative(trimming.root);
  std::error_code unknown;
  if (!is_inside(relative))
    relative = std::filesystem::weakly_canonical(full, unknown).lexically_relative(trimming.root);
  return is_inside(relative) ? relative : full;
}

void trim_work(events::Work& work, const Trimming& trimming) {
  const auto& fit = trimming.fit;
  work.plan.resize(trimming.keeps_replies ? std::min(work.plan.size(), kPlanSteps) : 0);
  for (events::Step& step : work.plan)
    step = {fit(step.text, 150), fit(step.status, 20), fit(step.id, 20)};
  size_t bytes = 0;
  for (events::File& file : std::exchange(work.files, {})) {
    if (trimming.is_excluded(trimming.cwd / file.path)) continue;
    file.path = mend_utf8(shown_path(fit(file.path, kPathChars), trimming));
    bytes += encode(file).size();
    if (bytes > kFilesBytes) break;
    work.files.push_back(std::move(file));
  }
}

template <class Event>
void trim_fields(Event& event, const Trimming& trimming) {
  const auto& fit = trimming.fit;
  if constexpr (std::same_as<Event, events::Prompt>) {
    event.prompt = trimming.keeps_prompts && event.prompt
                       ? std::optional(fit(*event.prompt, kTextChars))
                       : std::nullopt;
  }
  if constexpr (requires { event.reply; })
    event.reply = trimming.keeps_replies ? fit(event.reply, kTextChars) : "";
  if constexpr (requires { event.question; }) {
    if (!event.question.empty())
      event.question = trimming.keeps_prompts ? fit(event.question, kPathChars) : "A question";
  }
  if constexpr (requires { event.call_id; }) event.call_id = fit(event.call_id, 200);
  if constexpr (requires { event.tool; }) {
    event.tool = fit(event.tool, 200);
    event.command = trimming.keeps_commands ? fit(event.command, kTextChars) : "";
  }
  if constexpr (std::same_as<Event, events::Committed>) {
    event.subject = trimming.keeps_commands ? fit(event.subject, limits::kLineChars) : "";
    event.branch = trimming.keeps_commands ? fit(event.branch, limits::kLineChars) : "";
  }
  if constexpr (std::derived_from<Event, events::Work>) trim_work(event, trimming);
}

}  // namespace

std::string redact_and_cut(const Redactor& redactor, std::string_view text, size_t max_chars) {
  return shorten(redactor.redact(text, max_chars), max_chars + 14);
}

void trim_event(events::Body& event, const Trimming& trimming) {
  std::visit([&](auto& fields) { trim_fields(fields, trimming); }, event);
}

}  // namespace rollcall
