// The effects of each of a project's tasks and checks.
#pragma once

#include "jobs/build/task_text.h"
#include "jobs/order/effects.h"

namespace kontor::jobs {

struct TaskSurvey : Effects {
  bool uses_dates = false;
  bool acts_outside = false;
  // The files that it includes or calls.
  std::vector<std::string> parts;
};

struct ProjectSurvey {
  std::vector<TaskSurvey> tasks;
  // What each check reads.
  std::vector<Effects> checks;
};

ProjectSurvey survey_project(const Setup& setup, session::Session& session);

}  // namespace kontor::jobs
