// Any bytes are read as counters or as a failure trace, or are refused as bad input.

#include "core/ensure.h"
#include "harness/dumps/port_histograms.h"
#include "harness/input/text_file.h"
#include "harness/scenario/failure_trace.h"

namespace faultline::harness {
namespace {

const Place kFile("dump", Origin::kFile);

void read_counters(std::string_view bytes) try {
  for (const PortHistogram& port : histograms_of({read_dump(bytes, kFile)}, {}).ports) {
    int next = 0;
    for (const analysis::FecHistogram::Bin& bin : port.histogram.bins) {
      ensure(bin.first >= next && bin.last >= bin.first, "bins are in order, and apart");
      next = bin.last + 1;
    }
  }
} catch (const InputError&) {
  return;
}

void read_trace(std::string_view bytes) try {
  campaign::Config config{.domain = nvswitch::Topology::switched(8, std::array{2, 2}),
                          .domains = 32};
  read_failure_trace(to_plain_text(bytes, kFile), kFile, config);
  for (const campaign::Outage& outage : config.trace) {
    const auto& part = outage.part;
    ensure(LongDuration{} <= outage.from && outage.from < outage.to,
           "an outage starts, and then ends");
    ensure(part.number >= 0 && part.number < config.parts(part.kind), "its part exists");
  }
} catch (const InputError&) {
  return;
}

}  // namespace
}  // namespace faultline::harness

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  faultline::harness::read_counters(text);
  faultline::harness::read_trace(text);
  return 0;
}
