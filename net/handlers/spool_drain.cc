#include "net/handlers/spool_drain.h"

#include <spdlog/spdlog.h>

#include "net/handlers/reports.h"

namespace rollcall {
namespace {

constexpr size_t kFilesPerDrain = 2000;
constexpr std::chrono::seconds kGrainOfFileTimes(2);
constexpr const char* kOverflow = "overflow";

// Without any field that this release refuses.
Result<Report> read_spooled(Call& call) {
  while (true) {
    Report report;
    Result<GivenBlanks> read = read_request(call.operation.arguments, call.args, call.now, &report);
    if (read) {
      call.blanks = std::move(read).value();
      return report;
    }
    if (!drop_refused_field(call.args.others, read.error())) return read.error();
  }
}

}  // namespace

bool SpoolDrain::is_unchanged() const {
  return empty_since_ && empty_since_ == spool_.changed_ns();
}

Status SpoolDrain::take_in() {
  if (is_unchanged() || drain()) return ok();
  TRY(writes_.committer.admits());
  return fail(Code::kOverloaded, "Spooled reports are still being read in").with("transient", true);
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
    if (in_flight_.size() >= kFilesPerDrain || !writes_.committer.admits()) return false;
    submit(name);
  }
  if (const auto gaps = spool_.freeze_losses();
      !gaps.empty() && in_flight_.insert(kOverflow).second) {
    std::vector<Draft> drafts;
    drafts.reserve(gaps.size());
    for (const events::LogGap& gap : gaps) drafts.push_back({{}, gap});
    writes_.append(std::move(drafts), [this](const Result<Seq>& logged) {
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
    writes_.append({gap});
  };
  in_flight_.insert(name);
  const Result<Spool::Entry> entry = spool_.read(name);
  if (!entry) return settle(invalid("Unreadable"));
  Call call{operation_named("report"),
            {.others = entry.value().report},
            {.process = entry.value().process},
            writes_.committer.now()};
  Result<Report> report = read_spooled(call);
  if (!report) return settle(report.error());
  // Otherwise one such file would end the daemon at every start.
  try {
    perform_report(writes_, std::move(report).value(), call, settle);
  } catch (const std::exception& error) {
    spdlog::error("The spooled report {} cannot be used: {}", name, error.what());
    settle(fail(Code::kInternal, "{}", error.what()));
  }
}

}  // namespace rollcall
