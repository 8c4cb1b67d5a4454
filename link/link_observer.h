#pragma once

#include <algorithm>

#include "link/corrections.h"
#include "link/link_state.h"
#include "link/port.h"

namespace faultline::link {

// Is told what happens on a link, and returns nothing. A link moves the same flits at the same
// times with any observers or none.
class LinkObserver {
 public:
  struct End {
    int link;
    int end;
    const Port& port;
  };
  struct Arrival {
    const Frame& frame;
    const Reception& reception;
    const FrameDamage& damage;
    std::uint64_t number;  // How many frames this end has decoded before.
    Instant at;
  };

  virtual ~LinkObserver() = default;

  virtual bool watches(int /*link*/) const { return true; }
  // Otherwise it hears of no frame that is sent, and need not hear of one that arrives clean.
  bool follows_every_frame() const { return follows_every_frame_; }

  virtual void sent(const End& /*from*/, const Frame& /*frame*/, Instant /*start*/,
                    Instant /*done*/) {}
  // Before the port handles a frame, and after.
  virtual void arriving(const End& /*to*/, const Arrival& /*arrival*/) {}
  virtual void received(const End& /*to*/, const Arrival& /*arrival*/) {}
  // In place of those two, for frames that were skipped. None has a cause that is new to this end.
  virtual void corrected(const End& /*by*/, const Corrections& /*corrections*/) {}
  // The port had left service.
  virtual void flushed(const End& /*to*/, const Frame& /*frame*/, Instant /*at*/) {}
  virtual void acted(const End& /*by*/, const PortAction& /*action*/) {}
  virtual void replayed(const End& /*by*/, FlitNumber /*number*/) {}

  // The first of the two to leave service.
  virtual void retraining_started(const End& /*by*/, Instant /*at*/) {}
  virtual void pattern_arrived(const End& /*to*/, const TrainingSet& /*pattern*/) {}
  // With the state that it has led to, and before the ports go on.
  virtual void attempt_ended(const LinkStateMachine& /*link*/, Instant /*at*/) {}
  virtual void state_changed(int /*link*/, LinkState /*state*/, int /*lanes*/, Instant /*at*/) {}

 protected:
  bool follows_every_frame_ = true;
};

// The observers of one link.
class LinkObservers {
 public:
  void add(LinkObserver& observer) { all_.push_back(&observer); }

  template <typename... Parameters, typename... Arguments>
  void tell(void (LinkObserver::*what)(Parameters...), const Arguments&... arguments) const {
    for (LinkObserver* observer : all_) (observer->*what)(arguments...);
  }

  bool any_follows_every_frame() const {
    return std::ranges::any_of(all_, &LinkObserver::follows_every_frame);
  }

  template <typename... Parameters, typename... Arguments>
  void tell_followers(void (LinkObserver::*what)(Parameters...),
                      const Arguments&... arguments) const {
    for (LinkObserver* observer : all_) {
      if (observer->follows_every_frame()) (observer->*what)(arguments...);
    }
  }

 private:
  std::vector<LinkObserver*> all_;
};

}  // namespace faultline::link
