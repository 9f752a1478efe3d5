// Notices the conversations that hooks missed. It tells `doctor` of them, writes them in the log
// each hour and before an export, and counts them for the export's seal. It imports nothing.
#pragma once

#include "net/engine/routes.h"
#include "net/handlers/export.h"
#include "net/handlers/spool_drain.h"
#include "net/transcripts/serial_jobs.h"
#include "net/transcripts/store_survey.h"

namespace rollcall {

class UnrecordedFinder {
 public:
  UnrecordedFinder(const Home& home, Routes& routes, WritePath& writes, SpoolDrain& spool,
                   const Dependencies& dependencies);

  // If the survey fails, the seal does not say how many there are.
  void count_for(events::LogSealed seal, const WithSeal& then);
  void tick();

 private:
  using Then = std::function<void(const Result<SurveyFindings>&)>;

  // `then` runs once any gaps are in the log.
  void survey(bool logs_gaps, Then then);
  void log_gaps(const SurveyFindings& findings, Task done);

  const Routes& routes_;
  WritePath& writes_;
  SpoolDrain& spool_;
  const Clock& clock_;
  StoreSurvey stores_;
  Monotonic next_survey_;
  SerialJobs jobs_;  // Last, so that their thread ends first.
};

}  // namespace rollcall
