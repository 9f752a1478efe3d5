// What a value looks like, wherever it stands.
#pragma once

#include "core/redaction/reading.h"

namespace rollcall::redaction {

// A switch, a permission or a range of versions.
bool is_setting(Text value);

// Whether it only points to a secret, or stands where one would: a variable, a placeholder, a
// path or a setting.
bool is_stand_in(Text value);

// Made of words, as a name in a program is.
bool is_wordy(Text value);

// A call, an index, a member or a generic type.
bool is_expression(Text value);

// A word that prose is full of.
bool is_common_word(Text word);

// Several words that read as prose.
bool is_message(Text value);

// Long and patternless, as if a machine had made it.
bool is_random(Text value);

// Random, in both cases and digits, which sets it apart from hashes and most ids.
bool is_key_like(Text value);

// Unlike anything else in a sentence, as passwords are.
bool is_password_like(Text value);

// With a capital, a digit and a sign, as the rules for passwords demand.
bool is_strong_password(Text value);

}  // namespace rollcall::redaction
