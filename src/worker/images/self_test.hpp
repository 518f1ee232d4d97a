#pragma once

namespace spool::worker::images {

/// Whether the PDFium in use draws a page of test images exactly as we do, and reveals the images
/// to leave alone. Only the first call does the work.
bool passes_self_test();

}  // namespace spool::worker::images
