#pragma once

#include <hwy/targets.h>

namespace faultline::bench {

// The targets are to be met with AVX2 alone. Highway numbers the wider sets below it.
inline void use_vectors_wider_than_avx2(bool uses) { hwy::DisableTargets(uses ? 0 : HWY_AVX2 - 1); }

}  // namespace faultline::bench
