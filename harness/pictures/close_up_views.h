#pragma once

#include "harness/pictures/close_up.h"
#include "harness/text/summary.h"

namespace faultline::harness {

// Its map of errors and its ladder, drawn in text of this width.
void add_drawings(const CloseUp& close_up, const nvswitch::Topology& topology, int width,
                  Summary& summary);
// The same for a page to draw. It is null if there is neither.
Json close_up_json(const CloseUp& close_up, const nvswitch::Topology& topology);

}  // namespace faultline::harness
