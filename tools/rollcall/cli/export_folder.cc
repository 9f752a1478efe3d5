#include "tools/rollcall/cli/export_folder.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/audit/export.h"
#include "core/base/text.h"
#include "core/events/event.h"
#include "net/api/operations/query_events.h"
#include "projections/brief/narration.h"
#include "projections/registry/decision.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

struct EarlierHeadOption {
  std::optional<std::string> head;
};
BOOST_DESCRIBE_STRUCT(EarlierHeadOption, (), (head))

}  // namespace

Result<std::shared_ptr<MappedFile>> MappedFile::open(const Path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat facts{};
  if (!file || fstat(file.get(), &facts) != 0) return system_failure("read " + path.string());
  auto mapped = std::make_shared<MappedFile>();
  const auto size = static_cast<size_t>(facts.st_size);
  if (size == 0) return mapped;
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return system_failure("read " + path.string());
  mapped->bytes_ = {static_cast<const char*>(start), size};
  return mapped;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void for_each_line(std::string_view text, bool backwards,
                   const std::function<bool(std::string_view)>& visit) {
  if (text.empty()) return;
  if (text.ends_with('\n')) text.remove_suffix(1);
  while (true) {
    const size_t cut = backwards ? text.rfind('\n') : text.find('\n');
    const bool go_on = visit(backwards ? text.substr(cut + 1) : text.substr(0, cut));
    if (!go_on || cut == std::string_view::npos) return;
    text = backwards ? text.substr(0, cut) : text.substr(cut + 1);
  }
}

Result<ExportFolder> ExportFolder::open(const Path& folder) {
  ExportFolder opened;
  opened.events_ = TRY(MappedFile::open(folder / export_files::kEvents));
  uint64_t number = 0;
  const auto note_project = [&](std::string_view line) {
    ++number;
    const std::optional<EventLine> event = EventLine::parse(trim(line));
    if (event &&
        (event->type == events::Registered::kType || event->type == events::Resumed::kType)) {
      const auto [known, is_new] = opened.facts_.try_emplace(InstanceId(event->instance_id));
      if (is_new) apply_changes(known->second, decode<events::News>(event->data));
    }
    return event || trim(line).empty() || OtherProjectLine::parse(trim(line));
  };
  const std::string text = TRY(read_file(folder / export_files::kProof));
  const auto proof = json_as<WrittenProof>(TRY(parse_json(text)));
  opened.window_ = {proof.since, proof.until};
  for (const WrittenProvedLine& registration : proof.registrations) note_project(registration.line);
  number = 0;
  bool readable = true;
  for_each_line(skip_bom(opened.events_->bytes()), false,
                [&](std::string_view line) { return readable = note_project(line); });
  if (!readable)
    return invalid("Line {} of {} is not an event as rollcall writes them", number,
                   export_files::kEvents);
  return opened;
}

std::string ExportFolder::project_of(const InstanceId& id) const {
  const auto found = facts_.find(id);
  return found == facts_.end() ? std::string() : found->second.project;
}

Facts ExportFolder::facts_of(const InstanceId& id) const {
  const auto found = facts_.find(id);
  return found == facts_.end() ? Facts() : found->second;
}

Result<InstanceId> ExportFolder::resolve(const std::string& typed) const {
  if (const auto full = InstanceId::parse(typed); full && facts_.contains(*full)) return *full;
  std::vector<std::string> matches;
  for (const auto& [id, facts] : facts_) {
    if (InstanceId::parse(id.text()) && id.has_prefix(ascii_lower(typed)))
      matches.push_back(id.text());
  }
  if (matches.empty()) return instance_not_found(typed);
  if (matches.size() == 1) return InstanceId(matches[0]);
  return fail(Code::kAmbiguous, "Multiple matches found. Specify full ID: {}",
              shorten(join(matches, ", "), 500));
}

Status ExportFolder::query(
    Json args, const std::function<bool(std::string_view, const EventLine&)>& visit) const {
  EventQuery query = TRY(api::query_events().read(std::move(args), wall_time()));
  if (!query.instance_id.empty()) query.instance_id = TRY(resolve(query.instance_id)).text();
  const bool starts_earlier = query.since && query.since < window_.since;
  const bool ends_later = window_.until && std::max(query.since, query.until) > window_.until;
  if (starts_earlier || ends_later)
    warn("The export covers only " + as_pairs(as_json(window_)) +
         ", which is less than was asked for.");
  EventFilter filter(query, [this](const InstanceId& id) { return project_of(id); });
  uint64_t wanted = query.limit.value_or(UINT64_MAX);
  for_each_line(skip_bom(events_->bytes()), query.order == "desc", [&](std::string_view line) {
    const std::optional<EventLine> event = EventLine::parse(line = trim(line));
    if (!event || event->seq <= query.after || (query.before && event->seq >= query.before))
      return true;
    return !filter.accepts(*event) || (visit(line, *event) && --wanted > 0);
  });
  return ok();
}

Option from_option() { return {"from", "Read this export instead, with no daemon."}; }
Option head_option() {
  return {"head", "A file with a head saved earlier, which the log must extend."};
}

Result<std::string> take_earlier_head(Invocation& invocation) {
  const std::optional<std::string> file = invocation.take<EarlierHeadOption>().head;
  if (!file) return std::string();
  return tidy_note(TRY(read_file(*file)));
}

}  // namespace rollcall
