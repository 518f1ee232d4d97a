#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <utility>

#include <spool/pdf.hpp>

#include "interpreter.hpp"

namespace spool::python {

/// A renderer, and the executor that runs its replies and the steps of awaited batches.
struct Engine {
  explicit Engine(pdf::RendererOptions options) : renderer(executor, std::move(options)) {}

  // A step may rightly be slow, as in a large folder, so its end is not reported as a stall.
  Executor executor{
      {.workers = 1, .name = "spool-python", .stall_after = std::chrono::nanoseconds::max()}};
  pdf::Renderer renderer;
};

/// What Python holds. The renderer lives until its last handle and batch have gone.
struct EngineHandle {
  std::shared_ptr<Engine> engine;
};

/// Of a path, or of bytes, which are copied.
inline pdf::Source source_of(nb::handle source) {
  if (!nb::isinstance<nb::bytes>(source)) return name_of(source);
  const auto data = nb::borrow<nb::bytes>(source);
  const std::span bytes(data.c_str(), data.size());
  const WithoutGil unlocked;
  return pdf::Source::bytes(bytes);
}

/// Adds Batch.
void bind_batch(nb::module_& module);

}  // namespace spool::python
