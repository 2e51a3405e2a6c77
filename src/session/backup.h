// A backup is a folder with one snapshot of the warehouse, and a list of its files' checksums.
#pragma once

#include <string>

namespace kontor::session {

class Runtime;

// In the warehouse's folder. The layer above keeps it.
inline constexpr const char* task_history_file = "task-runs.sqlite";

// Into a new or empty folder, while other sessions go on. The master keys are sealed under the
// password, which may be empty if each has a password of its own.
void back_up(Runtime& runtime, const std::string& folder, const std::string& password);

// Into a new or empty folder. Leaves nothing there if a file is damaged or the password is wrong.
void restore(const std::string& backup, const std::string& folder, const std::string& password);

}  // namespace kontor::session
