// Serves import_transcripts. A conversation's events go in as they are worked out, so an import
// that is cut short leaves the log sound, and the next one adds the rest.
#pragma once

#include "net/handlers/service.h"
#include "net/transcripts/serial_jobs.h"

namespace rollcall {

void provide_import(Service& service, SerialJobs& jobs);

}  // namespace rollcall
