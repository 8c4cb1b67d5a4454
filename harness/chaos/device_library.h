#pragma once

#include <memory>
#include <string>

#include "harness/input/input_error.h"
#include "runner/scenario.h"
#include "verify/device_checker.h"

namespace faultline::harness {

// The shared library of --device. It stays loaded until the program ends.
class DeviceLibrary {
 public:
  explicit DeviceLibrary(std::string path);

  const std::string& path() const { return path_; }
  // Throws InputError if no device can take part in this scenario.
  void check(const runner::Scenario& scenario) const;
  verify::Device open() const;

 private:
  Place place() const { return {"--device " + path_, Origin::kOverride}; }

  std::string path_;
  decltype(faultline_device_open)* open_;
  decltype(faultline_device_step)* step_;
  decltype(faultline_device_close)* close_;
};

}  // namespace faultline::harness
