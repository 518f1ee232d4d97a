#pragma once

// The PDF renderer. Link with spool::pdf.

#include <spool/pdf/batch.hpp>
#include <spool/pdf/document.hpp>
#include <spool/pdf/error.hpp>
#include <spool/pdf/facts.hpp>
#include <spool/pdf/image.hpp>
#include <spool/pdf/options.hpp>
#include <spool/pdf/renderer.hpp>
#include <spool/pdf/source.hpp>
#include <spool/pdf/warning.hpp>
#include <spool/spool.hpp>
