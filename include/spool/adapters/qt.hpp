#pragma once

#ifdef _WIN32
#error "On Windows, use spool::Win32Adapter, which serves the loop of Qt"
#endif

#include <QSocketNotifier>

#include <spool/detail/loop_descriptor.hpp>

namespace spool {

/// While it lives, this thread's Qt event loop runs the thread's replies, also under a modal dialog
/// that a reply has opened. Make it after the QCoreApplication, and destroy it on the same thread.
/// A reply may destroy it. Replies that are left stay queued.
class QtAdapter {
 public:
  QtAdapter() : notifier_(replies_.fd(), QSocketNotifier::Read) {
    QObject::connect(&notifier_, &QSocketNotifier::activated, &notifier_,
                     [this] { replies_.pump(); });
  }

 private:
  detail::LoopDescriptor replies_;
  QSocketNotifier notifier_;
};

}  // namespace spool
