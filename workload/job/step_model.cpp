#include "workload/job/step_model.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "workload/job/shard_map.h"

namespace faultline::workload {
namespace {

bool communicates(const Chain& chain) {
  return !chain.collective.is_empty() || chain.outside > Duration{};
}

// Of those that only take time, the longest is enough.
void add_chain(Stage& stage, Chain chain) {
  if (!communicates(chain)) return;
  const auto is_idle = [](const Chain& one) { return one.collective.is_empty(); };
  const auto other = is_idle(chain) ? std::ranges::find_if(stage, is_idle) : stage.end();
  if (other == stage.end()) {
    stage.push_back(std::move(chain));
    return;
  }
  if (chain.outside > other->outside) std::swap(*other, chain);
  other->nics.insert(other->nics.end(), chain.nics.begin(), chain.nics.end());
  other->network = std::ranges::max(other->network, chain.network, {}, &NetworkTime::seconds);
}

int lowest_degree(std::span<const Replica> replicas) {
  int lowest = INT32_MAX;
  for (const Replica& replica : replicas | std::views::filter(&Replica::runs))
    lowest = std::min(lowest, replica.degree());
  return lowest;
}

std::vector<Work> works_of(const JobConfig& config, const ReplicaShape& shape) {
  return config.is_training ? std::vector{training_step(config, shape)}
                            : inference_round(config, shape);
}

// The like ranks of each pipeline stage.
std::vector<std::vector<int>> context_groups(const Replica& replica, std::size_t cp) {
  std::vector<std::vector<int>> groups;
  const int degree = replica.degree();
  for (std::size_t first = 0; first < replica.groups.size(); first += cp) {
    for (int rank = 0; rank < degree; ++rank) {
      std::vector<int>& gpus = groups.emplace_back();
      for (std::size_t at = first; at < first + cp; ++at) gpus.push_back(replica.groups[at][rank]);
    }
  }
  return groups;
}

std::vector<Transfer> to_next_stages(const Replica& replica, std::size_t cp, double bytes) {
  std::vector<Transfer> transfers;
  const int degree = replica.degree();
  for (std::size_t at = 0; at + cp < replica.groups.size(); ++at) {
    for (int rank = 0; rank < degree; ++rank)
      transfers.push_back({replica.groups[at][rank], replica.groups[at + cp][rank], bytes});
  }
  return transfers;
}

// Between ranks. The embeddings and the experts are cut like the feed-forward layer.
std::vector<Transfer> handovers_of(const JobConfig& config, int degree, int sync_degree) {
  const ModelShape& model = config.model;
  const double columns = model.ffn_parameters() + model.embedding_parameters() +
                         largest_share(model.experts.count, config.ep) * model.expert_parameters();
  std::vector<Transfer> transfers;
  for (const auto& [shards, parameters] :
       {std::pair{model.heads, model.attention_parameters()}, {model.ffn, columns}}) {
    const auto counts = ShardMap(shards, degree, sync_degree).handovers();
    for (int from = sync_degree; from < degree; ++from) {
      for (int to = 0; to < sync_degree; ++to)
        transfers.push_back(
            {from, to, kValueBytes * parameters / config.pp * counts[from][to] / shards});
    }
  }
  return transfers;
}

void finish_stage(Stage& stage, Purpose purpose, double compute, double window) {
  for (Chain& chain : stage) {
    chain.purpose = purpose;
    add_compute(chain, compute, window);
  }
}

double beside_of(const Program& program) {
  double seconds = 0;
  for (const Stage& stage : program)
    seconds += to_seconds(stage.front().beside) * static_cast<double>(stage.front().repeats);
  return seconds;
}

}  // namespace

ReplicaShape slowest_shape(const JobConfig& config, std::span<const Replica> team) {
  std::vector<ReplicaShape> shapes;
  for (std::size_t at = 0; at < team.size(); ++at) {
    if (team[at].runs()) shapes.push_back(shape_of(config, team, at));
  }
  return std::ranges::max(shapes, {}, [&](const ReplicaShape& shape) {
    return works_of(config, shape).front().compute;
  });
}

// Those that run in the simulated domain, and one of each shape from elsewhere.
StepModel::Teams StepModel::distinct_teams(std::span<const Replica> layout) const {
  Teams teams;
  std::set<ReplicaShape> elsewhere;
  for (std::size_t first = 0; first < layout.size(); first += config_.ep) {
    const auto team = expert_group(config_, layout, first);
    const std::vector<int> gpus = gpus_of(team);
    if (!gpus.empty() && (std::ranges::min(gpus) < config_.domain_gpus ||
                          elsewhere.insert(slowest_shape(config_, team)).second))
      teams.push_back(team);
  }
  return teams;
}

// A GPU gets tokens in proportion to the experts that it holds.
Stage StepModel::expert_exchange(std::span<const Replica> team, const Exchange& exchange) const {
  const int experts = config_.model.experts.count;
  Stage stage;
  for (int group = 0; group < config_.groups_in_a_replica(); ++group) {
    for (int rank = 0; rank < lowest_degree(team); ++rank) {
      std::vector<int> gpus;
      for (const Replica& replica : team | std::views::filter(&Replica::runs))
        gpus.push_back(replica.groups[group][rank]);
      const auto count = static_cast<int>(gpus.size());
      if (experts % count == 0 || std::ranges::max(gpus) >= config_.domain_gpus) {
        Exchange to_fullest = exchange;
        to_fullest.bytes *= 1.0 * largest_share(experts, count) * count / experts;
        add_chain(stage, chains_.among(to_fullest, gpus));
        continue;
      }
      std::vector<Transfer> transfers;
      for (int holder = 0; holder < count; ++holder) {
        const int held = experts / count + (holder < experts % count ? 1 : 0);
        for (const int from : gpus)
          transfers.push_back({from, gpus[holder], exchange.bytes * held / experts});
      }
      add_chain(stage, chains_.of_transfers(exchange, transfers));
    }
  }
  return stage;
}

Stage StepModel::exchange(std::span<const Replica> team, Purpose purpose,
                          const Exchange& exchange) const {
  if (exchange.repeats == 0) return {};
  if (purpose == Purpose::kExperts) return expert_exchange(team, exchange);
  Stage stage;
  for (const Replica& replica : team | std::views::filter(&Replica::runs)) {
    if (purpose == Purpose::kPipeline) {
      add_chain(stage, chains_.of_transfers(exchange,
                                            to_next_stages(replica, config_.cp, exchange.bytes)));
      continue;
    }
    for (const std::vector<int>& gpus :
         purpose == Purpose::kTensor ? replica.groups : context_groups(replica, config_.cp))
      add_chain(stage, chains_.among(exchange, gpus));
  }
  return stage;
}

// One stage for each of kOwnPurposes. `hidden` seconds of the compute are left to later stages.
Program StepModel::own_part(std::span<const Replica> team, std::size_t part, double hidden) const {
  ReplicaShape shape = slowest_shape(config_, team);
  const Work slowest = works_of(config_, shape)[part];
  Program program(1);
  for (const Purpose purpose : std::span(kOwnPurposes).subspan(1)) {
    Stage& stage = program.emplace_back(exchange(team, purpose, slowest.exchanges[purpose]));
    if (stage.empty()) continue;
    const double window = std::clamp(slowest.compute - hidden, 0.0, slowest.windows[purpose]);
    finish_stage(stage, purpose, 0, window);
    hidden += window;
  }
  // The rest goes with the tensor-parallel traffic. The slowest group sets the pace.
  std::map<std::size_t, Stage> by_degree;
  std::map<std::size_t, Work> works;
  for (const Replica& replica : team) {
    for (const std::vector<int>& group : replica.groups) {
      shape.degree = static_cast<int>(group.size());
      if (!works.contains(group.size())) works[group.size()] = works_of(config_, shape)[part];
      add_chain(by_degree[group.size()],
                chains_.among(works[group.size()].exchanges[Purpose::kTensor], group));
    }
  }
  for (auto& [degree, stage] : by_degree) {
    if (stage.empty()) stage.emplace_back();
    const double left = std::max(works[degree].compute - hidden, 0.0);
    finish_stage(stage, Purpose::kTensor, left,
                 std::min(left, works[degree].windows[Purpose::kTensor]));
    for (Chain& chain : stage) chain.compute = std::max(chain.compute, kShortestTime);
    std::ranges::move(stage, std::back_inserter(program.front()));
  }
  return program;
}

Program StepModel::step(std::span<const Replica> layout) const {
  const Teams teams = distinct_teams(layout);
  if (teams.empty()) return {};
  const Program sync = config_.is_training ? gradient_sync(layout, teams) : Program{};

  const std::size_t parts = works_of(config_, full_shape(config_)).size();
  Program program(parts * kOwnPurposes.size());
  for (std::size_t team = 0; team < teams.size(); ++team) {
    auto stage = program.begin();
    for (std::size_t part = 0; part < parts; ++part) {
      for (Stage& own : own_part(teams[team], part, beside_of(sync))) {
        for (Chain& chain : own) chain.team = static_cast<int>(team);
        std::ranges::move(own, std::back_inserter(*stage++));
      }
    }
  }
  std::erase_if(program, [](const Stage& stage) { return stage.empty(); });
  program.insert(program.end(), sync.begin(), sync.end());
  return program;
}

// Like ranks of all replicas sum their gradients. Those of an expert have one copy in each group.
Stage StepModel::gradient_sum(std::span<const Replica> layout, bool of_experts) const {
  const int degree = lowest_degree(layout);
  const std::size_t stride = of_experts ? config_.ep : 1;
  double parameters = 0;
  for (std::size_t at = 0; at < layout.size(); ++at) {
    if (!layout[at].runs()) continue;
    const GpuShare gpu(config_, {degree, 1, 1, shape_of(config_, layout, at).expert_replicas});
    // Without expert groups every replica has all experts, and they go with the other weights.
    const double dense = gpu.dense_in_a_stage() + (config_.ep == 1 ? gpu.experts_in_a_stage() : 0);
    parameters = std::max(parameters, of_experts ? gpu.experts_in_a_stage() : dense);
  }
  Stage stage;
  for (std::size_t first = 0; first < stride && parameters > 0; ++first) {
    for (int place = 0; place < config_.pp * degree; ++place) {
      std::vector<int> gpus;
      for (std::size_t at = first; at < layout.size(); at += stride) {
        for (int part = 0; part < config_.cp && layout[at].runs(); ++part)
          gpus.push_back(layout[at].groups[place / degree * config_.cp + part][place % degree]);
      }
      add_chain(stage, chains_.among(gradient_exchange(config_, parameters), gpus));
    }
  }
  return stage;
}

Program StepModel::gradient_sync(std::span<const Replica> layout, const Teams& teams) const {
  Work slowest;
  Stage gather;
  Stage scatter;
  const int degree = lowest_degree(layout);
  for (const auto& team : teams) {
    slowest = std::ranges::max(slowest, training_step(config_, slowest_shape(config_, team)), {},
                               &Work::compute);
    for (const Replica& replica : team) {
      for (const std::vector<int>& group : replica.groups) {
        add_chain(gather, handover(group, degree, false));
        add_chain(scatter, handover(group, degree, true));
      }
    }
  }
  Stage dense = gradient_sum(layout, false);
  Stage experts = config_.ep > 1 ? gradient_sum(layout, true) : Stage{};
  if (dense.empty()) return {};
  const auto need = [&](const Stage& stage) {
    return stage.empty() ? 0
                         : stage.front().seconds_after(tuner_.seconds(stage.front().collective));
  };
  const double share = need(dense) / (need(dense) + need(experts));
  finish_stage(dense, Purpose::kGradients, 0, share * slowest.windows[Purpose::kGradients]);
  finish_stage(experts, Purpose::kGradients, 0, (1 - share) * slowest.windows[Purpose::kGradients]);
  for (Stage* stage : {&gather, &scatter})
    finish_stage(*stage, Purpose::kResharding, 0, slowest.windows[Purpose::kResharding] / 2);
  Program program{gather, dense, experts, scatter};
  std::erase_if(program, [](const Stage& stage) { return stage.empty(); });
  return program;
}

Chain StepModel::handover(const std::vector<int>& group, int sync_degree, bool is_back) const {
  const auto degree = static_cast<int>(group.size());
  if (degree == sync_degree) return {};
  const auto [entry, is_new] = handovers_.try_emplace({degree, sync_degree});
  if (is_new) entry->second = handovers_of(config_, degree, sync_degree);
  std::vector<Transfer> transfers;
  for (const auto& [from, to, bytes] : entry->second)
    transfers.push_back({group[is_back ? to : from], group[is_back ? from : to], bytes});
  return chains_.of_transfers({.repeats = 1}, transfers);
}

Program StepModel::fetch(std::span<const Replica> before, const std::vector<bool>& has_weights,
                         const std::vector<std::vector<int>>& donors,
                         std::span<const Replica> next) const {
  const ModelShape& model = config_.model;
  const double experts = model.experts.count * model.expert_parameters();
  const auto bytes_in = [&](std::span<const Replica> layout, std::size_t replica, std::size_t at) {
    const int sharers = shape_of(config_, layout, replica).expert_replicas;
    return config_.bytes_per_parameter * (model.parameters() - experts + experts / sharers) /
           config_.pp / static_cast<double>(layout[replica].groups[at].size());
  };
  std::vector<Transfer> transfers;
  for (std::size_t replica = 0; replica < next.size(); ++replica) {
    for (std::size_t at = 0; at < next[replica].groups.size(); ++at) {
      const std::vector<int>& group = next[replica].groups[at];
      for (std::size_t rank = 0; rank < group.size(); ++rank) {
        const bool keeps = has_weights[group[rank]] && before[replica].runs() &&
                           std::ranges::count(before[replica].groups[at], group[rank]) > 0;
        const double lacks =
            bytes_in(next, replica, at) - (keeps ? bytes_in(before, replica, at) : 0);
        const std::size_t donor = (replica % config_.ep * group.size() + rank) % donors[at].size();
        if (lacks > 0) transfers.push_back({donors[at][donor], group[rank], lacks});
      }
    }
  }
  return {{chains_.of_transfers({.repeats = 1}, transfers)}};
}

}  // namespace faultline::workload
