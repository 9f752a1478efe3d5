// Lists and details, now or as of a past moment.
#pragma once

#include "net/api/operations/get_instance_details.h"
#include "net/engine/call.h"
#include "net/engine/hosts.h"
#include "projections/registry/listing.h"

namespace rollcall {

class Lists {
 public:
  Lists(const Hosts& hosts, Worker& chores) : hosts_(hosts), chores_(chores) {}

  Status handle(const ListRequest& request, const Call& call);

 private:
  std::string present_page(const Ledgers& ledgers, const ListRequest& request,
                           const ListCursor& cursor, const FirstOrder& order, Timestamp now) const;

  const Hosts& hosts_;
  Worker& chores_;
  // The order of the list that was paged through last, since it takes a fold to find.
  std::string order_key_;
  FirstOrder order_;
};

Status handle_details(const Hosts& hosts, Worker& chores, const api::DetailsRequest& request,
                      const Call& call);

// The one instance that a read means by `typed`: a prefix, a hash, or an archived instance's id.
Result<InstanceId> resolve_id(const Ledger& ledger, std::string_view typed,
                              std::string_view project, Timestamp now);

}  // namespace rollcall
