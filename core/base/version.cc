#include "core/base/version.h"

namespace rollcall {

std::string_view version() { return ROLLCALL_VERSION; }

}  // namespace rollcall
