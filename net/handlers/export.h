// Sealing a window, and proving its edges. The client fetches the events in between.
#pragma once

#include "net/api/operations/export.h"
#include "net/handlers/proofs.h"

namespace rollcall {

Status handle_export(const Proofs& proofs, const api::ExportRequest& request, const Call& call);

}  // namespace rollcall
