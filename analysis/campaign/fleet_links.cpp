#include "analysis/campaign/fleet_links.h"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <numeric>

#include "analysis/design.h"
#include "analysis/exact.h"
#include "analysis/link_figures.h"
#include "core/cancellation.h"
#include "core/ensure.h"
#include "core/random.h"
#include "core/statistics.h"
#include "link/link_timing.h"

namespace faultline::campaign {
namespace {

double codewords_in_a_second(const analysis::LinkDesign& design, const link::FrameFormat& format) {
  return format.codewords /
         to_seconds(link::LinkTiming(design.phy, format, design.phy.lanes).frame);
}

PortCounts counts_of(const analysis::LinkDesign& design, const analysis::ErrorRates& rates) {
  const link::FrameFormat format(design.phy, design.link.flit_bytes);
  const double codewords = codewords_in_a_second(design, format);
  const auto& form = design.link.arq.kind->closed_form;
  PortCounts counts{.bits = codewords * format.codeword_symbols * format.symbol_bits,
                    .failed_codewords = codewords * rates.codeword.estimate.value,
                    .flits_in_a_replay = 1};
  counts.wrong_bits = counts.bits * rates.raw_ber.estimate.value;
  for (const double share : rates.histogram) counts.codewords.push_back(codewords * share);
  if (form && form->resends == link::ArqClosedForm::Resends::kAllFromTheLoss)
    counts.flits_in_a_replay = static_cast<double>(
        link::LinkTiming(design.phy, format, design.phy.lanes).round_trip_flits + format.flits);
  return counts;
}

LinkQuality quality_of(const analysis::LinkDesign& design, const analysis::ErrorRates& rates) {
  const analysis::LinkFigures figures =
      analysis::link_figures(rates, analysis::rates_back(rates, design), design);
  ensure(figures.utilization.is_known(), "the closed forms hold for every link of the fleet");
  const link::FrameFormat format(design.phy, design.link.flit_bytes);
  const double codewords_per_s = codewords_in_a_second(design, format);
  const double between = figures.mean_time_between_retrainings_s.estimate.value;
  const double retrainings = between > 0 && between < analysis::kLongest ? 1 / between : 0;
  const double in_service = std::max(1 - retrainings * to_seconds(design.link.retrain_time), 1e-9);
  const double corrected = rates.histogram.empty() ? 0
                                                   : std::accumulate(rates.histogram.begin() + 1,
                                                                     rates.histogram.end(), 0.0);
  return {.share = std::clamp(figures.utilization.estimate.value / in_service, 1e-9, 1.0),
          .retrainings_per_s = retrainings / in_service,
          .fails_training = rates.raw_ber.estimate.value > design.link.lane_ber_limit,
          .corrections_per_s = link::kEnds * codewords_per_s * corrected,
          .replays_per_flit = figures.replay_probability.estimate.value,
          .losses_per_flit = !design.link.arq.kind->replays ? rates.discard.estimate.value : 0,
          .escapes_per_flit = rates.undetected.estimate.high};
}

}  // namespace

const QualityTable::Entry& QualityTable::find(Grade grade, bool of_trunk) {
  if (const auto found = known_.find({grade, of_trunk}); found != known_.end())
    return found->second;
  analysis::LinkDesign design = stack_.design(of_trunk);
  if (grade == kFlawless) {
    design.phy.remove_noise();
  } else if (grade != 0) {
    design.phy = analysis::with_more_errors(design.phy, std::pow(10, grade * kDecadesInAGrade));
  }
  const analysis::ErrorRates rates =
      analysis::exact_rates({design.phy, design.link.flit_bytes}, design);
  return known_[{grade, of_trunk}] = {quality_of(design, rates), counts_of(design, rates)};
}

double share_over_time(const LinkQuality& quality, const Stack& stack) {
  return quality.share / (1 + quality.retrainings_per_s * to_seconds(stack.link.link.retrain_time));
}

Grade draw_grade(const Config& config, RandomStream& random) {
  if (config.ber_spread_decades == 0) return 0;
  boost::random::normal_distribution<double> normal(0,
                                                    config.ber_spread_decades / kDecadesInAGrade);
  double drawn = normal(random);
  while (drawn * kDecadesInAGrade > config.ber_cutoff_decades) drawn = normal(random);
  return static_cast<Grade>(std::lround(drawn));
}

std::vector<Grade> draw_grades(const Config& config, int trial) {
  std::vector<Grade> grades(static_cast<std::size_t>(config.parts(Part::kLink)));
  if (config.ber_spread_decades == 0) return grades;
  RandomStream random(config.seed, "link quality", trial);
  for (Grade& grade : grades) {
    stop_if_cancelled();
    grade = draw_grade(config, random);
  }
  return grades;
}

double most_link_outages(const nvswitch::Topology& domain) {
  return std::min(2e10 / domain.gpus() / domain.links(), 2e6);
}

Background::Background(const Config& config, const Stack& stack, const std::vector<Grade>& grades,
                       QualityTable& table, int trial)
    : qualities(grades.size()),
      retrains(stack.retrains),
      retrain_s(to_seconds(stack.link.link.retrain_time)),
      worst_share_by_domain(config.domains, table.of(kFlawless).share),
      retrainings_by_domain_per_s(config.domains) {
  const auto [best, worst] = std::ranges::minmax(grades);
  std::vector<const LinkQuality*> by_grade(2 * static_cast<std::size_t>(worst - best + 1));
  RandomStream random(config.seed, "retrainings", trial);
  const double most_resets = most_link_outages(config.domain) / 10;
  double resets = 0;
  double trunk_links = 0;
  double trunk_shares = 0;
  for (int link = 0; link < std::ssize(grades); ++link) {
    const bool is_trunk = stack.trunk && config.is_trunk(link);
    const LinkQuality*& known = by_grade[2 * (grades[link] - best) + (is_trunk ? 1 : 0)];
    if (known == nullptr) known = &table.of(grades[link], is_trunk);
    const LinkQuality& quality = *known;
    const double rate = quality.retrainings_per_s;
    const PartId part{Part::kLink, link};
    // Its first retraining comes soon, and is its last.
    if (quality.fails_training && rate * Seconds(config.duration).count() > 1) {
      outages->push_back({LongDuration{-1}, config.duration, part});
      continue;
    }
    if (is_trunk) {
      ++trunk_links;
      trunk_shares += quality.share;
    } else {
      double& in_domain = worst_share_by_domain[link / config.domain.links()];
      in_domain = std::min(in_domain, quality.share);
    }
    qualities[link] = &quality;
    add_noise(link, 1, sum);
    if (stack.retrains && !quality.fails_training) {
      retrainings_by_domain_per_s[link / config.domain.links()] += rate;
      continue;
    }
    // One that cannot pass training does not come back from its first.
    const LongDuration down_for = quality.fails_training ? config.duration : config.reset_time;
    for (Seconds at{}; rate > 0 && (stack.retrains || resets <= most_resets);
         at += down_for, ++resets) {
      at += Seconds(random.exponential() / rate);
      if (at >= config.duration) break;
      const auto from = std::chrono::floor<LongDuration>(at);
      outages->push_back({from, from + down_for, part});
    }
  }
  sum.share = std::ranges::min(worst_share_by_domain);
  if (trunk_links > 0) trunk_share = trunk_shares / trunk_links;
  if (resets > most_resets && !stack.retrains) outages.reset();
}

void Background::add_noise(int link, double weight, LinkQuality& to) const {
  const LinkQuality* quality = qualities[link];
  if (quality == nullptr) return;
  to.corrections_per_s += weight * quality->corrections_per_s;
  to.replays_per_flit += weight * quality->replays_per_flit;
  to.losses_per_flit += weight * quality->losses_per_flit;
  to.escapes_per_flit += weight * quality->escapes_per_flit;
  const double rate = retrains && !quality->fails_training ? quality->retrainings_per_s : 0;
  to.retrainings_per_s += weight * rate / (1 + rate * retrain_s);
}

LinkQuality Background::mean_over(const Config& config, const std::vector<Outage>& all) const {
  if (sum.corrections_per_s + sum.replays_per_flit + sum.escapes_per_flit == 0) return sum;
  const nvswitch::Topology& domain = config.domain;
  std::vector<Outage> in_order = all;
  std::ranges::sort(in_order);
  std::vector<LongDuration> down_until(qualities.size());
  std::vector<LongDuration> down_for(qualities.size());
  for (const Outage& outage : in_order) {
    stop_if_cancelled();
    if (outage.manner != Outage::Manner::kBroken) continue;
    const LongDuration end = std::min(outage.to, config.duration);
    const auto take_down = [&](int link) {
      down_for[link] += std::max(end - std::max(outage.from, down_until[link]), LongDuration{});
      down_until[link] = std::max(down_until[link], end);
    };
    std::ranges::for_each(config.links_of(outage.part), take_down);
    for (const auto [kind, gpu] : config.pieces_of(outage.part)) {
      if (kind != Part::kGpu) continue;
      for (const nvswitch::LinkEnd port : domain.ports(gpu))
        take_down(config.domain_of(outage.part) * domain.links() + port.link);
    }
  }
  LinkQuality mean{.share = sum.share};
  for (int link = 0; link < std::ssize(qualities); ++link)
    add_noise(link, 1 - Seconds(down_for[link]) / config.duration, mean);
  return mean;
}

// The mean of a count is the sum, over k, of the chances that it is above k.
double Background::worst_retrainings_in(Seconds step) const {
  constexpr double kRatioOfLikeMeans = 1.01;
  constexpr double kDeviations = 8;
  std::map<long, std::pair<double, double>> alike;  // The domains, and the sum of their means.
  double total = 0;
  for (const double rate : retrainings_by_domain_per_s) {
    const double mean = rate * step.count();
    total += mean;
    if (mean == 0) continue;
    auto& [domains, means] = alike[std::lround(std::log(mean) / std::log(kRatioOfLikeMeans))];
    ++domains;
    means += mean;
  }
  if (total < 1e-6) return total;
  const double top = alike.rbegin()->second.second / alike.rbegin()->second.first;
  if (top > 1e6) return top;
  const double reach = kDeviations * (std::sqrt(top) + 2);
  const double stride = std::ceil(reach / 64);
  const double first = std::floor(std::max(top - reach, 0.0));
  double expected = first;
  for (double k = first + (stride - 1) / 2; k < top + reach; k += stride) {
    double log_none_above = 0;
    for (const auto& [unused, like] : alike) {
      const double above = lower_gamma(k + 1, like.second / like.first);
      log_none_above += like.first * std::log1p(-above);
    }
    expected -= stride * std::expm1(log_none_above);
  }
  return expected;
}

}  // namespace faultline::campaign
