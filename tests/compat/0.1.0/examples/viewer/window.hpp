#pragma once

#include <QLabel>
#include <QMainWindow>
#include <QProgressBar>
#include <QPushButton>
#include <filesystem>

#include <spool/pdf/batch.hpp>

#include "page_column.hpp"

/// The viewer. It may be destroyed at any time, with pages and an export under way. The renderer
/// must outlive the export's task, which is then cancelled: wait for its executor to be idle.
class Window : public QMainWindow {
 public:
  explicit Window(spool::pdf::Renderer& renderer);
  ~Window() override;

  void open(const std::filesystem::path& file);
  /// Writes every page into `folder` as a PNG file, in the background.
  void export_to(const std::filesystem::path& folder);

  // Owned by the window, as Qt has it.
  PageColumn* const thumbnails;
  PageColumn* const pages;
  QLabel* const status = new QLabel;
  QProgressBar* const progress = new QProgressBar;
  QPushButton* const cancel = new QPushButton("Cancel");

 private:
  void add_actions();
  void zoom_by(double factor);
  void show_document(spool::Task<spool::pdf::Document>& task, const std::filesystem::path& file);
  void show_position();
  void show_exporting(bool exporting);
  void export_ended(spool::Task<spool::pdf::BatchSummary>& task);

  spool::pdf::Renderer& renderer_;
  std::filesystem::path file_;
  int page_count_ = 0;
  QLabel* const position_ = new QLabel;
  QAction* export_action_ = nullptr;
  spool::Task<spool::pdf::Document> opening_;
  spool::Task<spool::pdf::BatchSummary> export_;
  std::shared_ptr<int> alive_ = std::make_shared<int>();  // The owner of this window's replies.
};
