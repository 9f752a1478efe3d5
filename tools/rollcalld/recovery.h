// `rollcalld restore` and `rollcalld repair`. Each says on stdout what it did.
#pragma once

#include <functional>

#include "core/home/config.h"
#include "eventlog/log.h"

namespace rollcall {

// Both fill a home that has no log.
Status restore_backup(const Home& home, std::string_view host, const Home& backup);
Status restore_from_nats(const Home& home, const Config& config, const std::string& lost_host);

Status repair(const Home& home, std::string_view host);

}  // namespace rollcall
