#include "tools/rollcall/setup/managed_toml.h"

#include "core/base/text.h"
#include "core/home/toml.h"

namespace rollcall {
namespace {

constexpr std::string_view kOurLine = "  # rollcall setup --system";

std::string marked(std::string_view line) { return fmt::format("{}{}\n", line, kOurLine); }

std::string header_of_switch(const Harness& harness) {
  return fmt::format("[{}]", harness.managed.switch_table);
}

// What the file says besides our hooks and their switch. Null if it is not TOML.
nlohmann::json others_in(const std::string& text, const Installation& installation) {
  Result<Json> read = parse_toml(text);
  if (!read) return {};
  Json& settings = read.value();
  remove_entries(settings, installation);
  const ManagedFiles& managed = installation.harness.managed;
  settings[managed.switch_table] =
      without(at(settings, managed.switch_table), {managed.switch_key});
  return settings;
}

// Just after the table's header. Nothing if it has none.
std::optional<size_t> start_of_table(std::string_view text, const std::string& header) {
  for (std::string_view rest = text; !rest.empty();) {
    std::string line(take_line(rest));
    std::erase_if(line, [](char c) { return c == ' ' || c == '\t' || c == '"'; });
    if (line.starts_with(header)) return text.size() - rest.size();
  }
  return std::nullopt;
}

std::string without_our_lines(std::string_view text, std::string_view kept_header) {
  std::string kept;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (!line.ends_with(kOurLine)) {
      kept.append(line) += '\n';
    } else if (!kept_header.empty() && line.starts_with(kept_header)) {
      kept.append(kept_header) += '\n';
    }
  }
  return kept;
}

Error not_editable() { return invalid("it cannot be edited without changing what else it says"); }

}  // namespace

Result<std::string> remove_toml_hooks(const std::string& text, const Installation& installation) {
  if (const Result<Json> read = parse_toml(text); !read)
    return invalid("it cannot be read: {}", read.error().message);
  if (text.find(kOurLine) == std::string::npos) return text;
  // The administrator may have put keys of their own under our header.
  for (const std::string& header : {std::string(), header_of_switch(installation.harness)}) {
    std::string kept = without_our_lines(text, header);
    if (others_in(kept, installation) == others_in(text, installation)) return kept;
  }
  return not_editable();
}

Result<std::string> add_toml_hooks(const std::string& text, const Installation& installation) {
  const Harness& harness = installation.harness;
  std::string edited = TRY(remove_toml_hooks(text, installation));
  const Json before = TRY(parse_toml(edited));
  if (!edited.empty() && !edited.ends_with('\n')) edited += '\n';
  if (!has(at(before, harness.managed.switch_table), harness.managed.switch_key)) {
    if (!start_of_table(edited, header_of_switch(harness)))
      edited += marked(header_of_switch(harness));
    edited.insert(*start_of_table(edited, header_of_switch(harness)),
                  marked(fmt::format("{} = true", harness.managed.switch_key)));
  }
  for (const std::string_view event : harness.hook_events) {
    edited += marked(fmt::format("[[hooks.{}]]", event));
    // JSON's strings are TOML's too.
    edited += marked(fmt::format(R"(hooks = [{{ type = "command", command = {}, timeout = {} }}])",
                                 dump(hook_command(installation)), harness.hook_timeout));
  }
  if (others_in(edited, installation) != others_in(text, installation)) return not_editable();
  const auto meaning = [](const std::string& toml) {
    return nlohmann::json(parse_toml(toml).value());
  };
  return meaning(edited) == meaning(text) ? text : edited;
}

}  // namespace rollcall
