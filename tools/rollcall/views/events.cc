#include "tools/rollcall/views/events.h"

#include "core/base/text.h"
#include "core/base/time_input.h"
#include "projections/brief/narration.h"
#include "tools/rollcall/views/terminal.h"

namespace rollcall {
namespace {

constexpr size_t kTypeWidth = 22;

Style style_of(const Event& event) {
  const auto* work = event.as<events::Work>();
  if (event.type.ends_with("_failed") || event.is<events::Stale>() || (work && work->ok == false))
    return Style::kBad;
  if (event.is<events::InputRequested>()) return Style::kAttention;
  if (event.is<events::Prompt, events::Checkpoint>()) return Style::kBold;
  return event.instance_id.empty() || event.is<events::Heartbeat>() ? Style::kFaint : Style::kPlain;
}

void print_csv(const EventLine& event) {
  print_raw(fmt::format("{},{},{},{},{},{}\r\n", event.seq.value, format_time(event.time),
                        csv_cell(event.type), csv_cell(event.instance_id),
                        csv_cell(narrate(Event(event))), csv_cell(event.data)));
}

}  // namespace

std::string csv_cell(std::string_view text) {
  std::string shown = printable(text);
  const bool is_formula = trim(shown).find_first_of("=+-@") == 0;
  if (!is_formula && shown.find_first_of(",;\"") == std::string::npos) return shown;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : shown) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

EventPrinter::EventPrinter(Format format) : format_(format) {
  if (format == Format::kCsv) print_raw("seq,time,type,instance_id,summary,data\r\n");
}

void EventPrinter::print(std::string_view line) {
  ++count_;
  if (format_ == Format::kTimeline) return print_timeline(line);
  const std::optional<EventLine> event =
      format_ == Format::kCsv ? EventLine::parse(line) : std::nullopt;
  if (event) return print_csv(*event);
  // A program may hash the line, so it gets the very bytes.
  if (stdout_is_terminal()) {
    print_json(line);
  } else {
    print_raw(std::string(line) + '\n');
  }
}

void EventPrinter::print_timeline(std::string_view line) {
  const std::optional<Event> event(EventLine::parse(line));
  if (!event) return say(line);
  const Timestamp time = event->imported() ? event->moment() : event->time;
  if (std::string day = format_local(time, "%A %Y-%m-%d (%Z)"); day != day_) {
    say(day_ = std::move(day), Style::kFaint);
  }
  id_width_ = std::max(id_width_, event->instance_id.size());
  const std::string lead =
      fmt::format("{}  {:>5}  ", format_local(time, "%H:%M:%S"), event->seq.value);
  std::string text = printable(fmt::format("{:<{}}  {:<{}}  {}", event->instance_id, id_width_,
                                           event->type, kTypeWidth, narrate(*event)));
  if (const size_t width = terminal_width(); width > 0)
    text = shorten(text, std::max<size_t>(width, 100) - lead.size());
  text.erase(text.find_last_not_of(' ') + 1);
  print_raw(styled(lead, Style::kFaint) + styled(text, style_of(*event)) + '\n');
}

}  // namespace rollcall
