#pragma once

#include <map>

#include "link/flit_codec.h"
#include "link/frame_format.h"
#include "link/link_config.h"
#include "link/port.h"
#include "switch/crossbar.h"

namespace faultline::models {

// The tables that all the links of a fabric share.
class LinkTables {
 public:
  LinkTables(const phy::PhyConfig& phy, const link::LinkConfig& link)
      : format(phy, link.flit_bytes),
        flits(std::make_shared<const link::FlitCodec>(link.flit_format())) {}

  const phy::LaneMap& lane_map(const std::vector<int>& lanes) {
    return maps_.try_emplace(lanes, format, lanes).first->second;
  }

  const link::FrameFormat format;
  const std::shared_ptr<const link::FlitCodec> flits;

 private:
  std::map<std::vector<int>, phy::LaneMap> maps_;
};

// What the modules of one link are built from.
struct LinkSetup {
  phy::PhyConfig phy;
  link::LinkConfig link;
  link::Fidelity fidelity = link::Fidelity::kFlit;
  std::uint64_t seed = 1;
  nvswitch::SwitchConfig switches;
  std::shared_ptr<LinkTables> tables = std::make_shared<LinkTables>(phy, link);
  link::ReplayBufferFactory make_replay_buffer = link::make_replay_buffer;
  link::PortReplacer replace_first_port;  // End 0 of link 0.

  // Within a fabric. The names key the random streams, in place of those of the modules.
  int number = 0;
  std::array<std::string, link::kEnds> port_names;
  Instant run_end = kNever;
};

}  // namespace faultline::models
