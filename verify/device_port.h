#pragma once

#include "link/port.h"
#include "verify/device_checker.h"

namespace faultline::verify {

// A port whose flits come from a device. The model's port runs beside it on the same inputs, and
// does what lies outside the replay rules: credits, receive buffers, counters and training. Once
// the device has broken a rule, the model's port carries on alone. The checker must outlive it.
std::unique_ptr<link::Port> make_device_port(const link::LinkConfig& config,
                                             std::unique_ptr<link::Port> model, Device device,
                                             DeviceChecker& checker);

}  // namespace faultline::verify
