#include "eventlog/head_mark.h"

#include "core/base/text.h"
#include "eventlog/database.h"

namespace rollcall {

Result<std::optional<HeadMark>> read_head_mark(const LogOptions& options) {
  if (env_of(options)->FileExists(options.mark).IsNotFound()) return std::optional<HeadMark>();
  std::string text;
  TRY(to_status(rocksdb::ReadFileToString(env_of(options), options.mark, &text),
                "read the head mark"));
  const std::vector<std::string> words = split(text, ' ');
  if (words.size() == 2) {
    const auto size = parse_count(words[0]);
    const auto root = to_hash(from_base64(words[1]).value_or(""));
    if (size && root) return std::optional(HeadMark{{*size}, *root});
  }
  return damage("its head mark is unreadable");
}

Status write_head_mark(const LogOptions& options, const HeadMark& mark) {
  return replace_file(env_of(options), options.mark,
                      fmt::format("{} {}\n", mark.last.value, to_base64(view(mark.root))));
}

}  // namespace rollcall
