// Secrets among the words of a command, by what its program makes of them.
#include <optional>

#include "core/redaction/finders.h"
#include "core/redaction/programs.h"
#include "core/redaction/shell.h"
#include "core/redaction/values.h"

namespace rollcall::redaction {
namespace {

using Words = std::span<const Text>;

bool is_choice(Text word, Text choices) {
  while (!choices.empty()) {
    if (take_piece(choices, '|') == word) return true;
  }
  return false;
}

std::optional<Words> past_subcommand(Words words, Text subcommand) {
  while (!subcommand.empty()) {
    const Text choices = take_piece(subcommand, ' ');
    const auto word = std::ranges::find_if(words, [&](Text it) { return is_choice(it, choices); });
    if (word == words.end()) return {};
    words = {word + 1, words.end()};
  }
  return words;
}

// Also the last of several short flags: -su for -u.
bool is_flag(Text word, Text flag) {
  return word == flag || (flag.size() == 2 && word.size() <= 6 && word.starts_with('-') &&
                          word.back() == flag[1] && is_all(word.substr(1), kLetter));
}

bool has_flag(Words words, Text flags) {
  const auto is_there = [&](Text flag) {
    return std::ranges::any_of(words, [&](Text word) {
      return word == flag || (flag.size() == 2 && word.starts_with('-') &&
                              is_all(word.substr(1), kLetter) && is_in(flag[1], word));
    });
  };
  return flags.empty() || any_listed(flags, is_there);
}

// What words[0] gives the flag, or nothing.
Text value_of_flag(Words words, Text flag, Slot slot) {
  const Text word = words.front();
  if (word.size() > flag.size() && word.starts_with(flag)) {
    if (flag.ends_with(':')) return word.substr(flag.size());
    if (word[flag.size()] == '=') return word.substr(flag.size() + 1);
    if (flag.size() == 2 && flag[0] == '-' &&
        !is_listed(up_to(word, "="), "-print -print0 -prune -path -perm -port"))
      return word.substr(2);
  }
  const bool takes_next = slot != Slot::kAttachedFlag && words.size() > 1 && is_flag(word, flag);
  return takes_next && !words[1].starts_with('-') ? words[1] : Text();
}

std::vector<Text> operands_of(Words words) {
  std::vector<Text> operands;
  for (const Text word : words) {
    if (is_in(word.front(), "<>") || word.starts_with("2>")) break;
    if (!word.starts_with('-')) operands.push_back(unquoted(word));
  }
  return operands;
}

void add_literal(Text value, Findings& found) {
  value = unquoted(value);
  const bool is_port = value.size() <= 11 && is_all(value, Chars("0-9:")) &&
                       (contains(value, ":") || value.size() <= 4);
  if (!is_port && !is_stand_in(value) && !is_common_word(value) && !value.starts_with('`'))
    found.add(value);
}

// Where prose that mentions the program could have put any word.
void add_if_striking(Text value, Findings& found) {
  if (is_random(value) || (is_password_like(value) && !contains(value, "="))) found.add(value);
}

Text after_first(Text word, Text separators) {
  word = unquoted(word);
  return unquoted(drop(word, up_to(word, separators).size() + 1));
}

bool names_secret(Text word) {
  return word == "SecureString" || secrecy_of(word.substr(0, kGlanceBytes)) >= Secrecy::kLikely;
}

void add_flag_value(Text value, Slot slot, bool is_named, Findings& found) {
  if (slot == Slot::kLoginFlag) {
    const Text password = after_first(value, ":%,");
    // Some services take a key for the user's name, and no password.
    if (const Text user = up_to(unquoted(value), ":"); password.size() <= 1 && is_random(user))
      found.add(user);
    if (!password.starts_with("//")) add_literal(password, found);
  } else if (slot == Slot::kCookieFlag) {
    find_in_cookies(unquoted(value), found);
  } else if (slot == Slot::kPassFlag) {
    if (unquoted(value).starts_with("pass:")) add_literal(after_first(value, ":"), found);
  } else if (slot != Slot::kNamedFlag || is_named || is_random(unquoted(value))) {
    add_literal(value, found);
  }
}

void find_in_flags(const Usage& usage, Words words, Findings& found) {
  const bool is_named = usage.slot == Slot::kNamedFlag && std::ranges::any_of(words, names_secret);
  const size_t count = usage.slot == Slot::kLeadingFlag ? 2 : words.size();
  for (size_t i = 0; i < std::min(count, words.size()); ++i) {
    for (Text flags = usage.flags; !flags.empty();) {
      const Text value = value_of_flag(words.subspan(i), take_piece(flags, ' '), usage.slot);
      if (!value.empty()) add_flag_value(value, usage.slot, is_named, found);
    }
  }
}

void find_in_operands(const Usage& usage, Words words, Findings& found) {
  const std::vector<Text> operands = operands_of(words);
  if (operands.empty() || !has_flag(words, usage.flags)) return;
  if (usage.slot == Slot::kNext) add_if_striking(operands[0], found);
  if (operands.size() > 1 && usage.slot == Slot::kAfterName)
    (operands.size() == 2 ? add_literal : add_if_striking)(operands[1], found);
  if (operands.size() > 1 && usage.slot == Slot::kLast)
    (usage.flags.empty() ? add_if_striking : add_literal)(operands.back(), found);
  if (usage.slot == Slot::kLogin) add_literal(up_to(after_first(operands[0], "/"), "@"), found);
}

void find_in_pairs(Words words, Findings& found) {
  for (Text word : words) {
    if (take(word, "--from-literal=") || !word.starts_with('-')) {
      const Text name = up_to(unquoted(word), "=");
      const Text value = after_first(word, "=");
      if (!ends_with_listed(name, "user username host name id region ttl url"))
        add_if_striking(value, found);
    }
  }
}

bool reads_secret(Words words) {
  constexpr size_t kWordsToProgram = 4;
  for (size_t i = 0; i < std::min(words.size(), kWordsToProgram); ++i) {
    for (const Usage* usage : usages_of(words[i])) {
      if (usage->slot == Slot::kInput && past_subcommand(words, usage->subcommand) &&
          has_flag(words, usage->flags))
        return true;
    }
  }
  return std::ranges::count(words, "--password-stdin") > 0;
}

bool is_saved_as_secret(Words words) {
  if (words.size() < 2 || !words[words.size() - 2].starts_with('>')) return false;
  Text file = trailing(unquoted(words.back()), kTerm);
  if (file.ends_with(".txt")) file.remove_suffix(4);
  return names_secret(file);
}

void find_in_output(Text program, const ShellCommand& command, Findings& found) {
  const bool is_piped = command.rest.starts_with('|') && !command.rest.starts_with("||");
  const Text reader = is_piped ? skip(command.rest.substr(1, 4 * kGlanceBytes), kSpace) : Text();
  const bool is_read = reads_secret(read_command(reader).words);
  const bool is_encoded =
      reader.starts_with("base64") && !starts_with_listed(drop(reader, 7), "-d --decode");
  if (!is_read && !is_encoded && !is_saved_as_secret(command.words)) return;
  const std::vector<Text> operands = operands_of(command.words);
  const Text value = program == "cat" || operands.empty() ? inline_input(command) : operands.back();
  if (is_read) {
    add_literal(value, found);
  } else {
    add_if_striking(value, found);
  }
}

void find_by_usage(const Usage& usage, Text program, const ShellCommand& command, Findings& found) {
  const std::optional<Words> words = past_subcommand(command.words, usage.subcommand);
  if (!words) return;
  switch (usage.slot) {
    case Slot::kNext:
    case Slot::kAfterName:
    case Slot::kLast:
    case Slot::kLogin:
      return find_in_operands(usage, *words, found);
    case Slot::kPairs:
      return find_in_pairs(*words, found);
    case Slot::kInput:
      if (has_flag(*words, usage.flags)) add_literal(inline_input(command), found);
      return;
    case Slot::kOutput:
      return find_in_output(program, command, found);
    default:
      return find_in_flags(usage, *words, found);
  }
}

// As opposed to a folder or a container of the same name.
bool is_run(const Term& term) {
  if (term.before.ends_with('/')) return ends_with_listed(term.before, "bin/ ./");
  return !term.before.ends_with("--name ");
}

// Whatever the program, "-u NAME:X" is a login if X looks the part.
void find_in_user_flag(const Term& flag, Findings& found) {
  const ShellCommand rest = read_command(flag.after.substr(0, kGlanceBytes));
  if (rest.words.empty() || contains(rest.words.front(), "/")) return;
  add_if_striking(after_first(rest.words.front(), ":"), found);
}

// So is "-u NAME -p X".
void find_after_user_flag(const Term& flag, Findings& found) {
  Text before = skip_back(tail(flag.before, kGlanceBytes), Chars(" \t\n\\"));
  before = skip_back(skip_back(before, Chars("!-~")), kBlank);
  if (!ends_with_listed(before, "-u --user --username")) return;
  const ShellCommand rest = read_command(flag.after.substr(0, kGlanceBytes));
  const Text value = rest.words.empty() ? Text() : unquoted(rest.words.front());
  // For MySQL it is the name of a database.
  const bool is_name = contains(before, "mysql") && is_all(value, Chars("a-z0-9_-"));
  if (!is_name && !contains(value, ":")) add_if_striking(value, found);
}

size_t& text_left_after(Text program, Findings& found) {
  const auto known = std::ranges::find(found.programs, program, &std::pair<Text, size_t>::first);
  if (known != found.programs.end()) return known->second;
  return found.programs.emplace_back(program, Text::npos).second;
}

}  // namespace

void find_in_command(const Term& term, Findings& found) {
  if (!kBlank(first_of(term.after))) return;
  if (term.word == "-u" || term.word == "--user") find_in_user_flag(term, found);
  if (term.word == "-p" || term.word == "-P") find_after_user_flag(term, found);
  const Text program =
      term.word.substr(0, term.word.size() - (term.word.ends_with(".exe") ? 4 : 0));
  const auto usages = usages_of(program);
  if (usages.empty() || !is_run(term)) return;
  size_t& left = text_left_after(program, found);
  if (term.after.size() > left) return;
  const ShellCommand command = read_command(term.after);
  left = command.rest.size();
  for (const Usage* usage : usages) find_by_usage(*usage, program, command, found);
}

}  // namespace rollcall::redaction
