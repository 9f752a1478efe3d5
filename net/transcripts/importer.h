// Serves import_transcripts. A conversation's events go in as they are worked out, so an import
// that is cut short leaves the log sound, and the next one adds the rest.
#pragma once

#include "net/engine/routes.h"
#include "net/handlers/history_queries.h"
#include "net/handlers/spool_drain.h"
#include "net/transcripts/serial_jobs.h"

namespace rollcall {

void provide_import(Routes& routes, WritePath& writes, SpoolDrain& spool, HistoryQueries& history,
                    SerialJobs& jobs);

}  // namespace rollcall
