#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>

#include "core/time.h"

namespace faultline {

// A fault's place in the ledger.
enum class FaultId : std::uint32_t {};
inline constexpr FaultId kBackground{0};

// One occurrence of a fault. Only observers see causes; the protocol never does.
struct Cause {
  FaultId fault = kBackground;
  Instant started = kStart;

  bool operator==(const Cause&) const = default;
};

// Holds each fault once, with its earliest occurrence, so that it stays small in a long run.
class CauseSet {
 public:
  CauseSet() = default;
  explicit CauseSet(const Cause& cause) { add(cause); }
  // No moves: they gain nothing at this size, and g++ 12 warns falsely about small_vector's.
  CauseSet(const CauseSet&) = default;
  CauseSet& operator=(const CauseSet&) = default;

  void add(const Cause& cause) {
    const auto known = std::ranges::find(causes_, cause.fault, &Cause::fault);
    if (known == causes_.end()) {
      causes_.push_back(cause);
    } else {
      known->started = std::min(known->started, cause.started);
    }
  }

  void add(const CauseSet& others) {
    for (const Cause& cause : others) add(cause);
  }

  // In place of any other occurrence of its fault.
  void replace(const Cause& cause) {
    remove(cause.fault);
    add(cause);
  }

  void remove(FaultId fault) {
    const auto known = std::ranges::find(causes_, fault, &Cause::fault);
    if (known != causes_.end()) causes_.erase(known);
  }

  void clear() { causes_.clear(); }
  bool empty() const { return causes_.empty(); }
  const Cause* begin() const { return causes_.data(); }
  const Cause* end() const { return causes_.data() + causes_.size(); }

 private:
  boost::container::small_vector<Cause, 2> causes_;
};

}  // namespace faultline
