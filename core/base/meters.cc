#include "core/base/meters.h"

#include <algorithm>

namespace rollcall {

void Counter::add(std::string_view label) {
  ++counts[static_cast<size_t>(std::find(labels.begin(), labels.end() - 1, label) -
                               labels.begin())];
}

void Histogram::add(double value) {
  ++counts[static_cast<size_t>(std::ranges::lower_bound(bounds, value) - bounds.begin())];
  sum += value;
}

}  // namespace rollcall
