#include "core/harness/program.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kLongestValue = 1000;
constexpr size_t kLaunchBytes = 8000;

bool looks_like_flag(const std::string& word) { return word.starts_with('-'); }

std::string_view flag_in(std::string_view word) { return word.substr(0, word.find('=')); }

std::span<const std::string> before_dashes(std::span<const std::string> words) {
  return {words.begin(), std::ranges::find(words, "--")};
}

const Setting* find_setting(std::span<const Setting> allowed, std::string_view name) {
  const auto found = std::ranges::find_if(
      allowed, [&](const Setting& setting) { return std::ranges::count(setting.names, name) > 0; });
  return found == allowed.end() ? nullptr : &*found;
}

std::optional<std::string> allowed_value(const Setting& setting, const std::string& value,
                                         const Locate& locate) {
  if (value.size() > kLongestValue || looks_like_flag(value) || printable(value) != value)
    return std::nullopt;
  if (setting.takes == Setting::Takes::kPath) return value.empty() ? std::nullopt : locate(value);
  if (setting.takes == Setting::Takes::kPaths) {
    std::vector<std::string> found;
    for (const std::string& path : split(value, ',')) {
      if (const std::optional<std::string> absolute = locate(path)) found.push_back(*absolute);
    }
    return found.empty() ? std::nullopt : std::optional(join(found, ","));
  }
  const bool fits = setting.takes == Setting::Takes::kOther
                        ? setting.accepts(value)
                        : !value.empty() && value.find(' ') == std::string::npos;
  return fits ? std::optional(value) : std::nullopt;
}

// Takes the values of the flag that was `word` from the front of `rest`.
std::vector<std::string> take_values(const Setting& setting, const std::string& word,
                                     std::span<const std::string>& rest) {
  if (const size_t equals = word.find('='); equals != std::string::npos)
    return {word.substr(equals + 1)};
  std::vector<std::string> values;
  for (; !rest.empty() && !looks_like_flag(rest[0]) && (setting.many || values.empty());
       rest = rest.subspan(1)) {
    values.push_back(rest[0]);
  }
  return values;
}

std::vector<std::string> allowed_args(const Harness& harness, std::span<const std::string> rest,
                                      const Locate& locate) {
  const auto is_given = [all = rest](std::string_view word) {
    return std::ranges::count(all, word) > 0;
  };
  std::vector<std::string> kept;
  for (size_t bytes = 0; !rest.empty() && bytes < kLaunchBytes;) {
    const std::string& word = rest[0];
    rest = rest.subspan(1);
    const Setting* setting = find_setting(harness.flags, flag_in(word));
    if (!setting || std::ranges::any_of(setting->not_after, is_given)) continue;
    bytes += word.size();
    if (setting->takes == Setting::Takes::kNothing) {
      if (flag_in(word) == word) kept.push_back(word);
      continue;
    }
    bool named = false;
    for (const std::string& typed : take_values(*setting, word, rest)) {
      const std::optional<std::string> value = allowed_value(*setting, typed, locate);
      bytes += value ? value->size() : 0;
      if (!value || bytes > kLaunchBytes) continue;
      if (!named) kept.emplace_back(flag_in(word));
      named = true;
      kept.push_back(*value);
    }
  }
  return kept;
}

}  // namespace

HarnessLaunch allowed_of(const Harness& harness, const HarnessLaunch& launch,
                         const Locate& locate) {
  HarnessLaunch kept{allowed_args(harness, before_dashes(launch.args), locate)};
  for (const auto& [name, typed] : launch.env) {
    const Setting* setting = find_setting(harness.variables, name);
    if (const auto value = setting ? allowed_value(*setting, typed, locate) : std::nullopt)
      kept.env[name] = *value;
  }
  return kept;
}

std::vector<std::string> bypasses_in(const Harness& harness, const HarnessLaunch& launch) {
  std::string line = ' ' + join(launch.args, " ") + ' ';
  std::erase_if(line, [](char c) { return c == '"' || c == '\''; });  // A value may be TOML.
  std::vector<std::string> found;
  for (const std::string_view bypass : harness.bypasses) {
    if (line.find(fmt::format(" {} ", bypass)) != std::string::npos) found.emplace_back(bypass);
  }
  return found;
}

HarnessLaunch allowed_in_sandbox(const Harness& harness, const HarnessLaunch& launch) {
  HarnessLaunch kept = allowed_of(harness, launch, [](const std::string&) { return std::nullopt; });
  const std::vector<std::string> words = std::exchange(kept.args, {});
  for (auto flag = words.begin(); flag != words.end();) {
    const auto next = std::find_if(flag + 1, words.end(), looks_like_flag);
    if (bypasses_in(harness, {{flag, next}}).empty()) kept.args.insert(kept.args.end(), flag, next);
    flag = next;
  }
  return kept;
}

bool has_flag(std::span<const std::string> words, std::initializer_list<std::string_view> flags) {
  return std::ranges::any_of(before_dashes(words), [&](const std::string& word) {
    return std::ranges::count(flags, flag_in(word)) > 0;
  });
}

std::string value_of_flag(std::span<const std::string> words,
                          std::span<const std::string_view> flags) {
  for (std::span rest = before_dashes(words); !rest.empty();) {
    const std::string& word = rest[0];
    rest = rest.subspan(1);
    if (std::ranges::count(flags, flag_in(word)) > 0) return join(take_values({}, word, rest), "");
  }
  return {};
}

}  // namespace rollcall
