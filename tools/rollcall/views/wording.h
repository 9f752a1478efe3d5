#pragma once

#include <string>

namespace rollcall {

// The API says "instance", and people say "conversation". This turns the API's descriptions and
// messages into theirs, and leaves names such as instance_id as they are.
std::string in_peoples_words(const std::string& text);

}  // namespace rollcall
