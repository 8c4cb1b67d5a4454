#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/time.h"
#include "link/arq_kind.h"
#include "link/flit.h"
#include "link/flit_format.h"
#include "link/sequence.h"
#include "phy/phy_config.h"

namespace faultline::link {

// A link has two ends, 0 and 1. A direction has the number of the end that sends.
inline constexpr int kEnds = 2;
constexpr int far_end(int end) { return 1 - end; }

// At kFlow a link runs as at kFlit, but only in windows.
enum class Fidelity { kBit, kFlit, kFlow };

inline constexpr int kMaxCreditFlits = 32767;

struct Protocol;

struct ArqConfig {
  SequenceSpace space() const { return SequenceSpace(sequence_bits, kind->skips_zero); }
  // Whether a flit that fails can start a replay, though it held no data.
  bool reacts_to_bad_flits() const {
    return kind->is_published || naks_bad_flits || implies_numbers;
  }
  int widest_window() const { return kind->widest_window(sequence_bits); }

  const ArqKind* kind = arq_kinds().front();
  int buffer_flits = 128;
  int sequence_bits = kMaxSequenceBits;
  Duration timeout = std::chrono::microseconds{2};
  int max_retries = 8;
  int ack_every = 1;
  bool allows_unsafe = false;

  // Options of Faultline's own protocol.
  bool naks_bad_flits = false;
  bool implies_numbers = false;
  bool has_control_flits = false;

  // Of published protocols.
  int timeout_flits = 0;              // Where the timer counts flits. `timeout` is their time.
  Duration stall_timeout = kForever;  // With flits held and none freed.
  Duration pcs_lost_timeout = kForever;
  bool reinitialises = true;
  int credit_every = 1;

  // Why only a simulation can give its figures, if these settings make it so.
  std::string why_no_closed_form;
  bool has_closed_form() const { return kind->closed_form && why_no_closed_form.empty(); }
};

struct BadBlockRule {
  int limit = 64;
  int window = 128;
};

struct LinkConfig {
  int flit_bytes = 256;
  CrcSpec crc;
  bool discard_uncorrectable = true;
  ArqConfig arq;

  int virtual_channels = 1;
  int credit_flits = 256;
  Duration credit_refresh = std::chrono::microseconds{2};

  std::optional<BadBlockRule> bad_blocks;
  Duration retrain_time = std::chrono::microseconds{100};
  int retrain_attempts = 1;
  int min_lanes = 1;
  double lane_ber_limit = 1e-3;

  const Protocol* protocol = nullptr;        // Null is Faultline's own.
  std::shared_ptr<const FlitFormat> format;  // Null is its usual one.
  int credit_bits = 16;
  bool shows_damaged_flits = false;  // For a port that checks the CRC itself.
  bool halves_width = false;         // It narrows only to powers of two.

  FlitFormat flit_format() const;
  // What counts as goodput, and the part of it that a packet's own bytes can fill.
  int payload_bytes() const {
    return format ? format->payload_bytes : flit_bytes - kHeaderBytes - crc.bytes();
  }
  int data_bytes() const { return format ? format->data_bytes() : payload_bytes(); }
};

// One flit fills a codeword, unless that is too small to be of use.
int default_flit_bytes(const phy::PhyConfig& phy);

// Half the ratio at which the average codeword is beyond correction.
double default_lane_ber_limit(const phy::PhyConfig& phy, int flit_bytes);

}  // namespace faultline::link
