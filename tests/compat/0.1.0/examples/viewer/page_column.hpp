#pragma once

#include <QAbstractScrollArea>
#include <functional>
#include <map>
#include <vector>

#include <spool/pdf/renderer.hpp>

/// A scrolling column of pages: both the thumbnail strip and the page view are one. It holds only
/// the pages in view and their two neighbours, however long the document is.
class PageColumn : public QAbstractScrollArea {
 public:
  /// Pages in view are rendered at `priority`, and their neighbours at normal priority.
  PageColumn(spool::pdf::Renderer& renderer, spool::Priority priority);
  ~PageColumn() override;

  void set_document(const spool::pdf::Document& document);
  /// In pixels to the point.
  void set_zoom(double zoom);
  double zoom() const { return zoom_; }
  /// The page at the top of the view, from 0.
  int current_page() const;
  void go_to(int page);
  /// Outlines a page, and brings it into view.
  void mark(int page);
  /// True if each page in view shows its image, or why it has none.
  bool complete() const;

  std::function<void(int page)> on_click;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

 private:
  struct Slot {
    spool::Task<spool::pdf::Image> task;  // Until its reply has run.
    spool::Priority priority = spool::Priority::normal;
    double zoom = 0;          // What `task` asked for, or last gave.
    spool::pdf::Image image;  // After a zoom, the old one is stretched until the new one comes.
    QString error;
  };

  void lay_out();
  int page_at(int y) const;
  QRect page_rect(int page) const;
  void request_pages();
  void request(int page, spool::Priority priority);
  void receive(int page, spool::Task<spool::pdf::Image>& task);
  void keep_only(int first, int last);

  spool::pdf::Renderer& renderer_;
  spool::Priority priority_;
  spool::pdf::Document document_;
  double zoom_ = 1;
  std::vector<int> tops_{0};  // Where each page starts, and where the last one ends.
  int widest_ = 0;
  int marked_ = -1;
  std::map<int, Slot> slots_;
  // Replies name this as their owner, so those that come after the widget has gone are skipped.
  std::shared_ptr<int> alive_ = std::make_shared<int>();
};
