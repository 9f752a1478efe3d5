#pragma once

#include <stdexcept>

#include <fmt/core.h>

namespace rollcall {

// Throws at the first broken promise, so that a test can also show that one is noticed.
template <class... Args>
void promise(bool kept, fmt::format_string<Args...> broken, Args&&... args) {
  if (!kept) throw std::runtime_error(fmt::format(broken, std::forward<Args>(args)...));
}

}  // namespace rollcall
