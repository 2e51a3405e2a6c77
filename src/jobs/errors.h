// The errors of projects and their builds.
#pragma once

namespace kontor::errors {

inline constexpr int bad_project = 140100;
// Running the task could duplicate rows, or give wrong ones.
inline constexpr int unsafe_run = 140101;
inline constexpr int failed_check = 140102;
// The rows of a load or a dimension do not fit what is declared of them.
inline constexpr int bad_source = 140103;
inline constexpr int task_timeout = 140104;
inline constexpr int failed_package = 140105;

}  // namespace kontor::errors
