#include "net/handlers/spool_drain.h"

#include <spdlog/spdlog.h>

#include "net/handlers/reports.h"

namespace rollcall {
namespace {

constexpr size_t kFilesPerDrain = 2000;
constexpr std::chrono::seconds kGrainOfFileTimes(2);
constexpr const char* kOverflow = "overflow";

}  // namespace

bool SpoolDrain::is_unchanged() const {
  return empty_since_ && empty_since_ == spool_.changed_ns();
}

bool SpoolDrain::drain() {
  // Files' times are coarse, so a change right after another may leave the same one.
  const auto settled = std::chrono::system_clock::now().time_since_epoch() - kGrainOfFileTimes;
  const std::optional<int64_t> changed = spool_.changed_ns();
  const std::vector<std::string> names = spool_.names();
  empty_since_ =
      names.empty() && changed < settled / std::chrono::nanoseconds(1) ? changed : std::nullopt;
  for (const std::string& name : names) {
    if (in_flight_.contains(name)) continue;
    if (in_flight_.size() >= kFilesPerDrain || !writer_.committer.admits()) return false;
    submit(name);
  }
  if (const auto gaps = spool_.freeze_losses();
      !gaps.empty() && in_flight_.insert(kOverflow).second) {
    Commit commit;
    for (const events::LogGap& gap : gaps) commit.drafts.push_back({{}, gap});
    writer_.committer.commit(commit, [this](const Result<Seq>& logged) {
      if (logged) spool_.forget_losses();
      in_flight_.erase(kOverflow);
    });
  }
  return true;
}

void SpoolDrain::submit(const std::string& name) {
  const auto settle = [this, name](const Result<Written>& written) {
    in_flight_.erase(name);
    // A conflict means that the hook's own try got through, in a slightly different form.
    if (written || written.error().code == Code::kRequestConflict) return spool_.remove(name);
    if (http_status(written.error().code) == 503) return;
    spool_.set_aside(name);
    const Draft gap{{}, events::LogGap{"spool_unusable", 1}};
    writer_.committer.commit({{gap}});
  };
  in_flight_.insert(name);
  const Operation& report = operation_named("report");
  Result<Spool::Entry> entry = spool_.read(name);
  Result<Json> args =
      entry ? check_fields(report.arguments, entry.value().report, writer_.committer.now())
            : invalid("Unreadable");
  while (!args && entry && drop_refused_field(entry.value().report, args.error()))
    args = check_fields(report.arguments, entry.value().report, writer_.committer.now());
  if (!args) return settle(args.error());
  // Otherwise one such file would end the daemon at every start.
  try {
    perform_report(writer_, std::move(args).value(), {.process = entry.value().process}, settle);
  } catch (const std::exception& error) {
    spdlog::error("The spooled report {} cannot be used: {}", name, error.what());
    settle(fail(Code::kInternal, "{}", error.what()));
  }
}

}  // namespace rollcall
