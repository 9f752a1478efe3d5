// Where programs take a secret, when no name says so.
#pragma once

#include <span>

#include "core/redaction/reading.h"

namespace rollcall::redaction {

enum class Slot {
  kFlag,          // -p X, -pX, --flag X, --flag=X
  kAttachedFlag,  // Only -pX: with a space, the program asks for the password
  kLeadingFlag,   // Only at the start, since another command follows
  kLoginFlag,     // -u user:X
  kCookieFlag,    // -b name=X
  kPassFlag,      // -passin pass:X
  kNamedFlag,     // --value X, if another word names a secret or X looks like one
  kPairs,         // name=X, if X looks like a secret
  kNext,          // The word after the subcommand
  kAfterName,     // The word after the one that follows the subcommand
  kLast,          // The last operand, given the flag if there is one
  kLogin,         // user/X@host
  kInput,         // Standard input, given one of the flags if there are any
  kOutput,        // What it prints, if that goes to a program that reads a secret
};

// Each text is a list.
struct Usage {
  Text programs;
  // All must be there, in this order. "a|b" is either.
  Text subcommand;
  Slot slot;
  Text flags;
};

// Empty for most words.
std::span<const Usage* const> usages_of(Text program);

}  // namespace rollcall::redaction
