#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/error_rates.h"
#include "switch/link_designs.h"

namespace faultline::flow {

// What a link's channel does to it, with no fault.
struct Noise {
  std::array<double, link::kEnds> share{1, 1};  // Of its slots that carry new data, at full load.
  std::array<double, link::kEnds> raw_ber{};
  double retrainings_per_s = 0;  // Those that `share` leaves out.
};

// The noise of the channel at flow fidelity, from the exact method.
class Background {
 public:
  explicit Background(const nvswitch::LinkDesigns& links);

  // Why such links cannot run as flows for so long, if they cannot.
  static std::optional<std::string> find_obstacle(const nvswitch::LinkDesigns& links,
                                                  Duration duration);
  // What the noise may do in that time that flows leave out.
  std::vector<std::string> omissions(Duration duration) const;

  Noise noise(int link) const;
  const analysis::ErrorRates& rates(int link, int sender) const {
    return kinds_[kind_of_[link]][sender].rates;
  }

 private:
  struct Direction {
    analysis::ErrorRates rates;
    analysis::LinkFigures figures;
  };
  using Kind = std::array<Direction, link::kEnds>;

  double retrainings_per_s(int link) const;

  Duration retrain_time_;
  std::vector<Kind> kinds_;
  std::vector<std::size_t> kind_of_;  // By link.
};

}  // namespace faultline::flow
