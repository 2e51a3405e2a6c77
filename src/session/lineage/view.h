// sys.dm_lineage.
#pragma once

#include "session/system/view.h"

namespace kontor::session::system {

std::span<const View> lineage_views();

}  // namespace kontor::session::system
