#pragma once

#include "net/api/operations/erase.h"
#include "net/engine/eraser.h"
#include "net/engine/writer.h"

namespace rollcall {

Status handle_erase(const Home& home, Writer& writer, Eraser& eraser, Worker& chores,
                    const api::EraseRequest& request, const Call& call);

}  // namespace rollcall
