#include "analysis/campaign/placement.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <span>

namespace faultline::campaign {

Placement::Placement(const Shape& shape)
    : shape_(shape),
      seated_(shape.full_degree + 1),
      spares_(shape.full_degree + 1),
      seats_taken_(shape.replicas * shape.groups_in_a_replica),
      replicas_by_degree_(shape.full_degree + 1),
      teams_by_size_(shape.replicas_in_a_team + 1),
      replica_degrees_(shape.replicas, shape.full_degree),
      team_sizes_(shape.replicas / shape.replicas_in_a_team, shape.replicas_in_a_team) {
  teams_by_size_.back() = static_cast<int>(team_sizes_.size());
  replicas_by_degree_.back() = shape.replicas;
  for (int number = 0; number < shape.groups; ++number) {
    Group group{shape.full_degree, number < seats_taken_ ? number : kSpare};
    group.place = static_cast<int>(pool_of(group).size());
    pool_of(group).push_back(number);
    groups_.push_back(group);
    if (group.seat != kSpare) group_in_seat_.push_back(number);
  }
}

std::vector<int>& Placement::pool_of(const Group& group) {
  return (group.seat == kSpare ? spares_ : seated_)[group.degree];
}

void Placement::move(int number, int degree, int seat) {
  Group& group = groups_[number];
  std::vector<int>& old_pool = pool_of(group);
  old_pool[group.place] = old_pool.back();
  groups_[old_pool.back()].place = group.place;
  old_pool.pop_back();
  useless_groups_ += (degree == 0 ? 1 : 0) - (group.degree == 0 ? 1 : 0);
  seats_taken_ += (seat != kSpare ? 1 : 0) - (group.seat != kSpare ? 1 : 0);
  group = {degree, seat};
  group.place = static_cast<int>(pool_of(group).size());
  pool_of(group).push_back(number);
  moved_.push_back(number);
  if (shape_.packs || seat == kSpare) return;
  group_in_seat_[seat] = number;
  rate_replica(seat / shape_.groups_in_a_replica);
}

void Placement::set_degree(int group, int degree) {
  if (degree != groups_[group].degree) move(group, degree, groups_[group].seat);
}

void Placement::rate_replica(int replica) {
  const std::size_t size = shape_.groups_in_a_replica;
  const auto members = std::span(group_in_seat_).subspan(replica * size, size);
  const int lowest =
      degree(std::ranges::min(members, {}, std::bind_front(&Placement::degree, this)));
  const int before = std::exchange(replica_degrees_[replica], lowest);
  --replicas_by_degree_[before];
  ++replicas_by_degree_[lowest];
  if ((before == 0) == (lowest == 0)) return;
  moved_.insert(moved_.end(), members.begin(), members.end());
  int& team = team_sizes_[replica / shape_.replicas_in_a_team];
  --teams_by_size_[team];
  ++teams_by_size_[team += lowest == 0 ? -1 : 1];
}

int Placement::worst_seated() const {
  return std::ranges::find_if_not(seated_, &std::vector<int>::empty)->back();
}

int Placement::best_spare() const {
  return std::ranges::find_if_not(std::views::reverse(spares_), &std::vector<int>::empty)->back();
}

void Placement::settle() {
  if (shape_.packs) {
    const int size = shape_.groups_in_a_replica;
    const int seats = std::min((shape_.groups - useless_groups_) / size, shape_.replicas) * size;
    while (seats_taken_ > seats) move(worst_seated(), degree(worst_seated()), kSpare);
    while (seats_taken_ < seats) move(best_spare(), degree(best_spare()), 0);
  }
  while (seats_taken_ > 0 && seats_taken_ < shape_.groups) {
    const int spare = best_spare();
    const int seated = worst_seated();
    if (degree(spare) <= degree(seated)) break;
    move(spare, degree(spare), groups_[seated].seat);
    move(seated, degree(seated), kSpare);
  }
  if (shape_.packs) count_packed_replicas();
}

// Each replica has the degree of its first group, counted from the worst.
void Placement::count_packed_replicas() {
  const int size = shape_.groups_in_a_replica;
  int groups = 0;
  int replicas = 0;
  for (int degree = 1; degree <= shape_.full_degree; ++degree) {
    groups += static_cast<int>(seated_[degree].size());
    replicas += replicas_by_degree_[degree] = (groups + size - 1) / size - replicas;
  }
  replicas_by_degree_[0] = shape_.replicas - replicas;
  const int team = shape_.replicas_in_a_team;
  std::ranges::fill(teams_by_size_, 0);
  teams_by_size_[0] = (shape_.replicas - replicas) / team;
  teams_by_size_[team] = replicas / team;
  if (replicas % team > 0) teams_by_size_[replicas % team] = 1;
}

bool Placement::is_in_use(int group) const {
  const int seat = groups_[group].seat;
  return seat != kSpare &&
         (shape_.packs || replica_degrees_[seat / shape_.groups_in_a_replica] > 0);
}

}  // namespace faultline::campaign
