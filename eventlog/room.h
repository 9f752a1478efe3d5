// Private to this folder: how much disk there is, and whether a job may take some of it.
#pragma once

#include "eventlog/database.h"

namespace rollcall {

std::optional<uint64_t> free_bytes_at(const LogOptions& options);
uint64_t spare_bytes_at(const LogOptions& options);
uint64_t stored_bytes_at(const LogOptions& options);
Status check_room_at(const LogOptions& options, std::string_view work, uint64_t bytes);

}  // namespace rollcall
