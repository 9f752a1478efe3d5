#pragma once

#include <string>
#include <string_view>

namespace rollcall {

// One line of users' text, written so that Markdown makes no link, image, tag, emphasis or cell of
// any of it.
std::string escaped_for_markdown(std::string_view typed);

}  // namespace rollcall
