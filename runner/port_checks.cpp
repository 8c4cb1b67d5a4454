#include "runner/port_checks.h"

#include "verify/device_port.h"

namespace faultline::runner {

PortChecks::PortChecks(const Scenario& scenario, Extensions& extensions,
                       std::function<void()> stop) {
  if (extensions.keeps_coverage)
    extensions.observers.push_back(&observer_.emplace(scenario.link.arq, scenario.topology.links(),
                                                      bool{extensions.device}, coverage_));
  if (!extensions.device) return;
  if (const auto reason = verify::why_no_device(scenario.link, scenario.fidelity))
    throw std::invalid_argument("a device cannot take part, since " + *reason);
  checker_.emplace(scenario.link, coverage_).on_violation = std::move(stop);
  extensions.replace_first_port = [this, link = scenario.link,
                                   device = extensions.device](std::unique_ptr<link::Port> model) {
    return verify::make_device_port(link, std::move(model), device, *checker_);
  };
}

void PortChecks::add_to(RunResult& result) {
  if (checker_) {
    result.has_device = true;
    result.violation = checker_->violation();
  } else {
    for (const observe::PortResult& port : result.ports) coverage_.add_counters(port.counters.own);
  }
  if (observer_) result.coverage = coverage_;
}

}  // namespace faultline::runner
