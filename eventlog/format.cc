#include "eventlog/format.h"

#include "core/base/text.h"
#include "eventlog/database.h"

namespace rollcall {

Result<int> check_format(const LogOptions& options) {
  using Mode = LogOptions::Mode;
  rocksdb::Env* env = env_of(options);
  const std::filesystem::path path = options.folder / "FORMAT";
  if (env->FileExists(path).IsNotFound()) {
    if (options.mode == Mode::kSalvage) return kFirstFormat;
    std::vector<std::string> files;
    env->GetChildren(options.folder, &files);
    std::erase(files, "FORMAT.new");
    if (!files.empty() || options.mode == Mode::kRead || env->FileExists(options.mark).ok()) {
      return damage("it is missing, or has no FORMAT file");
    }
    TRY(to_status(env->CreateDirIfMissing(options.folder), "create the log's folder"));
    TRY(write_format(options, kFirstFormat));
    return kFirstFormat;
  }
  std::string text;
  TRY(to_status(rocksdb::ReadFileToString(env, path, &text), "read the log's format"));
  const auto format = parse_count(trim(text));
  if (format > kErasedFormat) {
    return fail(Code::kUnavailable,
                "The log has format {}, and this rollcall reads up to format {}. It was left "
                "untouched; upgrade rollcall",
                *format, kErasedFormat);
  }
  if (!format && options.mode != Mode::kSalvage) return damage("its FORMAT file is unreadable");
  return static_cast<int>(format.value_or(kFirstFormat));
}

Status write_format(const LogOptions& options, int format) {
  return replace_file(env_of(options), options.folder / "FORMAT", fmt::format("{}\n", format));
}

}  // namespace rollcall
