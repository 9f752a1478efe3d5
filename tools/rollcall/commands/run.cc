#include <cstdlib>

#include <boost/algorithm/string/replace.hpp>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/signals.h"
#include "net/api/address.h"
#include "net/api/operations/report.h"
#include "net/api/replies/write.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// A program is often given its own folder or URL as an argument, and no address may be logged.
std::string without_address(const std::string& word, const GivenAddress& address) {
  if (address.type != Address::kUserDataDir && address.type != Address::kWebhookUrl) return word;
  return boost::replace_all_copy(word, address.value, "[ADDRESS]");
}

// The program's instance. Whatever goes wrong here, the program itself runs on.
class Presence {
 public:
  explicit Presence(Invocation& invocation)
      : daemon_(invocation.daemon),
        options_(invocation.args),
        excluded_(is_excluded_here(exclusion_in(invocation.home), current_folder())) {
    const Path folder = current_folder();
    report_ = base_report(Report::Source::kBridge, {.name = "run", .cwd = folder},
                          workplace_of(folder), getpid(), false);
    report_.kind = Report::Kind::kRegister;
    report_.resumes.clear();
    report_.bridge.pid = getpid();
    Envelope::read(invocation.home).add_to(report_);
    Words quoted;
    for (const std::string& word : invocation.rest)
      quoted.push_back(shell_quote(without_address(word, report_.address)));
    report_.initial_context = {{"command", shorten(join(quoted, " "), 8000)}};
    // The same at every try, so that one whose reply was lost is not repeated.
    report_.request_id = new_request_id();
  }

  // Registers, until that has worked, and heartbeats from then on.
  Status report() {
    if (excluded_) return excluded();
    const api::ReportReply reply = TRY(send());
    if (id().empty()) warn_if_refused(report_, reply.unroutable);
    report_.kind = Report::Kind::kHeartbeat;
    report_.instance_id = reply.instance_id.text();
    report_.initial_context = {};
    report_.request_id.clear();
    interval_ = Duration(reply.stale_after_ms / 4);
    return ok();
  }

  void end(int exit_code) {
    report_.kind = Report::Kind::kEnd;
    report_.reason = fmt::format("exit {}", exit_code);
    if (!id().empty()) std::ignore = send();
  }

  const std::string& id() const { return report_.instance_id; }
  Duration interval() const { return interval_; }

 private:
  Result<api::ReportReply> send() {
    Json args = api::report().encode(report_);
    args.update(options_);
    return daemon_.ask<api::ReportReply>("report", args);
  }

  DaemonLink& daemon_;
  const Json options_;  // As typed, for the daemon to check.
  const bool excluded_;
  Report report_;
  Duration interval_ = std::chrono::seconds(5);
};

Result<int> run_with_presence(Invocation& invocation) {
  invocation.daemon.set_patience(std::chrono::seconds(2));
  Presence presence(invocation);
  if (const Status reported = presence.report(); reported) {
    setenv("ROLLCALL_INSTANCE_ID", presence.id().c_str(), 1);
    setenv("ROLLCALL_HOME", invocation.home.root().c_str(), 1);
  } else if (reported.error().code == Code::kInvalidArgument) {
    return reported.error();
  } else {
    warn(reported.error().message + ". The program runs all the same.");
  }

  const auto pulse = [&] {
    static_cast<void>(presence.report());
    return presence.interval();
  };
  const Result<Supervised> ran = supervise(invocation.rest, presence.interval(), pulse);
  if (!ran) warn(ran.error().message);
  const int code = ran ? ran.value().exit_code : 127;  // As a shell would say.
  presence.end(code);
  return code;
}

}  // namespace

Command define_run() {
  return {"run",
          "Keep any program on the roll while it runs",
          "  rollcall run -- ./my-agent --task nightly\n  rollcall run --project odin -- make test",
          {{"project", "By default the git repository's name, or else the folder's."},
           {"instance_type", "PS (the default) or MS."},
           {.key = "tags",
            .description = "Labels to find it by.",
            .shape = Option::Shape::kRepeated,
            .alias = "--tag"}},
          run_with_presence,
          true};
}

}  // namespace rollcall
