// The categories of jobs: those that SQL Server starts with, and those that have been added.
#pragma once

#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace kontor::session::agent {

struct Category {
  int id;
  std::string name;
};

// The first is that of a job which has been given none.
std::vector<Category> categories(const catalog::Catalog& catalog);
Category category_of(const catalog::Catalog& catalog, const catalog::Job& job);

}  // namespace kontor::session::agent
