#include <cstdlib>

#include <boost/algorithm/string/replace.hpp>
#include <unistd.h>

#include "core/base/text.h"
#include "core/os/signals.h"
#include "net/api/address.h"
#include "tools/rollcall/agent/base_report.h"
#include "tools/rollcall/cli/command.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

// A program is often given its own folder or URL as an argument, and no address may be logged.
std::string without_address(const std::string& word, const Json& address) {
  const std::string& type = text_at(address, "type");
  if (type != Address::kUserDataDir && type != Address::kWebhookUrl) return word;
  return boost::replace_all_copy(word, text_at(address, "value"), "[ADDRESS]");
}

// The program's instance. Whatever goes wrong here, the program itself runs on.
class Presence {
 public:
  explicit Presence(Invocation& invocation)
      : daemon_(invocation.daemon),
        excluded_(is_excluded_here(exclusion_in(invocation.home), current_folder())) {
    const Path folder = current_folder();
    report_ = base_report("bridge", {{"name", "run"}, {"cwd", folder}}, workplace_of(folder),
                          getpid(), false);
    report_.erase("resumes");
    report_.update(envelope_fields(invocation.home));
    report_.update(invocation.args);
    report_["bridge"] = {{"pid", getpid()}};
    Words quoted;
    for (const std::string& word : invocation.rest)
      quoted.push_back(shell_quote(without_address(word, at(report_, "address"))));
    registration_ = {{"initial_context", {{"command", shorten(join(quoted, " "), 8000)}}},
                     {"request_id", new_request_id()}};
  }

  // Registers, until that has worked, and heartbeats from then on.
  Status report() {
    if (excluded_) return excluded();
    Json args = report_;
    args["kind"] = has(report_, "instance_id") ? "heartbeat" : "register";
    if (!has(report_, "instance_id")) args.update(registration_);
    const Json reply = TRY(daemon_.call_for_json("report", args));
    if (!has(report_, "instance_id")) warn_if_refused(args, reply);
    report_["instance_id"] = at(reply, "instance_id");
    interval_ = Duration(integer_at(reply, "stale_after_ms").value_or(0) / 4);
    return ok();
  }

  void end(int exit_code) {
    report_.update({{"kind", "end"}, {"reason", fmt::format("exit {}", exit_code)}});
    if (has(report_, "instance_id")) static_cast<void>(daemon_.call("report", report_));
  }

  const std::string& id() const { return text_at(report_, "instance_id"); }
  Duration interval() const { return interval_; }

 private:
  DaemonLink& daemon_;
  const bool excluded_;
  Json report_;
  Json registration_;  // The same at every try, so that one whose reply was lost is not repeated.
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
