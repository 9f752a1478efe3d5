#include "projections/registry/conversation/guests.h"

#include <algorithm>

#include "projections/registry/conversation/ending.h"
#include "projections/registry/registry.h"

namespace rollcall {
namespace {

constexpr int64_t kMostOpenInASandbox = 200;
constexpr size_t kSessionIdsTried = 4;

class GuestCheck {
 public:
  GuestCheck(const Registry& registry, const Report& report, const World& world)
      : registry_(registry), report_(report), world_(world) {}

  bool is_own(const Instance* instance) const { return instance && report_.may_reach(*instance); }

  // One that it has used before comes first, even if an earlier one has been freed since.
  std::optional<std::string> choose_session_id() const {
    std::vector<std::string> ids = {report_.harness.session_id};
    if (ids[0].empty() || is_own(holder_of(ids[0]))) return ids[0];
    while (ids.size() < kSessionIdsTried)
      ids.push_back(fmt::format("{}~{:x}", ids.back(), report_.sandbox.id));
    auto chosen =
        std::ranges::find_if(ids, [&](const std::string& id) { return is_own(holder_of(id)); });
    if (chosen == ids.end())
      chosen = std::ranges::find_if(ids, [&](const std::string& id) { return is_free(id); });
    return chosen == ids.end() ? std::nullopt : std::optional(*chosen);
  }

  bool has_room() const {
    const HarnessFacts& harness = report_.harness;
    const Instance* known =
        registry_.of_session(harness.name, harness.session_id, report_.agent_id);
    if (report_.ends() || (known && report_.kind != Report::Kind::kRegister)) return true;
    return std::ranges::count_if(registry_.unsettled(), [&](const Instance& one) {
             return one.status == InstanceStatus::kActive && is_own(&one);
           }) < kMostOpenInASandbox;
  }

 private:
  const Instance* holder_of(const std::string& session_id) const {
    const Instance* holder = registry_.of_session(report_.harness.name, session_id);
    return holder ? holder
                  : registry_.of_session(report_.harness.name, session_id, report_.agent_id);
  }

  // A container that was started again goes on with the conversations that it had.
  bool is_free(const std::string& session_id) const {
    const Instance* holder = holder_of(session_id);
    if (!holder) return true;
    return holder->profile->sandbox &&
           (holder->closed() || holder->lost() || holder->process_ended() ||
            world_.liveness(holder->profile->process) == Liveness::kGone);
  }

  const Registry& registry_;
  const Report& report_;
  const World& world_;
};

}  // namespace

Result<Report> kept_to_its_own(const Registry& registry, Report report, const World& world) {
  const GuestCheck check(registry, report, world);
  for (std::string* named : {&report.instance_id, &report.resumes, &report.parent_id}) {
    if (!check.is_own(registry.find(*named))) named->clear();
  }
  const std::optional<std::string> session_id = check.choose_session_id();
  if (!session_id) return fail(Code::kForbidden, "This session id cannot be used");
  report.harness.session_id = *session_id;
  if (!check.has_room())
    return fail(Code::kOverloaded, "A sandbox may have {} conversations open", kMostOpenInASandbox);
  return report;
}

}  // namespace rollcall
