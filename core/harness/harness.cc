#include "core/harness/harness.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace rollcall {
namespace {

template <class Test>
const Harness* first_harness(const Test& test) {
  const auto found = std::ranges::find_if(harnesses(), test);
  return found == harnesses().end() ? nullptr : &*found;
}

}  // namespace

// Declares and calls the function that NAME/harness.cc defines.
#define HARNESS(name)                \
  [] {                               \
    extern Harness name##_harness(); \
    return name##_harness();         \
  }()

std::span<const Harness> harnesses() {
  static const std::array all = {HARNESS(claude),  HARNESS(codex),    HARNESS(gemini),
                                 HARNESS(copilot), HARNESS(opencode), HARNESS(cursor)};
  return all;
}

const Harness* find_harness(std::string_view name) {
  return first_harness([&](const Harness& one) { return one.name == name; });
}

const Harness* harness_meant_by(std::string_view typed) {
  return first_harness([wanted = slug_of(typed)](const Harness& one) {
    return wanted == one.name || wanted == one.program || wanted == slug_of(one.title);
  });
}

// By the client's own word first: variables are inherited by whatever an agent runs.
const Harness* harness_of_client(std::string_view client_name, Variables variable) {
  const Harness* named =
      first_harness([&](const Harness& one) { return client_name.starts_with(one.name); });
  return named ? named : first_harness([&](const Harness& one) {
    return one.marker_variable && !variable(one.marker_variable).empty();
  });
}

CallOrigin origin_of_call(const Json& meta) {
  CallOrigin origin;
  for (const Harness& harness : harnesses()) {
    if (harness.read_meta) harness.read_meta(meta, origin);
  }
  return origin;
}

std::vector<std::string> harness_names() {
  std::vector<std::string> names;
  for (const Harness& harness : harnesses()) names.emplace_back(harness.name);
  return names;
}

std::string harness_choices() {
  const std::vector<std::string> names = harness_names();
  return join(std::span(names).first(names.size() - 1), ", ") + " or " + names.back();
}

}  // namespace rollcall
