// A result as a file for a spreadsheet, in which no text becomes a formula.
#pragma once

#include <memory>

#include "server/http/message.h"
#include "server/http/spool.h"

namespace kontor::server::http {

Response as_csv(const std::shared_ptr<const Spool>& spool, std::size_t index);
// Throws for a result that a worksheet cannot hold.
Response as_workbook(const Spool& spool, std::size_t index, ScratchSpace& space);

}  // namespace kontor::server::http
