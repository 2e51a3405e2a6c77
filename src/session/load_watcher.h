// For an Output that also wants to know what each request has read from files.
#pragma once

#include "files/load_progress.h"

namespace kontor::session {

class LoadWatcher {
 public:
  virtual ~LoadWatcher() = default;

  // However it has ended.
  virtual void request_ended(const files::LoadProgress& load) noexcept = 0;
};

}  // namespace kontor::session
