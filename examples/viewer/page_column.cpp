#include "page_column.hpp"

#include <QClipboard>
#include <QDesktopServices>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QToolTip>
#include <QUrl>
#include <algorithm>
#include <utility>

namespace {

void open_link(const std::string& uri) { QDesktopServices::openUrl(QUrl(uri.c_str())); }

void copy_text(const std::string& text, const std::string& error) {
  if (!error.empty()) QToolTip::showText(QCursor::pos(), QString(error.c_str()).toHtmlEscaped());
  if (!text.empty()) QGuiApplication::clipboard()->setText(text.c_str());
}

void set_bar(QScrollBar& bar, std::int64_t whole, std::int64_t place, int shown) {
  const auto steps = [](std::int64_t pixels) {
    return int(std::min<std::int64_t>(pixels, 1 << 30));
  };
  bar.setSingleStep(40);
  bar.setPageStep(shown);
  bar.setRange(0, steps(whole - shown));
  bar.setValue(steps(place));
}

}  // namespace

PageColumn::PageColumn(spool::pdf::Renderer& renderer, Kind kind)
    : view_(renderer,
            {.priority = kind == Kind::pages ? spool::Priority::critical : spool::Priority::high,
             .gap = 20,
             .pictures_only = kind == Kind::thumbnails,
             .on_change = [this] { follow_view(); },
             .on_link = open_link,
             .on_copy = copy_text}) {
  setFrameShape(QFrame::NoFrame);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

void PageColumn::set_document(const spool::pdf::Document& document) {
  marked_ = -1;
  view_.set_document(document);
  follow_view();
}

void PageColumn::set_zoom(double zoom) {
  view_.set_zoom(zoom, frame_.width() / 2.0, 0);
  follow_view();
}

void PageColumn::go_to(int page) {
  view_.go_to(page);
  follow_view();
}

void PageColumn::mark(int page) {
  if (std::exchange(marked_, page) == page) return;
  const spool::pdf::Bounds box = view_.page_box(page);
  if (box.y0 < 0 || box.y1 > frame_.height()) go_to(page);
  viewport()->update();
}

void PageColumn::follow_view() {
  const spool::pdf::ViewState state = view_.state();
  if (std::exchange(revision_, state.revision) == state.revision) return;
  const QScopedValueRollback scope(following_, true);
  set_bar(*horizontalScrollBar(), state.width, state.x, frame_.width());
  set_bar(*verticalScrollBar(), state.height, state.y, frame_.height());
  viewport()->update();
}

QRectF PageColumn::to_widget(const spool::pdf::Bounds& box) const {
  return {QPointF(box.x0, box.y0) / devicePixelRatio(),
          QPointF(box.x1, box.y1) / devicePixelRatio()};
}

void PageColumn::paintEvent(QPaintEvent* /*event*/) {
  view_.paint(frame_.bits(), frame_.bytesPerLine(), 0x52565C);
  QPainter painter(viewport());
  painter.drawImage(viewport()->rect(), frame_);
  for (const spool::pdf::ShownPage& shown : view_.shown_pages()) {
    const QRectF rect = to_widget(shown.box);
    painter.setPen(QPen(palette().highlight(), 4, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    if (shown.page == marked_) painter.drawRect(rect.adjusted(-2, -2, 2, 2));
    painter.setPen(Qt::darkGray);
    painter.drawText(rect, int{Qt::AlignCenter} | Qt::TextWordWrap, shown.error.c_str());
  }
}

void PageColumn::resizeEvent(QResizeEvent* /*event*/) {
  frame_ = QImage(viewport()->size() * devicePixelRatio(), QImage::Format_RGB32);
  view_.resize(frame_.width(), frame_.height(), 72 * devicePixelRatio());
  follow_view();
}

void PageColumn::scrollContentsBy(int /*dx*/, int /*dy*/) {
  if (following_) return;
  view_.scroll_to(horizontalScrollBar()->value(), verticalScrollBar()->value());
  follow_view();
}

void PageColumn::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Copy)) return view_.copy();
  if (event->matches(QKeySequence::SelectAll) && !on_click) return view_.select_all();
  QAbstractScrollArea::keyPressEvent(event);
}

// Qt sends a double click here too.
void PageColumn::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  const QPointF at = event->position() * devicePixelRatio();
  if (on_click) return on_click(view_.page_at(at.y()));
  view_.press(at.x(), at.y(), event->type() == QEvent::MouseButtonDblClick);
}

void PageColumn::mouseMoveEvent(QMouseEvent* event) {
  const QPointF at = event->position() * devicePixelRatio();
  view_.drag(at.x(), at.y());
}

void PageColumn::mouseReleaseEvent(QMouseEvent* event) {
  const QPointF at = event->position() * devicePixelRatio();
  if (event->button() == Qt::LeftButton) view_.release(at.x(), at.y());
}
