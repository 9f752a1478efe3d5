#include "projections/registry/writes/messages.h"

namespace rollcall {

Result<Decision> decide(const Registry& registry, const WakeRequest& request, const World& world) {
  constexpr size_t kMaxWaitingMessages = 100;
  const Instance& instance = *TRY(find_open(registry, request.instance_id, world));
  if (instance.profile->unroutable) {
    return fail(Code::kNoAddress,
                "Instance {} started with an unusable address, so it has no route. Fix its "
                "ROLLCALL_INSTANCE_ADDRESS variables and restart it",
                instance.id.text());
  }
  if (instance.messages.size() >= kMaxWaitingMessages) {
    return fail(Code::kOverloaded, "Instance {} has {} messages waiting already",
                instance.id.text(), kMaxWaitingMessages);
  }
  Decision decision;
  decision.add_main(
      {instance.id, events::WakeRequested{request.message, request.policy, request.source}});
  return decision;
}

void add_messages(Decision& decision, const Instance& instance, const char* via) {
  // What a hook or a tool can hand over whole. The rest waits.
  constexpr size_t kBytesAtOnce = 4000;
  size_t bytes = 0;
  for (const Message& waiting : instance.messages) {
    bytes += waiting.message.size();
    if (bytes > kBytesAtOnce && !decision.reply.messages.empty()) break;
    decision.reply.messages.push_back(waiting);
    decision.add({instance.id, events::WakeDelivered{waiting.seq, via, true}});
  }
}

void apply_wake(Instance& instance, const Event& event) {
  std::vector<Message>& messages = instance.messages;
  if (const auto* wake = event.as<events::WakeRequested>()) {
    messages.push_back({event.seq, event.date(), wake->message});
  } else if (const auto* given = event.as<events::WakeDelivered>(); given && given->message_taken) {
    std::erase_if(messages, [&](const Message& message) { return message.seq == given->wake_seq; });
  } else if (const auto* failed = event.as<events::WakeFailed>(); failed && failed->left_at) {
    messages.insert(std::ranges::lower_bound(messages, failed->wake_seq, {}, &Message::seq),
                    {failed->wake_seq, *failed->left_at, failed->message});
  }
}

}  // namespace rollcall
