#pragma once

// The PDF renderer. Link with spool::pdf.

#include <spool/pdf/batch.hpp>
#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/exports.hpp>
#include <spool/pdf/json.hpp>
#include <spool/pdf/option_table.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/page.hpp>
#include <spool/pdf/page_map.hpp>
#include <spool/pdf/print.hpp>
#include <spool/pdf/renderer.hpp>
#include <spool/pdf/request.hpp>
#include <spool/pdf/selection.hpp>
#include <spool/pdf/source.hpp>
#include <spool/pdf/view.hpp>
#include <spool/pdf/warning.hpp>
#include <spool/spool.hpp>
