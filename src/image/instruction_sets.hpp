#pragma once

// For files of kernels, before Highway's headers. Highway compiles such a file once for each
// instruction set. We choose among them ourselves: its dispatcher lives in libhwy, which calibrates
// a timer for 6 ms in every process that loads it.
// Use only operations that Highway 0.16 has, since that is Ubuntu 22.04's version.

// Wider vectors would only add build time. Highway gives the wider instruction sets the lower bits.
#ifndef HWY_DISABLED_TARGETS
#ifdef __aarch64__
#define HWY_DISABLED_TARGETS (HWY_NEON - 1)
#define HWY_COMPILE_ONLY_STATIC  // Every such processor has NEON.
#else
#define HWY_DISABLED_TARGETS (HWY_AVX2 - 1)
#endif
#endif

namespace spool::image {

/// Whether this processor can run what Highway compiles for AVX2.
inline bool has_avx2() noexcept {
#if defined(__x86_64__) || defined(__i386__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

}  // namespace spool::image
