#pragma once

#include <map>

#include "analysis/campaign/config.h"
#include "core/random.h"

namespace faultline::campaign {

// Of one link, from the exact method.
struct LinkQuality {
  double share = 1;  // Of its flit slots, that carry new data while it is up.
  double retrainings_per_s = 0;
  bool fails_training = false;
  double corrections_per_s = 0;
  double replays_per_flit = 0;
  double losses_per_flit = 0;
  double escapes_per_flit = 0;  // At most.
};

// What one of its ports receives in a second.
struct PortCounts {
  double bits = 0;
  double wrong_bits = 0;
  double failed_codewords = 0;
  std::vector<double> codewords;  // By their bad symbols.
  double flits_in_a_replay = 0;
};

class QualityTable {
 public:
  explicit QualityTable(const Stack& stack) : stack_(stack) {}
  const LinkQuality& of(Grade grade, bool of_trunk = false) { return find(grade, of_trunk).first; }
  const PortCounts& counts(Grade grade, bool of_trunk) { return find(grade, of_trunk).second; }

 private:
  using Entry = std::pair<LinkQuality, PortCounts>;

  const Entry& find(Grade grade, bool of_trunk);

  Stack stack_;
  std::map<std::pair<Grade, bool>, Entry> known_;
};

// The share of its slots that carry new data, with its retrainings.
double share_over_time(const LinkQuality& quality, const Stack& stack);

Grade draw_grade(const Config& config, RandomStream& random);
// For each link of the cluster.
std::vector<Grade> draw_grades(const Config& config, int trial);

// What the channel does to all links together.
struct Background {
  Background(const Config& config, const Stack& stack, const std::vector<Grade>& grades,
             QualityTable& table, int trial);

  // The mean, over steps, of the most retrainings that any one domain has in a step.
  double worst_retrainings_in(Seconds step) const;

  // `sum` as a mean over the campaign, without the links that these outages take down.
  LinkQuality mean_over(const Config& config, const std::vector<Outage>& outages) const;

  // For each link. One that is down throughout has nothing.
  std::vector<const LinkQuality*> qualities;
  bool retrains;
  double retrain_s;
  LinkQuality sum;  // Over the links in service, but `share` is that of the worst in a rack.
  // Switches turn traffic from a slow link of a trunk to the others, so this is their mean.
  double trunk_share = 1;
  std::vector<double> worst_share_by_domain;
  std::vector<double> retrainings_by_domain_per_s;
  // Links that cannot come back, or that cannot retrain. None when they are too many to follow.
  std::optional<std::vector<Outage>> outages{std::in_place};

 private:
  void add_noise(int link, double weight, LinkQuality& to) const;
};

// Each new state of a domain takes routes of its own, and those cost more in a larger one.
double most_link_outages(const nvswitch::Topology& domain);

}  // namespace faultline::campaign
