#pragma once

// The four real event loops behind one interface, so that one suite runs over them all.

#include <poll.h>

#include <QCoreApplication>
#include <QEventLoop>
#include <memory>

#include <spool/adapters/asio.hpp>
#include <spool/adapters/glib.hpp>
#include <spool/adapters/qt.hpp>
#include <spool/adapters/uv.hpp>

#include <gtest/gtest.h>

namespace spool::test {

class Loop {
 public:
  virtual ~Loop() = default;
  /// An adapter, which goes with the pointer.
  virtual std::shared_ptr<void> adapt() = 0;
  /// Sleeps until the loop has something to do, and does it.
  virtual void turn() = 0;
  /// Does what is due, without sleeping. False if nothing was.
  virtual bool poll() = 0;
};

class QtLoop final : public Loop {
 public:
  std::shared_ptr<void> adapt() override { return std::make_shared<QtAdapter>(); }
  void turn() override { loop_.processEvents(QEventLoop::WaitForMoreEvents); }
  bool poll() override { return loop_.processEvents(); }

 private:
  int argc_ = 1;
  char name_[5] = "test";
  char* argv_[2] = {name_, nullptr};
  QCoreApplication application_{argc_, argv_};
  QEventLoop loop_;
};

class GLibLoop final : public Loop {
 public:
  ~GLibLoop() override { g_main_context_unref(context_); }
  std::shared_ptr<void> adapt() override { return std::make_shared<GLibAdapter>(context_); }
  void turn() override { g_main_context_iteration(context_, TRUE); }
  bool poll() override { return g_main_context_iteration(context_, FALSE) != FALSE; }

 private:
  GMainContext* context_ = g_main_context_new();
};

class UvLoop final : public Loop {
 public:
  UvLoop() { EXPECT_EQ(uv_loop_init(&loop_), 0); }
  ~UvLoop() override {
    uv_run(&loop_, UV_RUN_DEFAULT);
    EXPECT_EQ(uv_loop_close(&loop_), 0) << "an adapter left its handle open";
  }
  std::shared_ptr<void> adapt() override { return std::make_shared<UvAdapter>(&loop_); }
  void turn() override { uv_run(&loop_, UV_RUN_ONCE); }
  bool poll() override {
    uv_run(&loop_, UV_RUN_NOWAIT);
    pollfd backend{.fd = uv_backend_fd(&loop_), .events = POLLIN, .revents = 0};
    return ::poll(&backend, 1, 0) > 0 || uv_backend_timeout(&loop_) > 0;
  }

 private:
  uv_loop_t loop_{};
};

class AsioLoop final : public Loop {
 public:
  std::shared_ptr<void> adapt() override {
    context_.restart();
    return std::make_shared<AsioAdapter>(context_);
  }
  void turn() override { context_.run_one(); }
  bool poll() override { return context_.poll_one() > 0; }

 private:
  asio::io_context context_;
};

}  // namespace spool::test
