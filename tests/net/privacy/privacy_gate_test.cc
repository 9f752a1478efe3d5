#include "net/privacy/privacy_gate.h"

#include <gtest/gtest.h>

#include "tests/support/test_service.h"

namespace rollcall {
namespace {

const std::string kSecret = "hunter-0451";

// Nothing but the gate can give the committer an event.
static_assert(!std::is_constructible_v<PassedDrafts, std::vector<Draft>>);
static_assert(!std::is_default_constructible_v<PassedRequest>);
static_assert(std::same_as<decltype(Commit::drafts), PassedDrafts>);

// Puts the secret into every text that a value can hold, with the name of the field.
template <class T>
void fill(T& value, const std::string& name) {
  if constexpr (std::same_as<T, std::string>) {
    value = fmt::format("{}:{}", name, kSecret);
  } else if constexpr (std::same_as<T, Json>) {
    value = {{"inner", {fmt::format("{}:{}", name, kSecret)}}};
  } else if constexpr (codec::kIs<T, Change>) {
    value.made = true;
    fill(value.value, name);
  } else if constexpr (codec::kIs<T, std::optional>) {
    fill(value.emplace(), name);
  } else if constexpr (codec::kIs<T, std::vector>) {
    fill(value.emplace_back(), name);
  } else if constexpr (codec::kIs<T, std::map>) {
    fill(value["key"], name);
  } else if constexpr (Described<T>) {
    for_each_member(value, [](const char* inner, auto& member) { fill(member, inner); });
  }
}

// One of each type, a new one included.
std::vector<Draft> drafts_full_of_secrets() {
  std::vector<Draft> drafts;
  boost::mp11::mp_for_each<events::Body>([&]<class Type>(Type event) {
    fill(event, "");
    if (std::same_as<Type, events::Own>) {
      drafts.push_back(Draft::given(InstanceId("odin-PS-000000"), "note", as_json(event)));
    } else {
      drafts.push_back({InstanceId("odin-PS-000000"), event});
    }
  });
  return drafts;
}

// The names of the fields that still have it.
std::set<std::string> leaks_in(const std::string& text) {
  std::set<std::string> names;
  for (size_t at = 0; (at = text.find(":" + kSecret, at + 1)) != std::string::npos;) {
    const size_t start = text.rfind('"', at) + 1;
    names.insert(text.substr(start, at - start));
  }
  return names;
}

TEST(ThePrivacyGate, LeavesASecretOnlyInWhatTheSystemOrRollcallItselfWrites) {
  const PrivacyGate gate(Config{.redact_patterns = {kSecret}});
  const std::set<std::string> of_the_system = {
      "address_type",  "boot_id", "host",       "layout", "pane",
      "pid_namespace", "socket",  "taken_from", "tty",    "type"};
  for (const Draft& draft : gate.pass(drafts_full_of_secrets()).release()) {
    const std::set<std::string> leaks = leaks_in(draft.data());
    if (draft.type().starts_with("log_") && draft.type() != events::LogErased::kType) continue;
    std::set<std::string> expected;
    if (events::as<events::News>(draft.body)) expected = of_the_system;
    if (events::as<events::Stale>(draft.body)) expected = {"reason"};
    if (events::as<events::Committed>(draft.body)) expected = {"commit"};
    EXPECT_EQ(leaks, expected) << draft.type();
  }
}

TEST(ThePrivacyGate, WithholdsPromptsAndRepliesFromEveryTypeOfEvent) {
  const PrivacyGate gate(Config{.record_prompts = false, .record_replies = false});
  for (const bool is_found : {false, true}) {
    std::vector<Draft> drafts = drafts_full_of_secrets();
    for (Draft& draft : drafts) {
      if (is_found) gate.pass_found(draft, {"/src", "/src", GitFacts()});
    }
    for (const Draft& draft : gate.pass(std::move(drafts)).release()) {
      for (const char* name : {"prompt", "title", "question", "reply", "text"})
        EXPECT_FALSE(leaks_in(draft.data()).contains(name)) << name << " of " << draft.type();
    }
  }
}

Json arguments_full_of_secrets(std::span<const Field> fields) {
  Json args = Json::object();
  for (const Field& field : fields) {
    const std::string name(field.name);
    const Json words = fmt::format("{}:{}", name, kSecret);
    if (name == "address" || name == "parent_id" || name == "instance_id_hint") continue;
    if (field.kind == Kind::kText || field.kind == Kind::kVerbatim) args[name] = words;
    if (field.kind == Kind::kChoice) args[name] = field.choices[0];
    if (field.kind == Kind::kTexts) args[name] = Json::array({words});
    if (field.kind == Kind::kData) args[name] = {{"inner", words}};
    if (field.kind == Kind::kInteger && field.required) args[name] = 1;
    if (field.kind == Kind::kRecord) args[name] = arguments_full_of_secrets(field.fields);
    if (field.kind == Kind::kRecords)
      args[name] = Json::array({arguments_full_of_secrets(field.fields)});
  }
  return args;
}

TEST(ThePrivacyGate, KeepsASecretInAnyFieldOfAnyWriteOutOfTheLog) {
  TestService rollcall({.host_name = "here", .redact_patterns = {kSecret}});
  for (const std::string name : {"register_instance", "heartbeat", "emit_event", "emit_events",
                                 "create_checkpoint", "report", "close_instance"}) {
    Json args = arguments_full_of_secrets(operation_named(name).arguments);
    Json& event = name == "emit_events" ? args["events"][0] : args;
    if (has(event, "instance_id")) event["instance_id"] = rollcall.enroll();
    if (has(event, "event_type")) event["event_type"] = "note";
    if (has(args, "request_id")) args["request_id"] = fmt::format("{}:{}", name, kSecret);
    if (has(args, "kind")) args["kind"] = "event";
    const Seq before = rollcall.last();
    must(rollcall.call(name, args));
    EXPECT_GT(rollcall.last(), before) << name;
  }
  const std::string log = dump(rollcall.events());
  EXPECT_NE(log.find(kRedacted), std::string::npos);
  EXPECT_EQ(leaks_in(log), std::set<std::string>());
}

}  // namespace
}  // namespace rollcall
