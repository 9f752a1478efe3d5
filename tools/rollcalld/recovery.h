// `rollcalld restore` and `rollcalld repair`. Each says on stdout what it did.
#pragma once

#include <functional>

#include "eventlog/log.h"
#include "net/host/config.h"

namespace rollcall {

// Fills an empty log from somewhere, and gives the origin that its events were signed under.
using LogSource = std::function<Result<std::string>(Log& empty)>;

// Into a home that has no log. Nothing is left there unless it succeeds.
Status restore(const Home& home, std::string_view host, std::string_view cause,
               const LogSource& source);
Status restore_backup(const Home& home, std::string_view host, const Home& backup);
Status restore_from_nats(const Home& home, const Config& config, const std::string& lost_host);

Status repair(const Home& home, std::string_view host);

}  // namespace rollcall
