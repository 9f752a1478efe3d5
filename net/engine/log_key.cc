#include "net/engine/log_key.h"

#include "core/events/event.h"

namespace rollcall {
namespace {

Result<SigningKey> store_new_key(const Home& home, std::string_view host) {
  SigningKey key = SigningKey::generate(host);
  TRY(write_file(home.signing_key(), key.text() + "\n"));
  return key;
}

}  // namespace

Result<SigningKey> key_for(const Home& home, Log& log, std::string_view host, Timestamp now) {
  if (log.last() == Seq{}) return store_new_key(home, host);
  if (!is_present(home.signing_key())) return begin_new_history(home, log, host, now, {"key_lost"});
  Result<SigningKey> key = SigningKey::parse(read_trimmed(home.signing_key()));
  if (key) return key;
  return invalid(
      "{} is unreadable. Put it back from a backup, or delete it to give the log a new key",
      home.signing_key().string());
}

Result<SigningKey> begin_new_history(const Home& home, Log& log, std::string_view host,
                                     Timestamp now, events::LogRestored restored) {
  const Seq last = log.last();
  restored.old_size = last.value;
  restored.old_root = to_base64(view(TRY(merkle::root_of(last.value, log.nodes()))));
  const std::string text = encode(restored);
  EventLine event{
      .seq = last.next(), .time = now, .type = events::LogRestored::kType, .data = text};
  if (last != Seq{})
    event.time = std::max(now, EventLine::parse(TRY(log.read(last))).value_or(EventLine()).time);
  TRY(log.append(std::array{event.to_line()}));
  TRY(log.write_mark());
  return store_new_key(home, host);
}

}  // namespace rollcall
