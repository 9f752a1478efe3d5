// Sealing a window, and proving its edges. The client fetches the events in between.
#pragma once

#include "net/api/operations/export.h"
#include "net/handlers/proofs.h"
#include "net/handlers/stamper.h"

namespace rollcall {

using WithSeal = std::function<void(const events::LogSealed&)>;
// Adds to a seal what its window is known to lack.
using CountUnrecorded = std::function<void(events::LogSealed, const WithSeal& then)>;

Status handle_export(const Proofs& proofs, Stamper& stamper,
                     const CountUnrecorded& count_unrecorded, const api::ExportRequest& request,
                     const Call& call);

}  // namespace rollcall
