#include "net/engine/sandbox_caller.h"

#include <cstring>

#include "core/base/crypto.h"
#include "net/engine/users.h"

namespace rollcall {
namespace {

// JSON's readers keep no more than 53 bits of a number.
int64_t id_of_sandbox(const Process& first, int64_t uid) {
  uint64_t bits = 0;
  std::memcpy(&bits, sha256({encode(first), std::to_string(uid)}).data(), sizeof bits);
  return static_cast<int64_t>(bits >> 11U | 1U);
}

}  // namespace

std::shared_ptr<SandboxCaller> SandboxCaller::identify(int64_t pid, int64_t uid, bool is_guest) {
  std::optional<Enclosure> enclosure = Enclosure::around(pid);
  if (!enclosure) return nullptr;
  return std::shared_ptr<SandboxCaller>(
      new SandboxCaller(std::move(*enclosure), pid, uid, is_guest));
}

SandboxCaller::SandboxCaller(Enclosure enclosure, int64_t pid, int64_t uid, bool is_guest)
    : enclosure_(std::move(enclosure)),
      pid_(pid),
      user_(user_with_id(uid)),
      is_guest_(is_guest),
      id_(id_of_sandbox(enclosure_.first(), uid)) {}

// Nothing, unless the sandbox has such a process.
Process SandboxCaller::process_known_as(const Process& claimed) {
  constexpr size_t kMostRemembered = 100;
  if (!claimed) return {};
  if (processes_.size() == kMostRemembered) processes_.clear();
  const auto [known, is_new] = processes_.try_emplace(claimed.pid);
  if (const std::optional<int64_t> pid = is_new ? enclosure_.find(claimed.pid) : std::nullopt)
    known->second = identify_process(*pid);
  Process process = known->second;
  process.shared = process && claimed.shared;
  return process;
}

void SandboxCaller::place(Report& report, const Exclusion& exclusion) {
  report.sandbox = {id_, report.harness.cwd, is_guest_};
  report.user = user_;
  if (!names_) names_.emplace(pid_, exclusion);
  names_->translate(report);
  report.bridge = process_known_as(report.bridge);
  report.process = process_known_as(report.process);
  // So that its end is seen. Files are read through its process, which must see no more than it.
  if (!report.process && enclosure_.holds(enclosure_.first().pid)) {
    report.process = enclosure_.first();
    report.process.shared = !report.from_bridge();
    report.process_stands_in = true;
  }
  if (!is_guest_) return;
  report.identity.clear();
  report.address = {};
  report.unroutable = false;
  if (!report.request_id.empty())
    report.request_id = fmt::format("{:x}~{}", id_, report.request_id);
}

InstanceReply as_shown_to_guest(InstanceReply instance) {
  instance.terminal.reset();
  instance.process = {};
  std::string& session_id = instance.harness.session_id;
  session_id.resize(std::min(session_id.find('~'), session_id.size()));
  return instance;
}

}  // namespace rollcall
