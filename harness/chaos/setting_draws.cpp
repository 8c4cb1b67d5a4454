#include <fmt/core.h>

#include <bit>

#include <ranges>
#include "harness/chaos/draws.h"

namespace faultline::harness {
namespace {

using namespace std::chrono_literals;

class SettingDraws {
 public:
  SettingDraws(const link::Protocol* protocol, bool has_racks, Dice& dice)
      : protocol_(protocol), has_racks_(has_racks), dice_(dice) {}

  void link(bool is_fabric) {
    const int lanes = dice_.pick({1, 2, 2, 4});
    set("phy.lanes", lanes);
    sometimes(0.3, "phy.spare_lanes", dice_.between(1, 2));
    sometimes(0.3, "link.min_lanes", dice_.between(1, lanes));
    sometimes(0.5, "phy.delay", dice_.time(1ns, is_fabric ? 50ns : 300ns));
    sometimes(0.2, "phy.serdes_latency", "0ns");
    sometimes(0.1, "phy.lane_overrides",
              fmt::format("[{{lane: 0, skew: {}}}]", dice_.time(1ns, 30ns)));
    if (protocol_ == nullptr) {
      code_and_channel();
      replay();
      header();
    } else {
      published();
    }
    sometimes(0.4, "link.virtual_channels", dice_.pick({2, 3, 8}));
    sometimes(is_fabric ? 1 : 0.5, "link.credit_flits", dice_.pick({1, 2, 3, 8, 30, 64}));
    sometimes(0.3, "link.credit_refresh", dice_.time(20ns, 2us));
    // A published protocol leaves a dead lane to its PHY.
    sometimes(
        0.4, "link.bad_blocks",
        dice_.pick({protocol_ == nullptr ? "none" : "{limit: 3, window: 3}",
                    "{limit: 1, window: 1}", "{limit: 3, window: 8}", "{limit: 16, window: 16}"}));
    set("link.retrain_time", dice_.time(300ns, 3us));
    sometimes(0.4, "link.retrain_attempts", dice_.between(2, 3));
    sometimes(is_fabric ? 0 : 0.02, "fidelity", "bit");
  }

  void topology() {
    const int gpus = dice_.pick({2, 3, 4, 4});
    const int parallel = dice_.between(1, 2);
    if (dice_.chance(0.2)) {
      set("topology", fmt::format("{{kind: mesh, gpus: {}, links_per_pair: {}}}", gpus,
                                  gpus == 2 ? 2 : parallel));
    } else if (dice_.chance(0.15)) {
      set("topology",
          "{kind: links, gpus: 3, switches: 3, links: [{from: gpu0, to: switch0, count: 2}, {from: "
          "gpu1, to: switch0}, "
          "{from: switch0, to: switch1, count: 2}, {from: gpu2, to: switch1}, {from: gpu0, to: "
          "switch2}, "
          "{from: gpu1, to: switch2}, {from: gpu2, to: switch2}]}");
    } else {
      const int switches = dice_.between(1, 3);
      set("topology",
          fmt::format("{{kind: switched, gpus: {}, switches: {}, links_per_switch: {}}}", gpus,
                      switches, switches == 3 ? 1 : parallel));
    }
  }

  void racks() {
    set("topology", fmt::format("{{kind: two_level, rack_gpus: {}, switches: {}, node_gpus: 2}}",
                                dice_.pick({"[2, 2]", "[2, 1]", "[2, 1, 1]", "[2, 2, 2]"}),
                                dice_.between(1, 2)));
    set("topology.oversubscription", dice_.between(1, 2));
    sometimes(0.4, "topology.spines", 2);
    sometimes(0.2, "topology.tray_switches", 2);
  }

  void trunk() {
    set("trunk.delay", dice_.time(1ns, 100ns));
    if (protocol_ != nullptr) return;
    sometimes(0.15, "trunk.lanes", dice_.between(1, 2));
    if (!dice_.chance(0.25)) return;
    set("trunk.fec",
        fmt::format("{{n: 544, k: 514, symbol_bits: 10, interleave: {}}}", dice_.pick({1, 4})));
    if (!dice_.chance(0.3)) return;
    has_inner_code_ = true;
    set("trunk.inner", "{code: hamming_128_120, decoding: hard}");
  }

  void switches() {
    sometimes(0.25, "switch.queueing", "fifo");
    sometimes(0.3, "switch.iterations", 1);
    sometimes(0.3, "switch.speedup", dice_.between(1, 3));
    set("switch.buffer_flits", dice_.pick({1, 2, 8, 32}));
  }

  void fabric() {
    sometimes(0.15, "fabric.reroute", "false");
    set("fabric.reaction_time", dice_.time(1ns, 4us));
    sometimes(0.5, "fabric.flap_limit", dice_.between(1, 2));
    set("fabric.hold_down", dice_.time(100ns, 5us));
  }

  void workload(bool is_fabric) {
    if (is_fabric && dice_.chance(0.25)) {
      job();
    } else if (is_fabric && dice_.chance(0.35)) {
      set("workload.kind", "collective");
      set("workload.operation",
          dice_.pick({"all_reduce", "all_reduce", "reduce_scatter", "all_gather", "all_to_all"}));
      sometimes(0.7, "workload.algorithm", dice_.pick({"direct", "in_switch", "in_switch"}));
      set("workload.bytes", dice_.pick({"64kB", "300kB", "1MB"}));
    } else {
      set("workload.pattern",
          is_fabric ? dice_.pick({"uniform", "uniform", "permutation", "incast", "stream"})
                    : dice_.pick({"stream", "uniform"}));
      sometimes(0.5, "workload.load", dice_.pick({0.02, 0.3, 0.9}));
      sometimes(0.2, "workload.drain", dice_.pick({0.2, 0.7}));
      sometimes(0.25, "workload.flits", std::llround(dice_.spread(1, 500)));
      sometimes(is_fabric ? 0.2 : 0, "workload.packet_flits", 5);
    }
  }

  std::vector<Override> settings;

 private:
  template <typename Value>
  void set(const char* path, const Value& value) {
    settings.push_back(drawn_setting(fmt::format("{}={}", path, value)));
  }

  template <typename Value>
  void sometimes(double probability, const char* path, const Value& value) {
    if (dice_.chance(probability)) set(path, value);
  }

  void code_and_channel() {
    struct Code {
      const char* yaml;
      double noisy_ber;  // About one codeword in a thousand fails.
      bool seldom_miscorrects;
    };
    const Code code = dice_.pick<Code>({{"{n: 544, k: 514}", 1.1e-3, true},
                                        {"{n: 528, k: 514}", 3.7e-4, true},
                                        {"{n: 272, k: 258}", 7e-4, true},
                                        {"{n: 86, k: 84, symbol_bits: 8}", 6e-5, false},
                                        {"none", 5e-7, false}});
    set("phy.fec", code.yaml);
    if (code.yaml != std::string_view("none"))
      sometimes(0.6, "phy.fec.interleave", dice_.pick({2, 4}));
    sometimes(0.25, "link.flit_bytes", dice_.pick({64, 128, 256}));
    // An escape through the CRC is no fault of the protocol, so none may be likely in any search.
    const bool trusts_decoder = dice_.chance(0.85);
    if (!trusts_decoder) set("link.discard_uncorrectable", "false");
    sometimes(trusts_decoder && code.seldom_miscorrects ? 0.2 : 1, "link.crc", "crc64");
    sometimes(0.25, "phy.channel",
              fmt::format("{{ber: {:.2g}}}", code.noisy_ber * dice_.pick({0.1, 0.5, 1.0})));
    if (!code.seldom_miscorrects) return;
    if (dice_.chance(0.1)) {
      has_inner_code_ = true;
      set("phy.inner", dice_.pick({"{code: hamming_128_120}", "{code: ieee_177, spread: 4}"}));
    } else {
      sometimes(0.1, "phy.bit_mux", dice_.pick({2, 4}));
    }
    sometimes(0.1, "phy.common",
              dice_.pick({"{every: 20us, bits: 40, density: 0.5}",
                          "{every: 1us, timing: periodic, bits: 8}"}));
  }

  void replay() {
    std::vector<const link::ArqKind*> kinds;
    std::ranges::copy_if(link::arq_kinds() | std::views::reverse, std::back_inserter(kinds),
                         &link::ArqKind::is_searched);
    const link::ArqKind& kind = *kinds[dice_.between(0, static_cast<int>(kinds.size()) - 1)];
    if (&kind != link::arq_kinds().front()) set("link.arq.mode", kind.name);
    if (dice_.chance(0.6)) {
      const int flits = dice_.pick({1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 63, 100});
      set("link.arq.buffer_flits", flits);
      int bits = 1;
      while (bits < link::kMaxSequenceBits && kind.widest_window(bits) < flits) ++bits;
      sometimes(0.6, "link.arq.sequence_bits", bits);
    }
    sometimes(0.25, "link.arq.timeout", dice_.time(60ns, 1500ns));
    sometimes(0.6, "link.arq.max_retries", dice_.between(0, 3));
    sometimes(0.3, "link.arq.ack_every", dice_.pick({2, 4, 16}));
  }

  void header() {
    sometimes(0.15, "link.arq.nak_on", "bad_crc");
    sometimes(0.25, "link.header",
              dice_.pick({"{numbers: implied}", "{control: own_flits}", "{credit_limit: 9}"}));
    sometimes(0.1, "link.header_bytes", dice_.pick({4, 8}));
  }

  // It keeps its code. What the protocol lacks of these is set aside.
  void published() {
    const bool is_strong = protocol_->code == phy::fec_kinds().front()->name;
    if (is_strong) set("phy.fec.interleave", dice_.pick({1, 2, 4}));
    sometimes(
        0.25, "phy.channel",
        fmt::format("{{ber: {:.2g}}}", (is_strong ? 1.1e-3 : 3e-5) * dice_.pick({0.1, 0.5, 1.0})));
    set("link.arq.mode",
        protocol_->modes[dice_.between(0, static_cast<int>(protocol_->modes.size()) - 1)]->name);
    sometimes(0.6, "link.arq.buffer_flits", dice_.pick({1, 2, 3, 7, 8, 16, 63, 255}));
    sometimes(0.8, "link.arq.timeout_flits", dice_.pick({50, 100, 255}));
    sometimes(0.25, "link.arq.timeout", dice_.time(60ns, 1500ns));
    sometimes(0.3, "link.arq.ack_every", dice_.pick({1, 2, 16}));
    if (protocol_->modes.front()->flushes) return;
    sometimes(0.5, "link.arq.max_retries", dice_.between(1, 3));
    sometimes(0.6, "link.arq.stall_timeout", dice_.time(3us, 20us));
  }

  // Small enough for its steps and restarts to take about as long as the links' recoveries.
  void job() {
    set("workload",
        "{kind: training, model: {layers: 1, hidden: 128, heads: 8, ffn: 256}, sequence: 64, "
        "batch: 4}");
    set("workload.tp", dice_.pick({2, 2, 2, 3}));
    set("workload.policy", dice_.pick({"restart", "dp_drop", "ntp", "ntp_power", "failover"}));
    // A shorter one would fire while a healthy flit is still on its way between racks.
    const int patience = has_racks_ ? 8 : 1;
    set("workload.timeout", dice_.time(patience * 1us, patience * 10us));
    set("workload.restart_time", dice_.time(100ns, 5us));
    set("workload.failover_time", dice_.time(100ns, 5us));
    set("workload.checkpoint",
        fmt::format("{{interval: {}, save_time: 300ns, load_time: 1us}}", dice_.time(1us, 20us)));
    // Behind an inner code, flows cannot have every fault that may be drawn.
    const char* fidelity = dice_.pick({"flit", "flow"});
    set("fidelity", has_inner_code_ ? "flit" : fidelity);
  }

  const link::Protocol* protocol_;
  bool has_racks_;
  Dice& dice_;
  bool has_inner_code_ = false;
};

}  // namespace

Override drawn_setting(const std::string& assignment) {
  Override setting = parse_override(assignment, "a drawn setting");
  relocate(setting.value, {"a drawn setting", Origin::kPreset});
  return setting;
}

std::vector<Override> draw_settings(const std::vector<Varied>& varied, Wiring wiring,
                                    const link::Protocol* protocol, Dice& dice) {
  const auto varies = [&](Varied part) { return std::ranges::count(varied, part) > 0; };
  const bool is_fabric = wiring != Wiring::kOneLink;
  SettingDraws draws(protocol, wiring == Wiring::kTwoLevels, dice);
  if (varies(Varied::kLink)) draws.link(is_fabric);
  if (varies(Varied::kLink) && wiring == Wiring::kTwoLevels) draws.trunk();
  if (varies(Varied::kTopology)) wiring == Wiring::kTwoLevels ? draws.racks() : draws.topology();
  if (varies(Varied::kSwitch) && is_fabric) draws.switches();
  if (varies(Varied::kFabric) && is_fabric) draws.fabric();
  if (varies(Varied::kWorkload)) draws.workload(is_fabric);
  return draws.settings;
}

}  // namespace faultline::harness
