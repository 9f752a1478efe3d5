#include "core/harness/resume_command.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// A command is shown with its control characters escaped, which would change what it does when
// pasted. So a word that has any is spelled out for printf.
std::string quote_visibly(std::string_view word) {
  if (printable(word) == word) return shell_quote(word);
  std::string format;
  for (const char c : word) {
    const auto byte = static_cast<unsigned char>(c);
    format += std::isalnum(byte) || c == '/' ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return fmt::format("\"$(printf '{}')\"", format);
}

}  // namespace

std::string resume_command(const Harness& harness, const ResumePlan& plan) {
  std::vector<std::string> words;
  if (!plan.folder.empty()) words = {"cd", quote_visibly(plan.folder), "&&"};
  for (const auto& [name, value] : plan.launch.env)
    words.push_back(name + '=' + quote_visibly(value));

  // Quoting would not keep an id that starts with a dash from being read as a flag.
  const bool reopens = !plan.session_id.empty() && !plan.session_id.starts_with('-');
  if (!reopens) words.push_back("ROLLCALL_RESUME=" + quote_visibly(plan.instance_id.text()));
  words.emplace_back(harness.program);
  if (reopens) {
    words.insert(words.end(), {std::string(harness.resume_word), quote_visibly(plan.session_id)});
  } else if (plan.has_work) {
    if (!harness.prompt_flag.empty()) words.emplace_back(harness.prompt_flag);
    // The hooks find the variable, and supply the brief. The prompt is for when they do not.
    words.push_back(quote_visibly(
        fmt::format("{}{}. If you have not been given its brief, call mcp_meta_resume_instance "
                    "with that id first.",
                    kCarryOn, plan.instance_id.text())));
  }
  // Last, since some flags take every word that follows them.
  for (const std::string& word : plan.launch.args) words.push_back(quote_visibly(word));
  return join(words, " ");
}

}  // namespace rollcall
