#pragma once

#include "net/transcripts/importer.h"
#include "tests/support/test_service.h"

namespace rollcall {

// Gives a TestService the import operation, which the daemon adds for itself. Destroy it before the
// service is stopped or crashed.
class Importing {
 public:
  explicit Importing(TestService& test) : test_(test) {
    Service& service = test.service();
    provide_import(service.routes, service.writes, service.spool, service.history_queries, jobs_);
  }

  // Of a conversation of Claude Code's with one prompt, which this writes into `folder`.
  Result<Json> import_prompt(const Path& folder, const std::string& session,
                             const std::string& prompt, Timestamp time) {
    const Path file = folder / (session + ".jsonl");
    const Json row = {{"type", "user"},
                      {"sessionId", session},
                      {"cwd", "/work/odin"},
                      {"timestamp", format_time(time)},
                      {"message", {{"content", prompt}}}};
    must(write_file(file, dump(row) + '\n'));
    return test_.call("import_transcripts",
                      {{"harness", "claude"}, {"files", Json::array({file.string()})}});
  }

 private:
  TestService& test_;
  SerialJobs jobs_{"import", test_.service().dependencies.post};
};

}  // namespace rollcall
