#pragma once

#include <vector>

#include <spool/spool.h>
#include <spool/pdf/document.hpp>

struct spool_pdf_document {
  spool::pdf::Document document;
  std::vector<spool_pdf_outline_entry> outline{};  // The titles belong to the document.
};
