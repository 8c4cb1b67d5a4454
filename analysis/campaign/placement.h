#pragma once

#include <utility>
#include <vector>

namespace faultline::campaign {

// Which tensor-parallel groups make up the replicas. The best ones are seated, and the rest are
// spares. With packing, the seated ones are sorted by degree, so that the damaged ones share as few
// replicas as they can. Without it, a group keeps its seat until a better spare takes that.
//
// No call takes longer in a larger cluster.
class Placement {
 public:
  struct Shape {
    int groups;
    int replicas;
    int groups_in_a_replica;
    int full_degree;
    bool packs;
    // Above 1, so many replicas in a row make a team, whose size is the number of them that run.
    // Otherwise a replica is a team, and its degree is its size.
    int replicas_in_a_team = 1;
  };

  // All groups are whole at first.
  explicit Placement(const Shape& shape);

  // A group that is of no use has degree 0.
  void set_degree(int group, int degree);
  // After any such changes.
  void settle();

  int degree(int group) const { return groups_[group].degree; }
  bool is_in_use(int group) const;
  // How many have each degree. Those that cannot run have degree 0.
  const std::vector<int>& replicas_by_degree() const { return replicas_by_degree_; }
  const std::vector<int>& teams_by_size() const {
    return shape_.replicas_in_a_team > 1 ? teams_by_size_ : replicas_by_degree_;
  }
  // These two are for one that does not pack.
  int team_of(int group) const {
    return groups_[group].seat / shape_.groups_in_a_replica / shape_.replicas_in_a_team;
  }
  int size_of(int team) const {
    return shape_.replicas_in_a_team > 1 ? team_sizes_[team] : replica_degrees_[team];
  }
  // Since the last call: the groups that may have come into use, or gone out of it.
  std::vector<int> take_moved() { return std::exchange(moved_, {}); }

 private:
  static constexpr int kSpare = -1;

  struct Group {
    int degree;
    int seat;       // With packing, all that matters is whether it is kSpare.
    int place = 0;  // In its pool.
  };
  using Pools = std::vector<std::vector<int>>;  // By degree.

  std::vector<int>& pool_of(const Group& group);
  void move(int group, int degree, int seat);
  int worst_seated() const;
  int best_spare() const;
  void rate_replica(int replica);
  void count_packed_replicas();

  Shape shape_;
  std::vector<Group> groups_;
  Pools seated_;
  Pools spares_;
  int seats_taken_;
  int useless_groups_ = 0;
  std::vector<int> replicas_by_degree_;
  std::vector<int> teams_by_size_;
  std::vector<int> moved_;

  // Without packing.
  std::vector<int> group_in_seat_;
  std::vector<int> replica_degrees_;
  std::vector<int> team_sizes_;
};

}  // namespace faultline::campaign
