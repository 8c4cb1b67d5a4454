#include "switch/fair_share.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace faultline::nvswitch {
namespace {

// Links within this share of full count as full. It grows from round to round, which bounds them.
constexpr double kLeastSlack = 1e-9;
constexpr double kSlackGrowth = 2;
constexpr double kMostSlack = 0.01;

class Filling {
 public:
  Filling(const Routes& routes, Spreader& spreader, const Contention& given)
      : routes_(routes),
        spreader_(spreader),
        given_(given),
        rates_(given.owners),
        rises_(given.owners),
        limits_(given.owners, INFINITY),
        loads_(given.capacities.size()),
        is_blocked_(given.capacities.size()),
        verdicts_(routes.topology().nodes()) {
    for (const Stream& stream : given.streams) {
      if (stream.flits == 0 || !routes.reaches(stream.from, stream.to)) continue;
      rises_[stream.owner] = 1;
      // A port gives a destination no more of its slots than the routes say.
      double most = 0;
      for (const Hop& hop : routes.hops(stream.from, stream.to))
        most += given.capacities[hop.via.index()] * routes.share(hop.via, stream.to);
      limits_[stream.owner] = std::min(limits_[stream.owner], most / stream.flits);
    }
  }

  // The steering is against a spread with `plain_pull`.
  FairShares fill(std::span<const double> plain_pull) {
    if (std::ranges::count(given_.capacities, 0) > 0) stop_the_stalled();
    for (double slack = kLeastSlack; std::ranges::count(rises_, 1) > 0;
         slack = std::min(slack * kSlackGrowth, kMostSlack)) {
      raise(slack);
      while (push_back()) {
      }
    }
    std::vector<double> steering(loads_.size(), 1);
    for (const auto& [way, flits] : spreader_.spread(given_.streams, {plain_pull}, rates_).loads)
      steering[way] = loads_[way] / flits;
    return {rates_, steering};
  }

  // Turns down the pull of each port that is full while its GPU has others with room. Whether there
  // was any.
  bool spare_full_ports(std::vector<double>& pull) const {
    constexpr double kTurnDown = 0.3;
    const auto is_full = [&](LinkEnd port) {
      return loads_[port.index()] >= given_.capacities[port.index()] * (1 - kMostSlack);
    };
    bool has_any = false;
    for (int gpu = 0; gpu < routes_.topology().gpus(); ++gpu) {
      const std::vector<LinkEnd>& ports = routes_.topology().ports(gpu);
      if (std::ranges::all_of(ports, is_full)) continue;
      for (const LinkEnd port : ports) {
        if (!is_full(port) || loads_[port.index()] == 0) continue;
        pull[port.index()] *= kTurnDown;
        has_any = true;
      }
    }
    return has_any;
  }

 private:
  // Whether a node passes a test, for the destination in hand.
  struct Verdict {
    std::size_t run = 0;
    bool holds = false;
  };

  template <typename Visit>
  void for_each_rising(Visit visit) {
    for_each_destination(given_.streams, [&](std::span<const Stream> run) {
      ++run_;
      for (const Stream& stream : run) {
        if (rises_[stream.owner] > 0 && routes_.reaches(stream.from, stream.to)) visit(stream);
      }
    });
  }

  // Whether the test holds of the node's hops to any of the stream's destinations.
  template <typename Test>
  bool ask(int node, const Stream& stream, Test test) {
    Verdict& verdict = verdicts_[node];
    if (node == stream.to || verdict.run == run_) return node != stream.to && verdict.holds;
    const int parts = routes_.hops(node, stream.to).front().peer == stream.to ? stream.count : 1;
    bool holds = false;
    for (int part = 0; part < parts && !holds; ++part)
      holds = test(routes_.hops(node, stream.to + part), stream.to + part);
    verdict = {run_, holds};
    return holds;
  }

  bool meets_a_stall(int node, const Stream& stream) {
    return ask(node, stream, [&](std::span<const Hop> hops, int to) {
      return std::ranges::any_of(hops, [&](const Hop& hop) {
        return given_.capacities[hop.via.index()] == 0 ||
               (hop.peer != to && meets_a_stall(hop.peer, stream));
      });
    });
  }

  void stop_the_stalled() {
    for_each_rising([&](const Stream& stream) {
      if (meets_a_stall(stream.from, stream)) rises_[stream.owner] = 0;
    });
  }

  // Until a link is full, or an owner is at the limit of its window.
  void raise(double slack) {
    const LinkLoads slopes = spreader_.spread(given_.streams, {given_.pull, is_blocked_}, rises_);
    double step = INFINITY;
    for (const auto& [way, flits] : slopes.loads)
      step = std::min(step, (given_.capacities[way] - loads_[way]) / flits);
    for (std::size_t owner = 0; owner < rises_.size(); ++owner) {
      if (rises_[owner] > 0) step = std::min(step, limits_[owner] - level_);
    }
    level_ += step;
    for (const auto& [way, flits] : slopes.loads) {
      loads_[way] += step * flits;
      if (loads_[way] >= given_.capacities[way] * (1 - slack)) is_blocked_[way] = 1;
    }
    for (std::size_t owner = 0; owner < rises_.size(); ++owner) {
      if (rises_[owner] == 0) continue;
      rates_[owner] = level_;
      if (level_ >= limits_[owner] * (1 - slack)) rises_[owner] = 0;
    }
  }

  // From that node's own on.
  int queues_before_a_full_link(int node, int to) const {
    constexpr int kMostCounted = 8;
    int fewest = kMostCounted;
    for (const Hop& hop : routes_.hops(node, to))
      fewest = std::min<int>(fewest, is_blocked_[hop.via.index()]);
    return std::max(fewest, 1);
  }

  // An input's buffer serves all outputs, so flits that cannot go on hold up all behind them.
  bool is_stuck(int node, const Stream& stream) {
    return ask(node, stream, [&](std::span<const Hop> hops, int to) {
      bool has_a_way = false;
      for (const Hop& hop : hops) {
        char& is_blocked = is_blocked_[hop.via.index()];
        if (is_blocked == 0 && hop.peer != to && is_stuck(hop.peer, stream)) {
          is_blocked = static_cast<char>(1 + queues_before_a_full_link(hop.peer, stream.to));
          has_blocked_more_ = true;
        }
        has_a_way = has_a_way || is_blocked == 0;
      }
      return !has_a_way;
    });
  }

  // Whether it has blocked more ways, which may hold back yet more.
  bool push_back() {
    has_blocked_more_ = false;
    std::vector<int> stuck;
    for_each_rising([&](const Stream& stream) {
      is_stuck(stream.from, stream) ? stuck.push_back(stream.owner) : limit_by_window(stream);
    });
    for (const int owner : stuck) rises_[owner] = 0;
    return has_blocked_more_ && std::ranges::count(rises_, 1) > 0;
  }

  // A port that is only busy has no queue before it.
  void limit_by_window(const Stream& stream) {
    double all = 0;
    double least = INFINITY;
    for (const Hop& hop : routes_.hops(stream.from, stream.to)) {
      const std::size_t way = hop.via.index();
      all += hop.weight;
      if (is_blocked_[way] != 0 && loads_[way] < given_.capacities[way] * (1 - kMostSlack))
        least = std::min(least, hop.weight / std::max(is_blocked_[way] - 1, 1));
    }
    if (std::isinf(least)) return;
    double& limit = limits_[stream.owner];
    limit = std::min(limit, level_ * std::max(least / all * given_.window_in_queues, 1.0));
  }

  const Routes& routes_;
  Spreader& spreader_;
  const Contention& given_;
  double level_ = 0;
  std::vector<double> rates_;
  std::vector<double> rises_;  // 1 or 0.
  std::vector<double> limits_;
  std::vector<double> loads_;
  std::vector<char> is_blocked_;  // 1 if it is full, and one more for each queue up to one that is.
  bool has_blocked_more_ = false;
  std::vector<Verdict> verdicts_;
  std::size_t run_ = 0;
};

}  // namespace

FairShares share_fairly(const Routes& routes, Spreader& spreader, const Contention& contention) {
  return Filling(routes, spreader, contention).fill(contention.pull);
}

FairShares share_with_a_choice_of_ports(const Routes& routes, Spreader& spreader,
                                        Contention contention) {
  constexpr int kMostRounds = 6;
  constexpr double kLeastGain = 1.005;
  const auto total = [](const FairShares& shares) {
    return std::reduce(shares.rates.begin(), shares.rates.end());
  };
  std::vector<double> pull(contention.pull.begin(), contention.pull.end());
  const std::span<const double> plain = std::exchange(contention.pull, pull);
  std::optional<FairShares> best;
  for (int round = 0; round < kMostRounds; ++round) {
    Filling filling(routes, spreader, contention);
    FairShares shares = filling.fill(plain);
    if (best && total(shares) < total(*best) * kLeastGain) break;
    best = std::move(shares);
    if (!filling.spare_full_ports(pull)) break;
  }
  return *best;
}

}  // namespace faultline::nvswitch
