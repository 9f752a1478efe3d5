// Finding and listing instances. Every result has a total order.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "projections/registry/list_cursor.h"
#include "projections/registry/registry.h"

namespace rollcall {

using Instances = std::vector<const Instance*>;

Instances pointers_to(auto&& instances) {
  Instances pointers;
  for (const Instance& instance : instances) pointers.push_back(&instance);
  return pointers;
}

// By project, then newest heartbeat first, then id.
void sort_for_listing(Instances& instances);

struct ListRequest {
  std::string project;
  bool active_only = false;
  std::optional<int64_t> closed_limit;
  std::optional<InstanceStatus> status;
  std::optional<InstanceState> state;
  std::optional<ShownAs> shown_as;
  bool needs_you = false;
  std::optional<Need> need;
  std::string harness;
  std::optional<OneShots> one_shots;
  std::string tag;
  std::string parent_id;
  std::optional<Timestamp> as_of;
  std::string host;
  int64_t limit = 1000;
  std::string cursor;
};

// Each instance's last heartbeat when a list's first page was given, by id.
using FirstOrder = TextMap<Timestamp>;

// Instances that pass a list's filters, and are only counted.
struct Unlisted {
  int64_t on_later_pages = 0;  // All of these are closed.
  int64_t omitted = 0;         // Conversations past closed_limit.
  bool omitted_imported = false;
};

// The ids that more than one of these has.
std::set<std::string_view> shared_ids(const std::vector<const Registry*>& registries);

// Those of the settled that the reply may show, and those in `shared`, since one that is closed on
// a host may hide its earlier life on another. The rest stay packed, and are added to `unlisted`.
Instances settled_to_list(const Registry& registry, const ListRequest& request,
                          const std::set<std::string_view>& shared, Unlisted& unlisted);

// The reply to list_instances: the page after `cursor`, which names no instance for the first.
std::string list_reply(Instances candidates, const ListRequest& request, ListCursor cursor,
                       const FirstOrder& order, Timestamp now, const OwnPrices& prices,
                       Unlisted unlisted = {});

// Those whose id is `typed`, or else whose id or hash starts with it; in `project`, if one is
// given.
Instances matching_id(const Registry& registry, std::string_view typed,
                      std::string_view project = {});

// Those whose title has each of the words, in any letter case.
Instances matching_title(Instances candidates, std::string_view words);
// Those whose title is just these words, in any letter case.
Instances with_exact_title(Instances candidates, std::string_view words);
// For reads: by id or, failing that, by title, where those that are not closed come first, and then
// those with just that title.
Instances matching_hint(const Registry& registry, std::string_view hint, std::string_view project);

// The one match, or not_found, or `ambiguous` with the first few.
Result<const Instance*> only_match(Instances matches, std::string_view typed, Timestamp now);

}  // namespace rollcall
