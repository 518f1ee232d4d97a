#include "window.hpp"

#include <QFileDialog>
#include <QHBoxLayout>
#include <QScrollBar>
#include <QStatusBar>
#include <QToolBar>

namespace pdf = spool::pdf;

Window::Window(pdf::Renderer& renderer)
    : thumbnails(new PageColumn(renderer, PageColumn::Kind::thumbnails)),
      pages(new PageColumn(renderer, PageColumn::Kind::pages)),
      renderer_(renderer) {
  thumbnails->setFixedWidth(160);
  thumbnails->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  thumbnails->on_click = [this](int page) { pages->go_to(page); };
  connect(pages->verticalScrollBar(), &QScrollBar::valueChanged, this, &Window::show_position);
  connect(cancel, &QPushButton::clicked, this, [this] { export_.cancel(); });

  setCentralWidget(new QWidget);
  auto* const row = new QHBoxLayout(centralWidget());
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(thumbnails);
  row->addWidget(pages);
  status->setTextFormat(Qt::PlainText);  // It shows file names.
  status->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  progress->setFixedWidth(200);
  statusBar()->addWidget(status, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{progress, cancel, position_}) {
    statusBar()->addPermanentWidget(widget);
  }
  add_actions();
  show_exporting(false);
  pages->setFocus();
  resize(900, 700);
}

Window::~Window() {
  if (opening_) opening_.cancel();
  if (export_) export_.cancel();
}

void Window::add_actions() {
  QToolBar* const bar = addToolBar("Tools");
  bar->setMovable(false);
  const auto add = [&](const char* text, const QKeySequence& keys, auto act) {
    QAction* const action = bar->addAction(text, this, act);
    action->setShortcut(keys);
    return action;
  };
  add("Open…", QKeySequence::Open, [this] {
    const QString file = QFileDialog::getOpenFileName(this, "Open", {}, "PDF (*.pdf *.PDF)");
    if (!file.isEmpty()) open(file.toStdString());
  });
  export_action_ = add("Export…", QKeySequence::Save, [this] {
    const QString folder = QFileDialog::getExistingDirectory(this, "Export the pages to");
    if (!folder.isEmpty()) export_to(folder.toStdString());
  });
  add("Zoom out", QKeySequence::ZoomOut, [this] { zoom_by(0.8); });
  add("Zoom in", QKeySequence::ZoomIn, [this] { zoom_by(1.25); });
}

void Window::zoom_by(double factor) {
  pages->set_zoom(std::clamp(pages->zoom() * factor, 0.2, 5.0));
  show_position();
}

void Window::open(const std::filesystem::path& file) {
  if (opening_) opening_.cancel(spool::CancelReason::superseded);
  opening_ = renderer_.open(
      file, {}, [this, file](spool::Task<pdf::Document>& task) { show_document(task, file); },
      {.priority = spool::Priority::critical, .reply_while = alive_});
}

void Window::show_document(spool::Task<pdf::Document>& task, const std::filesystem::path& file) {
  if (task != opening_) return;
  try {
    const pdf::Document& document = task.get();
    page_count_ =
        0;  // Until both columns have it, a scroll must not carry over from one to the other.
    pages->set_document(document);
    thumbnails->set_zoom(120 / std::max(document.page_size(0).width, 120.0));
    thumbnails->set_document(document);
    file_ = file;
    page_count_ = document.page_count();
    setWindowTitle(file.filename().c_str());
    status->clear();
    show_exporting(!!export_);
    show_position();
  } catch (const std::exception& error) {
    status->setText(error.what());
  }
}

void Window::show_position() {
  if (page_count_ == 0) return;
  thumbnails->mark(pages->current_page());
  position_->setText(QString("Page %1 of %2, %3%")
                         .arg(pages->current_page() + 1)
                         .arg(page_count_)
                         .arg(qRound(pages->zoom() * 100)));
}

void Window::export_to(const std::filesystem::path& folder) {
  if (export_) return;
  // The batch runs on a worker and may outlive the window, so only posted functions touch that.
  const auto report = [bar = progress, alive = std::weak_ptr(alive_),
                       ui = spool::Dispatcher::current()](const pdf::BatchProgress& now) {
    ui.post([bar, alive, done = now.pages_done] {
      if (!alive.expired()) bar->setValue(done);
    });
  };
  export_ = renderer_.executor().submit(
      [&renderer = renderer_, file = file_, folder, report](const spool::CancelToken& token) {
        return pdf::render_batch(renderer, {.inputs = {file},
                                            .output = folder,
                                            .priority = spool::Priority::low,
                                            .token = token,
                                            .on_progress = report});
      },
      [this](spool::Task<pdf::BatchSummary>& task) { export_ended(task); },
      {.reply_while = alive_, .name = "export"});
  progress->setRange(0, page_count_);
  progress->setValue(0);
  status->setText("Exporting…");
  show_exporting(true);
}

void Window::export_ended(spool::Task<pdf::BatchSummary>& task) {
  export_ = {};
  show_exporting(false);
  try {
    const pdf::BatchSummary& summary = task.get();
    QString text = QString("Exported %1 pages").arg(summary.ok);
    if (summary.failed > 0) text += QString("; %1 failed").arg(summary.failed);
    if (summary.interrupted) text += "; cancelled";
    if (summary.stopped_by) text += QString("; ") + summary.stopped_by->what();
    status->setText(text);
  } catch (const std::exception& error) {
    status->setText(error.what());
  }
}

void Window::show_exporting(bool exporting) {
  progress->setVisible(exporting);
  cancel->setVisible(exporting);
  export_action_->setEnabled(!exporting && page_count_ > 0);
}
