#include "page_column.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <algorithm>

namespace {

constexpr int gap = 20;
constexpr int longest_side = 8192;  // A poster is stretched, rather than take gigabytes.

// A page too damaged to measure still gets room for its error.
QSize scaled(spool::pdf::PageSize size, double zoom) {
  if (size.width == 0) size = {612, 792};
  const auto side = [zoom](double points) { return qCeil(std::min(points * zoom - 0.001, 1e5)); };
  return {side(size.width), side(size.height)};
}

}  // namespace

PageColumn::PageColumn(spool::pdf::Renderer& renderer, spool::Priority priority)
    : renderer_(renderer), priority_(priority) {
  setFrameShape(QFrame::NoFrame);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  verticalScrollBar()->setSingleStep(40);
  horizontalScrollBar()->setSingleStep(40);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

PageColumn::~PageColumn() { keep_only(0, -1); }

void PageColumn::set_document(const spool::pdf::Document& document) {
  keep_only(0, -1);
  document_ = document;
  lay_out();
  go_to(0);
  request_pages();
}

void PageColumn::set_zoom(double zoom) {
  QScrollBar& bar = *verticalScrollBar();
  const double place = bar.value() / std::max<double>(tops_.back(), 1);
  zoom_ = zoom;
  lay_out();
  bar.setValue(qRound(place * tops_.back()));
  request_pages();
}

int PageColumn::current_page() const { return page_at(viewport()->height() / 4); }

void PageColumn::go_to(int page) { verticalScrollBar()->setValue(tops_.at(std::size_t(page))); }

void PageColumn::mark(int page) {
  if (!document_ || std::exchange(marked_, page) == page) return;
  const QRect rect = page_rect(page);
  if (rect.top() < 0 || rect.bottom() > viewport()->height()) go_to(page);
  viewport()->update();
}

bool PageColumn::complete() const {
  const auto first = slots_.lower_bound(page_at(0));
  const auto end = slots_.upper_bound(page_at(viewport()->height()));
  return first != end && std::none_of(first, end, [](auto& entry) { return !!entry.second.task; });
}

void PageColumn::lay_out() {
  tops_.assign(1, 0);
  widest_ = 0;
  for (int page = 0; page < document_.page_count(); ++page) {
    const QSize size = scaled(document_.page_size(page), zoom_);
    tops_.push_back(std::min(tops_.back() + gap + size.height(), 1 << 30));
    widest_ = std::max(widest_, size.width() + gap);
  }
  resizeEvent(nullptr);
}

int PageColumn::page_at(int y) const {
  const auto next = std::upper_bound(tops_.begin(), tops_.end(), y + verticalScrollBar()->value());
  return std::max(0, std::min(int(next - tops_.begin()), document_.page_count()) - 1);
}

QRect PageColumn::page_rect(int page) const {
  const QSize size = scaled(document_.page_size(page), zoom_);
  const int left = (std::max(widest_, viewport()->width()) - size.width()) / 2;
  return {QPoint(left - horizontalScrollBar()->value(),
                 tops_[std::size_t(page)] + gap / 2 - verticalScrollBar()->value()),
          size};
}

void PageColumn::request_pages() {
  viewport()->update();
  if (document_.page_count() == 0) return;
  const int first = page_at(0);
  const int last = page_at(viewport()->height());
  keep_only(first - 1, last + 1);
  for (int page = first; page <= last; ++page) request(page, priority_);
  if (last + 1 < document_.page_count()) request(last + 1, spool::Priority::normal);
  if (first > 0) request(first - 1, spool::Priority::normal);
}

void PageColumn::request(int page, spool::Priority priority) {
  Slot& slot = slots_[page];
  const bool moved = std::exchange(slot.priority, priority) != priority;
  if (std::exchange(slot.zoom, zoom_) == zoom_) {
    if (slot.task && moved) slot.task.set_priority(priority);
    return;
  }
  if (slot.task) slot.task.cancel(spool::CancelReason::superseded, "zoomed");
  slot.task = renderer_.render(
      document_, page, {.dpi = 72 * zoom_ * devicePixelRatio(), .max_side = longest_side},
      [this, page](spool::Task<spool::pdf::Image>& task) { receive(page, task); },
      {.priority = priority, .reply_while = alive_});
}

void PageColumn::receive(int page, spool::Task<spool::pdf::Image>& task) {
  const auto found = slots_.find(page);
  if (found == slots_.end() || found->second.task != task) return;  // Nobody wants it any more.
  Slot& slot = found->second;
  slot.task = {};
  try {
    slot.image = task.get();
    slot.error.clear();
  } catch (const std::exception& error) {
    slot.error = error.what();
  }
  viewport()->update(page_rect(page));
}

void PageColumn::keep_only(int first, int last) {
  std::erase_if(slots_, [&](const auto& entry) {
    const auto& [page, slot] = entry;
    if (page >= first && page <= last) return false;
    if (slot.task) slot.task.cancel(spool::CancelReason::superseded, "scrolled away");
    return true;
  });
}

void PageColumn::paintEvent(QPaintEvent* event) {
  QPainter painter(viewport());
  painter.fillRect(event->rect(), QColor(0x52, 0x56, 0x5c));
  for (const auto& [page, slot] : slots_) {
    const QRect rect = page_rect(page);
    if (page == marked_) painter.fillRect(rect.adjusted(-4, -4, 4, 4), palette().highlight());
    if (const spool::pdf::Image& image = slot.image; image.width() > 0) {
      // The QImage only points at the worker's pixels: nothing is copied or converted.
      painter.drawImage(rect, QImage(image.data(), image.width(), image.height(), image.stride(),
                                     QImage::Format_RGB32));
    } else {
      painter.fillRect(rect, Qt::white);
      painter.setPen(Qt::darkGray);
      painter.drawText(rect, int{Qt::AlignCenter} | Qt::TextWordWrap, slot.error);
    }
  }
}

void PageColumn::resizeEvent(QResizeEvent* /*event*/) {
  verticalScrollBar()->setPageStep(viewport()->height());
  verticalScrollBar()->setRange(0, tops_.back() - viewport()->height());
  horizontalScrollBar()->setPageStep(viewport()->width());
  horizontalScrollBar()->setRange(0, widest_ - viewport()->width());
  request_pages();
}

void PageColumn::mousePressEvent(QMouseEvent* event) {
  if (on_click && document_) on_click(page_at(event->pos().y()));
}

void PageColumn::scrollContentsBy(int /*dx*/, int /*dy*/) { request_pages(); }
