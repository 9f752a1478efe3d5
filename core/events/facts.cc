#include "core/events/facts.h"

namespace rollcall {
namespace {

// Calls `visit` with the pointers to each fact and to its change.
template <class Visit>
void for_each_fact(Visit visit) {
  namespace mp = boost::mp11;
  mp::mp_for_each<mp::mp_transform<std::pair, MembersOf<Facts>, MembersOf<FactChanges>>>(
      [&](auto members) { visit(members.first.pointer, members.second.pointer); });
}

}  // namespace

void note_changes(FactChanges& changes, const Facts& before, const Facts& after) {
  for_each_fact([&](auto fact, auto change) {
    if (before.*fact != after.*fact) (changes.*change).set(after.*fact);
  });
}

void apply_changes(Facts& facts, const FactChanges& changes) {
  for_each_fact([&](auto fact, auto change) {
    if ((changes.*change).made) facts.*fact = (changes.*change).value;
  });
}

std::string name_of(const User& user) {
  if (!user.uid) return {};
  return user.name.empty() ? fmt::format("uid {}", *user.uid)
                           : fmt::format("{} (uid {})", user.name, *user.uid);
}

}  // namespace rollcall
