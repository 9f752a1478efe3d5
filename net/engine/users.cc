#include "net/engine/users.h"

#include <array>

#include <pwd.h>

namespace rollcall {

User user_with_id(int64_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> texts{};
  getpwuid_r(static_cast<uid_t>(uid), &entry, texts.data(), texts.size(), &found);
  return {found ? found->pw_name : "", uid};
}

}  // namespace rollcall
