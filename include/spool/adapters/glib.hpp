#pragma once

#ifdef _WIN32
#error "On Windows, use spool::Win32Adapter with GTK, or else Dispatcher::on_ready"
#endif

#include <glib-unix.h>

#include <spool/dispatcher.hpp>

namespace spool {

/// While it lives, a GLib main context runs this thread's replies, also in a loop that a reply has
/// started. Only this thread may iterate the context. A reply may destroy the adapter. Replies that
/// are left stay queued.
class GLibAdapter {
 public:
  /// By default the thread's default context, which on the main thread is the one that GTK runs.
  explicit GLibAdapter(GMainContext* context = g_main_context_get_thread_default())
      : source_(g_unix_fd_source_new(dispatcher_.fd(), G_IO_IN)) {
    g_source_set_name(source_, "spool replies");
    g_source_set_can_recurse(source_, TRUE);
    g_source_set_callback(source_, G_SOURCE_FUNC(on_readable), this, nullptr);
    g_source_attach(source_, context);
  }
  GLibAdapter(const GLibAdapter&) = delete;
  GLibAdapter& operator=(const GLibAdapter&) = delete;
  ~GLibAdapter() {
    g_source_destroy(source_);
    g_source_unref(source_);
  }

 private:
  static gboolean on_readable(gint /*fd*/, GIOCondition /*condition*/, gpointer self) noexcept {
    Dispatcher(static_cast<GLibAdapter*>(self)->dispatcher_).pump();
    return G_SOURCE_CONTINUE;
  }

  Dispatcher dispatcher_ = Dispatcher::current();
  GSource* source_;
};

}  // namespace spool
