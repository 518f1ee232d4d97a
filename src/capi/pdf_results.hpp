#pragma once

#include <spool/spool.h>
#include <spool/pdf/document.hpp>

struct spool_pdf_document {
  spool::pdf::Document document;
};
