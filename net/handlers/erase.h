#pragma once

#include "net/api/operations/erase.h"
#include "net/engine/eraser.h"
#include "net/engine/write_path.h"

namespace rollcall {

Status handle_erase(const Home& home, WritePath& writes, Eraser& eraser, Worker& chores,
                    const api::EraseRequest& request, const Call& call);

}  // namespace rollcall
