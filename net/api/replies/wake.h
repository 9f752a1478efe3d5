#pragma once

#include <array>
#include <string>

#include "core/json/codec.h"

namespace rollcall::api {

enum class Delivery { kImmediate, kNextTurn };
BOOST_DESCRIBE_ENUM(Delivery, kImmediate, kNextTurn)

struct WakeReply {
  Delivery delivery = Delivery::kNextTurn;
  std::string reason;
  Seq seq;

  static constexpr std::string_view kSchemaName = "Wake";
  static constexpr std::string_view kRequired = "delivery seq";
  static constexpr auto kNotes =
      std::to_array<FieldNote>({{"reason", "Why it was not immediate."}});
};
BOOST_DESCRIBE_STRUCT(WakeReply, (), (delivery, reason, seq))

}  // namespace rollcall::api
