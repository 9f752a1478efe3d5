#include "core/home/spool.h"

#include <algorithm>
#include <chrono>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"

namespace rollcall {
namespace {

constexpr size_t kStampDigits = 20;
constexpr size_t kQuickToList = 100;

}  // namespace

std::vector<std::string> Spool::names(std::string_view extension) const {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == extension) names.push_back(file->path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool Spool::is_empty() const {
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() == ".json") return false;
  }
  return true;
}

std::optional<int64_t> Spool::changed_ns() const {
  struct stat facts{};
  if (stat(folder_.c_str(), &facts) != 0)
    return errno == ENOENT ? std::optional<int64_t>(0) : std::nullopt;
  return facts.st_ctim.tv_sec * 1'000'000'000 + facts.st_ctim.tv_nsec;
}

// Listing thousands of files would slow every hook. So each file's stamp is also appended to a
// tally, which needs no lock. It counts files that have gone too, so at the capacity they are
// listed.
Status Spool::add(const Entry& entry, std::string_view request_id) const {
  mkdir(folder_.c_str(), 0700);
  const Descriptor tally(
      open(Path(folder_).concat(".tally").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  const off_t size = lseek(tally.get(), 0, SEEK_END);
  std::string newest(kStampDigits, '0');
  if (std::cmp_less(size, kQuickToList * kStampDigits) ||
      std::cmp_greater_equal(size, kCapacity * kStampDigits) ||
      pread(tally.get(), newest.data(), kStampDigits, size - static_cast<off_t>(kStampDigits)) <=
          0) {
    const std::vector<std::string> waiting = names();
    if (waiting.size() >= kCapacity) return count_loss(Loss::kOverflow);
    if (!waiting.empty()) newest = waiting.back().substr(0, kStampDigits);
    std::ignore = ftruncate(tally.get(), static_cast<off_t>(waiting.size() * kStampDigits));
  }
  const auto now_ns = static_cast<uint64_t>(std::chrono::system_clock::now().time_since_epoch() /
                                            std::chrono::nanoseconds(1));
  // After the newest, even if the clock has stepped back.
  const std::string stamp =
      fmt::format("{:0{}}", std::max(now_ns, parse_count(newest).value_or(0) + 1), kStampDigits);
  std::ignore = write_all(tally.get(), stamp);
  const std::string name = fmt::format("{}-{}.json", stamp, request_id);
  return write_file(folder_ / name, encode(entry) + '\n');
}

Result<Spool::Entry> Spool::read(const std::string& name) const {
  return json_as<Entry>(TRY(parse_json(TRY(read_file(folder_ / name)))));
}

void Spool::remove(const std::string& name) const { remove_quietly(folder_ / name); }

void Spool::set_aside(const std::string& name) const {
  rename((folder_ / name).c_str(), (folder_ / name).concat(kUnusable).c_str());
}

std::map<std::string, Timestamp> Spool::leftovers() const {
  std::map<std::string, Timestamp> found;
  for (const std::string_view extension : {kUnusable, std::string_view()}) {
    for (const std::string& name : names(extension)) {
      struct stat facts{};
      if (name != "overflow" && stat((folder_ / name).c_str(), &facts) == 0)
        found[name] = Timestamp(std::chrono::seconds(facts.st_mtime));
    }
  }
  return found;
}

// A byte for each loss, since appends need no lock.
Status Spool::count_loss(Loss loss) const {
  mkdir(folder_.c_str(), 0700);
  const Descriptor tally(
      open((folder_ / "overflow").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  return write_all(tally.get(), std::string(1, static_cast<char>(loss)));
}

std::vector<events::LogGap> Spool::freeze_losses() const {
  const Path frozen = folder_ / "overflow.frozen";
  if (!is_present(frozen) && rename((folder_ / "overflow").c_str(), frozen.c_str()) != 0) return {};
  const Result<std::string> tally = read_file(frozen);
  if (!tally) return {};
  const uint64_t refused = std::ranges::count(tally.value(), static_cast<char>(Loss::kRefused));
  std::vector<events::LogGap> gaps = {{"spool_overflow", tally.value().size() - refused},
                                      {"report_refused", refused}};
  std::erase_if(gaps, [](const events::LogGap& gap) { return gap.lost_events == 0; });
  if (gaps.empty()) forget_losses();  // Or it would stand in the way of the next count.
  return gaps;
}

void Spool::forget_losses() const { remove_quietly(folder_ / "overflow.frozen"); }

bool drop_refused_field(Json& report, const Error& refusal) {
  const std::string& path = text_at(refusal.details, "field");
  const size_t dot = path.find('.');
  const std::string name = path.substr(0, dot);
  // Without these it would be another agent's, or of another time, or be appended twice.
  if (!report.contains(name) || name == "agent_id" || name == "occurred_at" || name == "request_id")
    return false;
  const std::string inner = dot == std::string::npos ? "" : path.substr(dot + 1);
  if (report[name].contains(inner)) {
    report[name].erase(inner);
  } else {
    report.erase(name);
  }
  return true;
}

}  // namespace rollcall
