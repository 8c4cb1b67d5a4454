#include "harness/chaos/device_library.h"

#include <dlfcn.h>

#include <filesystem>

namespace faultline::harness {

DeviceLibrary::DeviceLibrary(std::string path) : path_(std::move(path)) {
  // A bare name would be looked for among the system's libraries.
  void* library = dlopen(std::filesystem::absolute(path_).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw InputError(place(), "cannot load it: " + printable(dlerror()));
  const auto find = [&]<typename Function>(Function*& function, const std::string& name) {
    function = reinterpret_cast<Function*>(dlsym(library, name.c_str()));
    if (function == nullptr)
      throw InputError(place(), "it lacks " + name + "; define the three of faultline/device.h");
  };
  find(open_, "faultline_device_open");
  find(step_, "faultline_device_step");
  find(close_, "faultline_device_close");
}

void DeviceLibrary::check(const runner::Scenario& scenario) const {
  if (const auto reason = verify::why_no_device(scenario.link, scenario.fidelity))
    throw InputError(place(), "a device cannot take part, since " + *reason);
}

verify::Device DeviceLibrary::open() const {
  return [device = std::shared_ptr<void>(open_(), close_), step = step_](
             const faultline_pins_in& in, faultline_pins_out& out) {
    return step(device.get(), &in, &out) == 0;
  };
}

}  // namespace faultline::harness
