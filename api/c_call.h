#pragma once

// What all the functions of faultline/c.h share.

#include <functional>

#include "api/adapters.h"
#include "api/checked_codecs.h"
#include "faultline/c.h"
#include "link/stepped_port.h"

struct faultline_scenario {
  faultline::harness::ResolvedScenario resolve() const {
    return faultline::harness::resolve(written.document.merged(written.overrides));
  }

  faultline::Scenario::State written;
};

namespace faultline::api {

// Turns whatever the work throws into a status. A null among the pointers is a bad argument.
int c_call(std::initializer_list<const void*> pointers, const std::function<void()>& work) noexcept;

void require(bool holds, const char* what_is_right);

}  // namespace faultline::api

struct faultline_rs {
  std::span<std::uint16_t> words(std::uint16_t* first, std::int64_t count) const {
    faultline::api::require(count >= 0, "the count of words is negative");
    return {first, count * codec.length()};
  }

  faultline::api::CheckedReedSolomon codec;
};

struct faultline_port {
  faultline::link::SteppedPort stepped;
};
