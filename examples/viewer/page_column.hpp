#pragma once

#include <QAbstractScrollArea>
#include <functional>

#include <spool/pdf/view.hpp>

/// A scrolling column of pages: both the thumbnail strip and the page view are one. It is a widget
/// around a pdf::View, which decides what to draw and what to cancel.
class PageColumn : public QAbstractScrollArea {
 public:
  enum class Kind { pages, thumbnails };

  PageColumn(spool::pdf::Renderer& renderer, Kind kind);

  void set_document(const spool::pdf::Document& document);
  /// In pixels to the point.
  void set_zoom(double zoom);
  double zoom() const { return view_.state().zoom; }
  /// From 0.
  int current_page() const { return view_.state().page; }
  void go_to(int page);
  /// Outlines a page, and brings it into view.
  void mark(int page);
  /// True if each page in view shows its image, or why it has none.
  bool complete() const { return view_.state().complete; }

  /// With one, the mouse selects no text and follows no link.
  std::function<void(int page)> on_click;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  /// Brings the scroll bars and the picture into line with the view.
  void follow_view();
  QRectF to_widget(const spool::pdf::Bounds& box) const;

  spool::pdf::View view_;
  QImage frame_;
  std::int64_t revision_ = 0;
  bool following_ = false;
  int marked_ = -1;
};
